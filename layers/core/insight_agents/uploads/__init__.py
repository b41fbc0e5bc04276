"""Files on their way from a browser or client to the loader."""
