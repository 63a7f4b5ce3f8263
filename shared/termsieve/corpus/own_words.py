"""The part of a message that its sender wrote."""

import re

_QUOTE = re.compile(r"^[ \t]*>.*\n?", re.MULTILINE)
_REST = re.compile(r"^(-- $|[ \t]*-{2,} ?(Original Message|Forwarded))", re.MULTILINE)


def own_words(text: str) -> str:
    """`text` without quotes, forwards and the signature."""
    return _QUOTE.sub("", _REST.split(text, 1)[0]).strip()
