"""Errors that a user can act on. The command line prints each as one line and exits with its sysexits status."""

import os


class DanrakuError(Exception):
    exit_status = 70


class UsageError(DanrakuError):
    """Options that contradict each other or cannot work."""

    exit_status = 64


class DataError(DanrakuError):
    """An input that is not what it should be. The message names the input and the cause."""

    exit_status = 65


class LimitError(DataError):
    """An input past a stated limit. The message names the limit."""


class MissingInputError(DanrakuError):
    """An input that does not exist or cannot be read."""

    exit_status = 66


class TemporaryError(DanrakuError):
    """A failure that trying again later may cure: a locked or unreachable database, a full disk."""

    exit_status = 75


class ConfigError(DanrakuError):
    exit_status = 78


def describe(error: BaseException) -> str:
    """An error fit for a log. The text of an unforeseen one may quote mail, so only its kind and place are told."""
    from traceback import extract_tb

    if isinstance(error, DanrakuError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    places = (f"{os.path.basename(each.filename)}:{each.lineno}" for each in extract_tb(error.__traceback__)[:-4:-1])
    return f"{type(error).__name__} in {', '.join(places)}"
