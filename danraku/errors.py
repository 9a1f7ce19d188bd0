"""Errors that a user can act on. The command line prints each as one line and exits with its sysexits status."""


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
