"""Names in a greeting or a sign-off, in English and Tamil. The word lists are model-written."""

from itertools import pairwise

import regex

_HELLO = (
    r"(?i:hi|hiya|hello|hey|dear(?:est)?|greetings|good (?:morning|afternoon|evening|day)"
    r"|thanks|thank you|vanakkam|anbulla)|வணக்கம்|அன்புள்ள|அன்பான|அன்பு|மதிப்பிற்குரிய|ஹாய்"
)
_CLOSING = (
    r"(?i:(?:(?:many|best|kind(?:est)?|warm(?:est)?|with|very|all the|yours|thanks (?:and|&))"
    r" ){0,3}"
    r"(?:thanks(?: again| a lot| so much| in advance)?|thank you(?: very much)?|thanx|thx|tks"
    r"|regards|rgds|wishes|best|cheers|sincerely(?: yours)?|truly|faithfully|yours|love|warmly"
    r"|respectfully|cordially|take care|talk soon|see you|later|bye|br|nandri|anbudan))"
    r"|(?:மிக்க |என்றும் )?(?:நன்றி(?:யுடன்)?|அன்புடன்|இப்படிக்கு|வணக்கம்|வாழ்த்துக்?களுடன்|பணிவுடன்)"
    r"|(?:தங்கள் |உங்கள் )?உண்மையுள்ள"
)
# Words that stand where a name might.
_NOT_A_NAME = (
    r"(?i:all|everyone|everybody|team|folks|guys|there|sirs?|madam|friends?|colleagues|both|again"
    r"|yes|yeah|yep|no|nope|ok|okay|oh|ah|well|so|sure|sorry|please|great|good|fine|right|cool|wow"
    r"|gosh|hmm|now|then|also|and|but|or|however|anyway|first|second|third|next|today|tomorrow"
    r"|yesterday|meanwhile|moreover|therefore|thus|still|yet|instead|otherwise|indeed|besides"
    r"|re|fwd?|fyi|btw|lol|note|update|question|done|agreed|attached|here|i|we|you|it|the|this|that|for|to"
    r"|if|in|on|as|at|a|very|much|just|can|could|(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    rf"|\w{{4,}}ly|\w+['’]\w\w?|{_HELLO}|{_CLOSING})\b"
)
_TITLE = r"(?:(?:Mrs?|Ms|Dr|Prof|திரு|திருமதி)\.? )?"
_PROPER = rf"(?!{_NOT_A_NAME})(?:\p{{Lu}}\.|\p{{Lu}}[\w'’-]{{0,24}}+)"
_ANY = rf"(?!{_NOT_A_NAME})\p{{L}}[\w'’-]{{0,24}}+"
_NAME = rf"{_TITLE}{_PROPER}(?: (?:and |& |van |de |von )?{_PROPER}){{0,3}}"
_LOOSE_NAME = rf"{_TITLE}(?:\w{{1,2}}\. ?){{0,2}}{_ANY}(?: {_ANY})?"
_TAMIL = r"\p{Tamil}{1,25}+"

_GREETINGS = [
    regex.compile(pattern)
    for pattern in (
        rf"(?:{_HELLO})(?<name>,? {_NAME}(?:, {_NAME}){{0,3}})(?= *(?:[,:;!.–—-]|\n|$))",
        rf"(?:{_HELLO})(?<name> {_LOOSE_NAME})(?= *(?:[,:!]|\n))",
        rf"(?:{_HELLO})(?<name>,? {_TITLE}{_TAMIL}(?: {_TAMIL}){{0,2}})(?=[,!]|\.?\n)",
        rf"(?i:hi|hello|hey|dear)(?<name> {_TITLE}{_PROPER}) ",
        rf"(?<name>{_NAME}(?:, {_NAME}){{0,3}} *(?:[,:]|--?) *\n)",
        rf"(?<name>{_LOOSE_NAME}, *\n|{_TITLE}{_PROPER} *\n\n)",
        rf"(?<name>{_TITLE}{_PROPER} *(?:[,:]| --?) +)"
        r"(?=\p{Lu}|(?:can|could|would|will|please|here|thanks|do|did|are|attached|we|i)\b)",
        rf"(?<name>{_TITLE}{_TAMIL}(?: {_TAMIL})? )அவர்களுக்கு(?:,| வணக்கம்|\n)",
    )
]
_CLOSING_LINE = regex.compile(rf"\s*(?:(?:{_CLOSING})[ ,.!-]*){{1,2}}")
_ENDS_IN_CLOSING = regex.compile(rf"(?:^|[.!?] +)(?:{_CLOSING})[,.!]*\s*$")
_NAME_LINE = regex.compile(rf"\s*(?:[-~–—]+ ?{_LOOSE_NAME}|{_NAME}(?:, [\w. ]{{2,30}})?)\s*")
_LOOSE_LINE = regex.compile(rf"\s*{_LOOSE_NAME}\s*")
_CONTACT = regex.compile(r"\w@\w|https?:|www\.|\d{3}[ .)-]+\d{3}|\+\d\d")
_SIGNED = regex.compile(
    rf"(?:^|[.!?,)] +|\n)(?:{_CLOSING})"
    rf"(?:[,.!]*(?<name>[ -]+{_NAME}\.?)|,(?<name> +{_LOOSE_NAME}\.?))$"
    rf"|\p{{Ll}}{{2}}(?<!\b(?:Mrs|Prof|vs))[.!?](?<name> +{_NAME})$"
    rf"|[.!?](?<name> +[-~–—]+ ?{_LOOSE_NAME})$"
)
_POSTSCRIPT = regex.compile(r"\n\s*?(?=(?:P\.? ?S\b|பி\.கு))", regex.IGNORECASE)
_BLOCK_LINES = 14


def without_names(text: str, sender: str) -> str:
    """`text` without whom it greets and who signs it, nor the title and address under that."""
    for greeting in _GREETINGS:
        if found := greeting.match(text):
            text = (text[: found.start("name")] + text[found.end("name") :]).lstrip()
            break
    known = set(regex.findall(r"\w{2,}", regex.sub(r"[\d_]", " ", sender.casefold())))
    postscript = _POSTSCRIPT.search(text, pos=max(0, len(text) - 2_000))
    end = postscript.start() if postscript else len(text)
    body = _without_block(text[:end].rstrip(), known)
    if signed := _SIGNED.search(body, pos=max(0, len(body) - 120)):
        body = body[: signed.start("name")]
    return body + text[end:]


def _without_block(text: str, known: set[str]) -> str:
    """Cut the last lines, from the highest one that a signature can start with."""
    lines = text.rsplit("\n", _BLOCK_LINES)
    used = [number for number, line in enumerate(lines) if line.strip()]
    cut = len(lines)
    for above, number in reversed(list(pairwise(used))):
        line, before = lines[number], lines[above][-120:].rstrip()
        closed = bool(_CLOSING_LINE.fullmatch(before) or _ENDS_IN_CLOSING.search(before))
        if len(line) > 100 or _CLOSING_LINE.fullmatch(line):
            break
        words = regex.findall(r"\w+", line.casefold())
        ended = before.endswith((".", "!", "?", ")"))
        ended |= before.endswith(",") and len(before.split()) <= 4  # a closing of their own
        apart = number > above + 1 and not before.endswith(":")
        if (
            (words and known.issuperset(words))
            or (_NAME_LINE.fullmatch(line) and (closed or ended or apart))
            or (_NAME_LINE.fullmatch(line.rstrip(". ")) and closed)
            or (_LOOSE_LINE.fullmatch(line.rstrip(". ")) and closed)
            or (_LOOSE_LINE.fullmatch(line) and apart and (ended or len(words) == 1))
        ) or (_SIGNED.search(before) and _is_detail(line)):
            cut = number
        elif not _is_detail(line):
            break
    return "\n".join(lines[:cut]).rstrip()


def _is_detail(line: str) -> bool:
    """Whether the line could be a job title, a company, an address or a number."""
    words = line.split()
    if _CONTACT.search(line):
        return len(words) <= 10
    lower = sum(word[0].islower() and len(word) > 3 for word in words)
    sentence = regex.search(r"(?<!\b(?:Inc|Corp|Ltd|Co|Jr|St|\p{Lu}))[.!?]\s*$", line)
    return len(words) <= 8 and lower <= 1 and not sentence
