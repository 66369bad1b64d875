"""The one exception that a user is meant to read."""


class UserError(Exception):
    """A mistake in the user's input or settings. The message names the place, the cause and the way out."""
