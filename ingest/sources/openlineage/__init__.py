"""OpenLineage events: what schedulers and engines tell of their own runs."""
