"""What each type of stage does to its columns and rows. Start at `rules.RULES`."""
