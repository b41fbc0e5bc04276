"""Looks up what the tagged words name: members, numbers, dates and rows of the last answer."""
