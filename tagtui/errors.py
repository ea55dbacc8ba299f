"""The errors that users see. Each message gives the place, the cause and a remedy."""


class TagtuiError(Exception):
    """A failure that the user can act on; the command line exits with status 1."""


class InputError(TagtuiError):
    """Text, a corpus or another input file is missing or malformed."""


class ModelError(TagtuiError):
    """A model is missing or damaged, or lacks what was asked of it."""


class UsageError(TagtuiError):
    """Options are wrong or contradict each other; the command line exits with status 2."""
