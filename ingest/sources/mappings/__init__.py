"""What admins tell the catalog: typed fixes, connection definitions and manual mappings."""
