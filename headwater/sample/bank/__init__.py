"""Larkfield Bank, which does not exist. Each module is a subject area that can `write` its own files."""
