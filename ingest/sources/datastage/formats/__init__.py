"""The XML and ISX export formats, brought down to the records of DSX."""
