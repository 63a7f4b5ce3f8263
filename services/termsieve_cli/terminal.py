"""Users' text, made safe to print."""

import re

from rich.markup import escape

# Control characters start terminal escapes, and direction marks reorder what is shown.
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: str) -> str:
    """`text` with its control characters spelled out, for output that reads no markup."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def plain(text: str) -> str:
    """Markup that a rich console, made with `emoji=False`, prints as `text` and nothing else."""
    return escape(visible(text))
