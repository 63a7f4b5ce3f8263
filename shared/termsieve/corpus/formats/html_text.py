"""The HTML body of a mail, as the plain text that the sender's program would have written."""

import re
from html.parser import HTMLParser

_PARAGRAPHS = {"p", "h1", "h2", "h3", "h4", "h5", "h6", "table", "ul", "ol", "pre", "hr"}
_LINES = {"div", "li", "tr"}
_UNSEEN = {"script", "style", "title", "xml"}
_QUOTE = re.compile(r"gmail_quote|yahoo_quoted|protonmail_quote|moz-forward-container")
_SIGNATURE = re.compile(r"(gmail_|moz-|\b)signature\b", re.IGNORECASE)


def html_text(html: str) -> str:
    """What a reader sees, with each quoted passage as a lone `>` and no marked signature."""
    reader = _Reader()
    reader.feed(html.replace("<![", "<!"))  # Outlook's <![if …]> is no valid marked section
    reader.close()
    lines = "".join(reader.pieces).replace("\xa0", " ").split("\n")
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.strip() for line in lines)).strip()


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces = ["\n"]
        self._skipped, self._depth = "", 0
        self._preformatted = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._depth:
            self._depth += tag == self._skipped
            return
        marks = " ".join(value or "" for name, value in attrs if name in ("class", "id"))
        if tag == "blockquote" or (tag == "div" and _QUOTE.search(marks)):
            self.pieces.append("\n>\n")
            self._skipped, self._depth = tag, 1
        elif tag in _UNSEEN or (tag in ("div", "pre", "table") and _SIGNATURE.search(marks)):
            self._skipped, self._depth = tag, 1
        elif tag == "br":
            self.pieces.append("\n")
        else:
            self._preformatted |= tag == "pre"
            self._break_at(tag)

    def handle_endtag(self, tag: str) -> None:
        if self._depth:
            self._depth -= tag == self._skipped
        else:
            self._preformatted &= tag != "pre"
            self._break_at(tag)

    def handle_data(self, data: str) -> None:
        if not self._depth:
            data = data if self._preformatted else re.sub(r"[ \t\r\n]+", " ", data)
            if data != " " or not self.pieces[-1].endswith("\n"):
                self.pieces.append(data)

    def _break_at(self, tag: str) -> None:
        if tag in _PARAGRAPHS:
            self.pieces.append("\n\n")
        elif tag in _LINES and not self.pieces[-1].endswith("\n"):
            self.pieces.append("\n")
        elif tag in ("td", "th"):
            self.pieces.append(" ")
