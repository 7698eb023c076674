"""SAS programs, and the job code that SAS Data Integration Studio generates."""
