"""Exports of the Developer tool: Big Data Edition, Data Engineering and Data Quality."""
