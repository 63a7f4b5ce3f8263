"""The part of a message that its sender wrote."""

from itertools import compress

import regex

from termsieve.corpus.salutations import without_names

_DATE = r"\d\d?/\d\d?/\d{2,4},? +\d\d?:\d\d(?::\d\d)?(?: ?[AP]M)?"
_FIELD = r"[ \t]*+\*?(?:From|Sent|Date|To|Cc|Subject|அனுப்புநர்|பெறுநர்|தேதி|பொருள்):"
# From any of these on, the words are someone else's, or the same in every mail.
_REST = regex.compile(
    r"""
      --[ ]?(?:Original[ ](?:Message|Appointment)|Forwarded[ ](?:by|message)|Reply[ ]Separator
              |Inline[ ]attachment|அசல்[ ]செய்தி|(?:முன்)?அனுப்பப்பட்ட[ ](?:செய்தி|மெசேஜ்))
    | ^--[ ]$
    | ^[ \t]*+(?:
          Begin[ ]forwarded[ ]message:
        | (?:Sent[ ]from[ ](?:my|Yahoo|Mail|Outlook)|Get[ ]Outlook[ ]for)\b[^\n.]{0,50}\.?$
        | (?:CONFIDENTIALITY[ ]NOT(?:ICE|E)|DISCLAIMER)[ ]*(?::|$)
        | (?:This|The[ ]information[ ](?:contained[ ])?in[ ]this)[ ](?:e-?mail|message)\b
          (?=[^\n]{0,200}\n?[^\n]{0,200}(?:privileged|intended[ ](?:only|solely|recipient)))
      )
    """,
    regex.IGNORECASE | regex.MULTILINE | regex.VERBOSE,
)
_HEADERS = regex.compile(rf"^{_FIELD}.*+\n(?:.*+\n){{0,3}}?{_FIELD}", regex.I | regex.MULTILINE)
_OWN_HEADERS = regex.compile(
    rf"(?:[\w-]{{1,40}}:.*+\n(?:[ \t].*+\n){{0,9}}){{0,40}}?{_FIELD}.*+\n[\w-]+:"
)
_QUOTED = regex.compile(r"\s*(?:\||[A-Z]{1,3})?>")
_MARK = regex.compile(
    r"\s*([>:|#$%}\]]|[^\s<>]{1,12}>)"
)  # other ways to quote, known by what is above
_STAMP = regex.compile(rf"{_DATE}(?: [A-Z]{{3}})?\s*$")  # Lotus Notes puts it over the headers
_RULE = regex.compile(r"[ \t]*(?:--|[_=*-]{5,})[ \t]*")
_WROTE = regex.compile(r"(?:\bwr(?:ote|ites)|\bsaid|a écrit ?|\bschrieb\b.{0,99}|எழுதிய\w+):\s*$")
_OPENS = regex.compile(
    r"\s*(?:-+ )?(?:On|At|In article|Le|Am) .{0,80}(?:\d|day,)|.{0,40}\d{4}.{0,30}அன்று"
)
_MAIL_LIKE = regex.compile(
    r"@|\d:\d\d|\d/\d\d?/\d|\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|\w+day),|\b20\d\d\b"
)
_INLINE_WROTE = regex.compile(r"\bOn [^\n]{0,60}\d[^\n]{0,120}? wrote: +>")
_SIGNATURE_LINES = 10


def own_words(text: str, sender: str = "") -> str:
    """`text` without quotes, forwards, a signature, or names in its greeting and sign-off.

    The greeting and closing words stay, since they are style. `sender` is the writer's name, if
    known. Prose that has none of these comes back as it is, but for white space at its ends.
    """
    text = text.replace("\r\n", "\n")
    if not sender and _OWN_HEADERS.match(text):  # a whole message in a cell
        text = text.partition("\n\n")[2] or text
    if ">" in text or ":" in text:
        text = _before_headers(_without_quotes(text))
    if rest := _REST.search(text):
        text = text[: rest.start()].rstrip().rstrip("-_*")
    return without_names(_before_rule(text.strip()), sender).strip()


def _without_quotes(text: str) -> str:
    """Drop quoted lines and what introduces them. Answers between the quotes stay."""
    if "wrote:" in text and (inline := _INLINE_WROTE.search(text)):
        text = text[: inline.start()]
    kept: list[str] = []
    lines = text.split("\n")
    quoted = [">" in line and bool(_QUOTED.match(line)) for line in lines]
    last_quoted = max(compress(range(len(lines)), quoted), default=0)
    marks: tuple[str, ...] = ()
    for number, line in enumerate(lines):
        if quoted[number] or line.lstrip().startswith(marks):
            continue
        kept.append(line)
        if not (line.rstrip().endswith(":") and _WROTE.search(line[-200:])):
            continue
        wrapped = next((n for n in (1, 2, 3) if all(kept[-n:]) and _OPENS.match(kept[-n:][0])), 0)
        intro = " ".join(kept[-(wrapped or 1) :])
        from_mail = (wrapped or "@" in intro) and "said" not in line and _MAIL_LIKE.search(intro)
        mark = _MARK.match("".join(lines[number + 1 : number + 5]))
        if mark and (wrapped or len(intro) < 120):
            marks = (*marks[-8:], mark[1])
        elif not from_mail:
            continue
        del kept[-(wrapped or 1) :]
        # Nothing shows where the quote ends. Programs that say "writes" always mark theirs.
        if not mark and last_quoted < number and "writes" not in line:
            break
    return text if len(kept) == len(lines) else regex.sub(r"\n{3,}", "\n\n", "\n".join(kept))


def _before_headers(text: str) -> str:
    """Cut at the headers of an earlier message."""
    if not (found := _HEADERS.search(text)):
        return text
    before = text[: found.start()].rstrip()
    if stamp := _STAMP.search(before[-60:]):
        lines = before.removesuffix(stamp[0]).rstrip(" \t").removesuffix("\n").split("\n")
        return "\n".join(lines[:-1] if len(lines[-1]) < 100 else lines)
    return before


def _before_rule(text: str) -> str:
    """Cut a few short lines under a rule at the end: a signature, or a list's footer."""
    lines = text.rsplit("\n", _SIGNATURE_LINES + 1)
    for number in range(1, len(lines)):
        under = lines[number + 1 :]
        short = lines[number] == "--" or all(len(line.split()) <= 8 for line in under)
        if short and _RULE.fullmatch(lines[number]):
            return "\n".join(lines[:number]).rstrip()
    return text
