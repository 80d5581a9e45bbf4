"""The ways in which work ends without a result."""


class InputError(ValueError):
    """The data or a parameter cannot be used. The message names the cause and what would help."""


class Cancelled(Exception):
    """The user stopped the work."""
