"""dbt projects, from their manifest.json and catalog.json."""
