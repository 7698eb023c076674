"""Reads and writes glossary files. They change what people wrote, so they are not kept as documents."""
