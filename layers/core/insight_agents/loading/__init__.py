"""Reads sellers' files into a shop."""
