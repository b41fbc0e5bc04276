"""One module for each family of analyses."""
