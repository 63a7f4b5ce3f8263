"""How texts become terms."""

from typing import Literal

from pydantic import Field

from termsieve import limits
from termsieve.compute.tasks import record
from termsieve.settings import Settings

Partition = Literal["search", "on", "off"]
Piece = Literal["document", "paragraph", "sentence"]
Synonyms = Literal["off", "first-sense", "closure"]


@record
class WordSettings(Settings, title="Terms"):
    """What counts as a word. These settings look at one text at a time."""

    digits: bool = Field(True, description="Let digits stay inside a word, as in x509 or sha1.")
    shapes: bool = Field(
        True,
        description="Add shapes as terms: a capitalised word in mid-sentence (Xxx, in Xxx), such a "
        "word's ending (Xx…ia), the length of a number (4 digits) and symbols.",
    )
    parts: bool = Field(True, description="Count the parts of a word such as NullPointer too.")
    ignore: list[str] = Field(
        [],
        max_length=100,
        description="A string to cut from every text, in any letter case, such as '[SECURITY]'.",
    )
    stem: bool = Field(True, description="Merge the words that have a common stem.")
    stop_list: list[str] | None = Field(
        None,
        description="The generic stop words, one a line. By default, English and Tamil function "
        "words.",
        json_schema_extra={"from_file": True},
    )


@record
class VocabularySettings(Settings, title="Terms"):
    """Which terms are candidates. These settings look at the training rows."""

    synonyms: Synonyms = Field(
        "off",
        description="Merge words whose commonest WordNet sense is the same (first-sense), or that "
        "are linked by any chain of senses (closure, which makes huge terms).",
    )
    prefixes: bool = Field(
        True, description="Add a term for the keywords that share their first four letters (secu…)."
    )
    join_fields: bool = Field(
        True, description="Of several fields, add a term for each word in any of them."
    )
    top_terms: int = Field(
        30_000,
        ge=1,
        le=limits.TERMS,
        description="Keep this many of the most frequent terms per field and partition.",
    )
    min_share: float = Field(
        0, ge=0, le=100, description="Keep only the terms that are in this per cent of the rows."
    )
    stop_words: Partition = Field(
        "search", description="Search among the stop words, use them all (on), or none (off)."
    )
    keywords: Partition = Field(
        "search", description="Search among the keywords, use them all (on), or none (off)."
    )
    include: list[str] = Field(
        [], description="A word, or FIELD:WORD, whose term is always selected."
    )
    exclude: list[str] = Field([], description="A word, or FIELD:WORD, whose term is never used.")
