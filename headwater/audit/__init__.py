"""The audit log: who signed in, and who changed what."""
