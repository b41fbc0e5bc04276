"""The resolution paths: why it happened, what is coming and what to do."""
