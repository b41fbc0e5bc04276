"""Running on AWS: the API's host, background work, and what an operator does."""
