"""Files of mail to a table: each message once, with its thread."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from termsieve.corpus.formats.members import Member
from termsieve.corpus.formats.messages import Mail, is_mail, parse_mail, raw_messages
from termsieve.corpus.formats.records import table_of
from termsieve.corpus.formats.sizes import check_shape

HEAD_BYTES = 16_384
_REPLY = re.compile(r"(?:\[[^\]]{0,40}\]\s*)?(?:re|fwd?|aw|wg|sv|பதில்)(?:\[\d+\])?\s*:\s*", re.I)


def holds_mail(member: Member) -> bool:
    """Whether the file is a message or an mbox."""
    with member.open() as file:
        return is_mail(file.read(HEAD_BYTES))


def read_mail(members: list[Member], encoding: str | None) -> pl.DataFrame:
    """A row per message. A file that is no mail gets a row without an author or a text."""
    kept: list[tuple[str, Member, Mail]] = []
    seen: set[object] = set()
    for place, member, mail in _mails(members, encoding):
        # Some servers give each copy of a message a new id, and lists add a footer to theirs.
        content = (mail.author, mail.date or mail.id or place, mail.subject, mail.text)
        identity = (mail.author, mail.id, mail.text[:200]) if mail.id else content
        if content not in seen and identity not in seen:
            kept.append((place, member, mail))
            check_shape(len(kept))
        seen |= {content, identity}
    threads = _threads([mail for _, _, mail in kept])
    return table_of(
        {
            "id": mail.id or place,
            "author": mail.author,
            "text": mail.text,
            "group": f"thread-{thread + 1}",
            "date": mail.date,
            "subject": mail.subject,
            "folder": member.parts[0] if len(member.parts) > 1 else None,
        }
        for (place, member, mail), thread in zip(kept, threads, strict=True)
    )


def _mails(members: list[Member], encoding: str | None) -> Iterator[tuple[str, Member, Mail]]:
    for member in members:
        if not holds_mail(member):
            yield member.name, member, Mail(None, None, None, "", (), "")
            continue
        with member.open() as file:
            for number, raw in enumerate(raw_messages(file), 1):
                where = f"Message {number:,}" + (f" of {member.name!r}" if member.name else "")
                place = f"{member.name}#{number}".lstrip("#")
                yield place, member, parse_mail(raw, encoding, where)


def _threads(mails: list[Mail]) -> list[int]:
    """Number the threads. Subjects link only where a reply's references lead nowhere."""
    ids = {mail.id for mail in mails}
    topics = [_topic(mail.subject) for mail in mails]
    loose = {
        topic
        for mail, (topic, is_reply) in zip(mails, topics, strict=True)
        if topic and (is_reply or mail.parents) and ids.isdisjoint(mail.parents)
    }
    first: dict[str, int] = {}
    links = [
        (row, first.setdefault(key, row))
        for row, (mail, (topic, _)) in enumerate(zip(mails, topics, strict=True))
        for key in (mail.id or f" {row}", *mail.parents, *([f"< {topic}"] * (topic in loose)))
    ]
    graph = coo_array((np.ones(len(links), bool), np.transpose(links)), shape=(len(mails),) * 2)
    return connected_components(graph, directed=False)[1].tolist()


def _topic(subject: str) -> tuple[str, bool]:
    """The subject without "Re:" and list tags, and whether it had a "Re:"."""
    at = 0
    while prefix := _REPLY.match(subject, at):
        at = prefix.end()
    return re.sub(r"^\[[^\]]*\]\s*", "", subject[at:]).casefold(), at > 0
