"""Raw mail to messages: who wrote what, in answer to which."""

import codecs
import email
import re
from collections.abc import Iterator
from dataclasses import dataclass
from email.errors import HeaderParseError
from email.header import decode_header, make_header
from email.message import Message
from email.utils import getaddresses, parsedate_to_datetime
from itertools import chain, pairwise
from typing import IO, cast

from termsieve.corpus.formats.decoding import undecodable
from termsieve.corpus.formats.html_text import html_text

_FIELD = re.compile(rb"([A-Za-z][\w.-]*):")
_ENVELOPE = re.compile(rb"From \S*( .*\d:\d\d.*|\s*)$")
_ESCAPED = re.compile(rb">+From ")
_MAIL_FIELDS = {b"to", b"date", b"subject", b"message-id", b"mime-version", b"content-type"}
_TRANSPORT_FIELDS = {b"received", b"return-path", b"delivered-to", b"message-id"}
_MESSAGE_ID = re.compile(r"<([^<>\s]+)>")


@dataclass(frozen=True)
class Mail:
    """A message. `text` holds its sender's own words, and `parents` the ids that it refers to."""

    id: str | None
    author: str | None
    date: str | None
    subject: str
    parents: tuple[str, ...]
    text: str


def is_mail(head: bytes) -> bool:
    """Whether a file that starts with `head` is a raw message or an mbox."""
    lines = head.removeprefix(codecs.BOM_UTF8).lstrip().splitlines()
    if lines and lines[0].startswith(b"From "):
        lines = lines[1:]
    fields = set()
    for line in lines:
        if field := _FIELD.match(line):
            fields.add(field[1].lower())
        elif not line.startswith((b" ", b"\t")):
            break
    known = fields & (_MAIL_FIELDS | _TRANSPORT_FIELDS)
    if b"from" in fields:
        return bool(known) or b"@" in lines[0]
    return len(known) > 1 and bool(known & _TRANSPORT_FIELDS)


def raw_messages(file: IO[bytes]) -> Iterator[bytes]:
    """The messages of an mbox, or else the file as one message.

    `mailbox.mbox` needs a path, and would start a message at a sentence that begins with "From".
    """
    source = (line for piece in file for line in piece.splitlines(keepends=True))  # at CR too
    first = next((line for line in source if line.strip()), b"").removeprefix(codecs.BOM_UTF8)
    if not first.startswith(b"From "):
        yield first + b"".join(source)
        return
    lines: list[bytes] = []
    for line, following in pairwise(chain(source, [b""])):
        if line.startswith(b"From ") and _starts_message(line, following):
            yield b"".join(lines)
            lines = []
        else:
            lines.append(line[1:] if _ESCAPED.match(line) else line)
    yield b"".join(lines)


def _starts_message(line: bytes, following: bytes) -> bool:
    field = _FIELD.match(following)
    known = _MAIL_FIELDS | _TRANSPORT_FIELDS | {b"from"}
    return field is not None and (field[1].lower() in known or bool(_ENVELOPE.match(line)))


def parse_mail(raw: bytes, encoding: str | None, where: str) -> Mail:
    """Decode a message. `encoding` serves for a body that declares none, or a wrong one."""
    from termsieve.corpus.own_words import own_words  # its patterns are slow to compile

    message = email.message_from_bytes(raw)
    headers = {name.lower(): value for name, value in reversed(list(message.raw_items()))}

    def header(name: str) -> str:
        data = headers.get(name, "").encode("ascii", "surrogateescape")
        return " ".join(_decoded(data, None, encoding, where).split())

    name, address = _sender(header("from"))
    own_id = header("message-id")
    body = _body(message, encoding, where)
    return Mail(
        id=next(iter(_MESSAGE_ID.findall(own_id)), own_id) or None,
        author=address.lower() or None,
        date=_date(header("date")),
        subject=_unencoded(header("subject")),
        parents=tuple(_MESSAGE_ID.findall(header("references") + header("in-reply-to"))),
        text=own_words(body, sender=f"{_unencoded(name)} {address.partition('@')[0]}"),
    )


def _sender(field: str) -> tuple[str, str]:
    # An unquoted "Surname, Name <address>" is common, and parses as two addresses.
    if found := re.fullmatch(r"([^<]*)<([^<>]+)>.*", field):
        return found[1], found[2].strip()
    field = re.sub(r"^(\S+) at (\S+)", r"\1@\2", field)  # as list archives write it
    name, address = next(iter(getaddresses([field[:1_000]])), ("", ""))
    return (name, address) if "@" in address else (field, _unencoded(field))


def _unencoded(field: str) -> str:
    try:
        return str(make_header(decode_header(field)))
    except (HeaderParseError, LookupError, ValueError):
        return field


def _date(field: str) -> str | None:
    try:
        return parsedate_to_datetime(field).isoformat()
    except (ValueError, OverflowError):
        return None


def _body(part: Message, encoding: str | None, where: str) -> str:
    kind = part.get_content_type()
    if part.get_content_disposition() == "attachment" or kind.startswith("message/"):
        return ""
    if part.is_multipart():
        children = cast(list[Message], part.get_payload())
        if kind == "multipart/alternative":
            children = sorted(children, key=lambda child: child.get_content_type() != "text/plain")
        # Only the first text: later ones are inline files and the footers of mailing lists.
        bodies = (_body(child, encoding, where) for child in children)
        return next((body for body in bodies if body.strip()), "")
    if kind not in ("text/plain", "text/html") or part.get_filename():
        return ""
    data = cast(bytes, part.get_payload(decode=True))
    text = _decoded(data, part.get_content_charset(), encoding, where)
    text = re.sub(r"\r\n?", "\n", text)
    if str(part.get_param("format")).lower() == "flowed":
        joint = "" if str(part.get_param("delsp")).lower() == "yes" else " "
        text = re.sub(r"(?m)^(?!>|-- $)(.*) \n(?![>\n])", rf"\1{joint}", text)
    return html_text(text) if kind == "text/html" else text


def _decoded(data: bytes, declared: str | None, encoding: str | None, where: str) -> str:
    for codec in filter(None, (declared, "utf-8", encoding)):
        try:
            return data.decode(codec)
        except (LookupError, ValueError):
            continue
    raise undecodable(where, repr(declared or "utf-8"))
