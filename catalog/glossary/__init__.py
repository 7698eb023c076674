"""What people write: the glossary, stewards, and notes on any asset."""
