"""Traces plain statements, one at a time, in the order of a script. Start at `session.Session`."""
