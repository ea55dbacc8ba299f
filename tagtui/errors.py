"""The errors that users see. Each message gives the place, the cause and a remedy."""


class TagtuiError(Exception):
    """A failure that the user can act on; the command line exits with status 1."""


class InputError(TagtuiError):
    """Text, a corpus or another input file is missing or malformed."""


class ModelError(TagtuiError):
    """A model is missing or damaged, or lacks what was asked of it."""


class WorkerError(TagtuiError):
    """A worker process or a cluster was lost, so the job is not complete."""


class UsageError(TagtuiError):
    """Options are wrong or contradict each other; the command line exits with status 2."""


def describe(error: Exception) -> str:
    message = str(error)
    if isinstance(error, OSError) and error.strerror:
        message = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return printable(message)


def printable(text: str) -> str:
    """Text that is safe to show: quoted input cannot steer the terminal."""
    return "".join(c if c.isprintable() or c in "\n\u200c" else repr(c)[1:-1] for c in text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
