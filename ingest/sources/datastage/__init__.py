"""IBM DataStage exports."""
