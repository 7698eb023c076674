"""DATA steps."""
