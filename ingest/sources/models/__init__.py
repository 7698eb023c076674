"""Custom models, and the filled templates that bring their assets."""
