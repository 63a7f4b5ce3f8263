"""The part of a message that its sender wrote."""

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
_STAMP = regex.compile(rf"{_DATE}(?: [A-Z]{{3}})?\s*$")  # Lotus Notes puts it over the headers
_RULE = regex.compile(r"[ \t]*(?:--|[_=*-]{5,})[ \t]*")
_WROTE = regex.compile(r"(?:\bwr(?:ote|ites)|\bsaid|a écrit ?|\bschrieb\b.{0,99}|எழுதிய\w+):\s*$")
_OPENS = regex.compile(r"\s*(?:-+ )?(?:On|At|In article|Le|Am) .{0,80}\d|.{0,30}\d{4}.{0,30}அன்று")
_MAIL_LIKE = regex.compile(r"@|\d:\d\d|\d/\d\d?/\d|\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),")
_INLINE_WROTE = regex.compile(r"\bOn [^\n]{0,60}\d[^\n]{0,120}? wrote: +>")
_SIGNATURE_LINES = 10


def own_words(text: str, sender: str = "") -> str:
    """`text` without quotes, forwards, a signature, or names in its greeting and sign-off.

    The greeting and closing words stay, since they are style. `sender` is the writer's name, if
    known. Prose that has none of these comes back as it is, but for white space at its ends.
    """
    text = text.replace("\r\n", "\n")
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
    for number, line in enumerate(lines):
        if line.lstrip().startswith(">"):
            continue
        kept.append(line)
        if not (line.rstrip().endswith(":") and _WROTE.search(line[-200:])):
            continue
        wrapped = next((n for n in (1, 2, 3) if all(kept[-n:]) and _OPENS.match(kept[-n:][0])), 0)
        intro = " ".join(kept[-(wrapped or 1) :])
        following = "".join(lines[number + 1 : number + 5]).lstrip()
        if following.startswith(">") and (wrapped or len(intro) < 120):
            del kept[-(wrapped or 1) :]
        elif (wrapped or "@" in intro) and _MAIL_LIKE.search(intro):  # the quote is not marked
            return "\n".join(kept[: -(wrapped or 1)])
    return text if len(kept) == len(lines) else regex.sub(r"\n{3,}", "\n\n", "\n".join(kept))


def _before_headers(text: str) -> str:
    """Cut at the headers of an earlier message. Headers at the very top are this message's own."""
    while found := _HEADERS.search(text):
        before = text[: found.start()].rstrip()
        if before:
            if stamp := _STAMP.search(before[-60:]):
                lines = before.removesuffix(stamp[0]).rstrip(" \t").removesuffix("\n").split("\n")
                return "\n".join(lines[:-1] if len(lines[-1]) < 100 else lines)
            return before
        text = text[found.start() :].partition("\n\n")[2] or text[found.end() :].partition("\n")[2]
    return text


def _before_rule(text: str) -> str:
    """Cut a few short lines under a rule at the end: a signature, or a list's footer."""
    lines = text.rsplit("\n", _SIGNATURE_LINES + 1)
    for number in range(1, len(lines)):
        under = lines[number + 1 :]
        if _RULE.fullmatch(lines[number]) and all(len(line.split()) <= 8 for line in under):
            return "\n".join(lines[:number]).rstrip()
    return text
