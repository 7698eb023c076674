"""The sample estate: a small fictional bank, written in the real formats."""
