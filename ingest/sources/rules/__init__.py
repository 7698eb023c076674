"""Linking rules, as Informatica Metadata Manager keeps them. See docs/linking-rules.md."""
