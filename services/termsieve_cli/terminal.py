"""Users' text, made safe to print."""

import re

# Control characters start terminal escapes, and direction marks reorder what is shown.
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKUP = re.compile(r"(\\+)|\[(?=[a-z#/@])|:(?=[\w+-]+:)")
_SEAM = "[none][/none]"  # prints nothing, and keeps what is before it from acting on what follows


def visible(text: str) -> str:
    """`text` with its control characters spelled out, for output that reads no markup."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def plain(text: str) -> str:
    """Markup that rich prints as `text`: no style, link, emoji code or terminal escape."""
    return _MARKUP.sub(_disarmed, visible(text))


def _disarmed(found: re.Match[str]) -> str:
    if found[1]:  # `rich.markup.escape` loses or doubles some backslashes
        return found[1] * 2 + _SEAM
    return "\\[" if found[0] == "[" else f":{_SEAM}"
