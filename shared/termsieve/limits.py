"""The stated limits. Input past one of them is refused before any work starts."""

from termsieve.errors import LimitError

FILE_BYTES = 2 * 1024**3  # also after unpacking
ROWS = 5_000_000
COLUMNS = 20_000
CELLS = 200_000_000  # rows x columns, at 16 bytes or more each
CLASSES = 200
AUTHORS = 1_000
AUTHOR_TEXTS = 200_000
AUTHOR_CHARACTERS = 100_000_000  # at about 40 bytes of memory each
WORD_LIST = 5_000  # entries
TERMS = 200_000
POPULATION = 5_000
GENERATIONS = 100_000
REPEATS = 100
KERNEL_CELLS = 100_000_000  # folds x terms x classes, at 12 bytes each


def check_limit(what: str, value: int, limit: int, remedy: str) -> None:
    """Refuse `value` if it is above `limit`."""
    if value > limit:
        raise LimitError(f"Too many {what}: {value:,}, and the limit is {limit:,}. {remedy}")
