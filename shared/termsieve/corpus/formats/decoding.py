"""Bytes to text: by the BOM, else by the named encoding, else as UTF-8. Nothing is guessed."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from termsieve.corpus.columns import listed
from termsieve.errors import InputError

_BOMS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",  # before UTF-16, whose mark it starts with
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def codec_of(head: bytes, encoding: str | None) -> str:
    """The encoding of a file that starts with `head`."""
    marked = (codec for bom, codec in _BOMS.items() if head.startswith(bom))
    return next(marked, encoding or "utf-8")


def check_encoding(encoding: str | None) -> None:
    """Refuse a name that is no text encoding."""
    try:
        "a".encode(encoding or "utf-8")
    except (LookupError, ValueError):
        raise InputError(
            f"There is no encoding {listed([encoding or ''])}. "
            "Usual ones for --encoding: cp1252, latin-1, mac-roman, utf-16-le, shift-jis."
        ) from None


def undecodable(what: str, codec: str) -> InputError:
    """The refusal of bytes that are not in the expected encoding."""
    return InputError(
        f"{what} is not {codec} text. Name its encoding with --encoding "
        "(Excel on Windows often writes cp1252), or save it as UTF-8."
    )


@contextmanager
def as_text(file: IO[bytes], encoding: str | None, what: str = "The file") -> Iterator[IO[str]]:
    """`file` as text in which every line ends in a line feed. It is closed afterwards."""
    with file:
        codec = codec_of(file.read(4), encoding)
        file.seek(0)
        text = io.TextIOWrapper(file, codec)
        try:
            # UTF-16 without a BOM, and much that is no text at all, is valid UTF-8.
            if (head := text.read(1_000)).count("\0") > len(head) / 50:
                raise undecodable(what, codec)
            text.seek(0)
            yield text
        except UnicodeError:
            raise undecodable(what, codec) from None
