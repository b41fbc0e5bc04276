"""Failures that the product expects, worded for the person who meets them."""


class InsightError(Exception):
    """An expected failure. Its message is shown to the user as it stands."""


class InvalidInput(InsightError):
    """A file, option or request that cannot be used; the message names the cause and the fix."""


class NotFound(InsightError):
    """The shop, conversation, load or report does not exist."""


class Conflict(InsightError):
    """Another writer got there first."""


class Unavailable(InsightError):
    """Something we depend on, such as a model or a provider, cannot be reached now."""
