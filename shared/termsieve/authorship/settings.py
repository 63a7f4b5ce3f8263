"""The settings of an authorship run."""

from typing import Literal, get_args

from pydantic import Field

from termsieve.compute.tasks import record
from termsieve.corpus.settings import ReadSettings
from termsieve.settings import RunSettings, Settings

MethodName = Literal["auto", "fisher-rbf", "fisher-esn", "delta"]
METHOD_NAMES: tuple[MethodName, ...] = get_args(MethodName)


@record
class MethodSettings(Settings):
    """What decides a fitted model."""

    method: MethodName = Field(
        "auto",
        description="auto is the most accurate. fisher-rbf and fisher-esn are the published "
        "method, and delta is Cosine Delta.",
    )
    false_attribution: float = Field(
        0.1,
        gt=0,
        le=1,
        description="The most of an outsider's texts that should be attributed to a known author. "
        "1 never answers 'none of these'.",
    )
    min_words: int = Field(
        10, ge=1, le=100_000, description="A text with fewer words of its own is 'too short'."
    )
    window_words: int | None = Field(
        None,
        ge=10,
        le=100_000,
        description="A text of twice this many words is also attributed window by window. "
        "By default, the median known text's length, kept between 100 and 1,000.",
    )
    word_list: list[str] = Field(
        [],
        max_length=5_000,
        description="Lines of 'category: word, word, two words' that replace the built-in, "
        "model-written lists, for each language that they cover.",
        json_schema_extra={"from_file": True},
    )
    discriminants: int = Field(
        2, ge=1, le=200, description="The vectors on which the Fisher methods project a signature."
    )
    centres: int = Field(75, ge=1, le=2_000, description="The centres of the RBF network.")
    reservoir: int = Field(21, ge=1, le=1_000, description="The units of the echo state network.")
    frequent_words: int = Field(
        1_000, ge=2, le=5_000, description="How many of the commonest words Cosine Delta compares."
    )


class AuthorSettings(RunSettings, MethodSettings, ReadSettings):
    """Everything that `termsieve authors` takes."""

    text: str | None = Field(None, description="The column of text. By default, a likely one.")
    author: str | None = Field(
        None,
        description="The column of authors. By default, a likely one. "
        "A row with none is a questioned text.",
    )
    id: str | None = Field(
        None,
        description="The column that identifies a row in the outputs. By default, a likely one.",
    )
    group: str | None = Field(
        None,
        description="The column of threads or works, each of which stays on one side of every "
        "split. By default, a likely one.",
    )
    ignore_groups: bool = Field(
        False, description="Split threads and works apart, which flatters the score."
    )
    aliases: list[str] = Field(
        [],
        max_length=100_000,
        description="Lines of 'name: address, address' that merge several authors into one.",
        json_schema_extra={"from_file": True},
    )
    suspects: list[str] = Field(
        [],
        max_length=100_000,
        description="The only authors to keep, one a line.",
        json_schema_extra={"from_file": True},
    )
    questioned: list[str] = Field(
        [],
        max_length=1_000,
        description="A value in the author column, such as 'disputed', that marks a text to "
        "attribute. Repeat it for several.",
    )
    min_texts: int = Field(1, ge=1, description="Leave out authors with fewer usable texts.")
    folds: int = Field(5, ge=2, le=20, description="The folds of the held-out score.")
    train_share: float | None = Field(
        None,
        gt=0,
        lt=1,
        description="In place of folds, train on this share of each author's texts and score on "
        "the rest. The published protocol is 0.2.",
    )
