"""The limits on what is read."""

from termsieve import limits
from termsieve.errors import LimitError

CHUNK_BYTES = 1024**2


def check_bytes(size: int) -> None:
    """Refuse data that is too large, packed or not."""
    if size > limits.FILE_BYTES:
        raise LimitError(
            f"The data is larger than the limit of {limits.FILE_BYTES:,} bytes, "
            "which also holds after unpacking. Use a sample, or fewer columns."
        )


def check_shape(rows: int, columns: int = 1) -> None:
    """Refuse a table as soon as the part that was seen is too large."""
    for what, seen, limit in (
        ("rows", rows, limits.ROWS),
        ("columns", columns, limits.COLUMNS),
        ("cells", rows * columns, limits.CELLS),
    ):
        if seen > limit:
            raise LimitError(f"Too many {what}: the limit is {limit:,}. Use a part of the data.")
