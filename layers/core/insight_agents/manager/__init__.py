"""The manager agent: is the question ours, and which branch should answer it."""
