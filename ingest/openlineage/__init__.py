"""OpenLineage over the wire: events that clients send, and our own lineage as events."""
