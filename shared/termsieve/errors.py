"""The exceptions that termsieve raises on purpose."""


class TermsieveError(Exception):
    """Root of every error whose message is meant for the user."""


class InputError(TermsieveError, ValueError):
    """The data or the settings cannot be used. The message names the cause and the remedy."""


class LimitError(InputError):
    """The input is past a stated limit."""


class Cancelled(TermsieveError):
    """The run was cancelled, so a task will not be answered."""
