"""What `termsieve inspect` prints."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table

from termsieve.corpus.settings import ReadSettings
from termsieve_cli.terminal import plain, visible

if TYPE_CHECKING:
    from termsieve.corpus.profile import ColumnProfile, Profile

_SHOWN_COLUMNS = 30
_SHOWN_CLASSES = 20


def show_profile(profile: "Profile", source: Path, reading: ReadSettings | None = None) -> None:
    """Print `profile`, and the command to run next, which repeats the options in `reading`."""
    console = Console(emoji=False, highlight=False)
    console.print(
        f"[bold]{plain(source.name)}[/]: {profile.rows:,} rows, {len(profile.columns):,} columns"
    )
    # A tracker's export has hundreds of columns, most of them of no use.
    ranked = sorted(profile.columns, key=lambda c: (not c.role, c.distinct < 2, c.empty))
    shown = [column for column in profile.columns if column in ranked[:_SHOWN_COLUMNS]]
    console.print(_columns(shown))
    if hidden := len(profile.columns) - len(shown):
        console.print(f"And {hidden:,} more columns, which --json lists.\n")
    for column in profile.columns:
        if column.role in ("label", "author") and column.values:
            console.print(_classes(column, profile.rows))
    if "text" in profile.suggested:
        console.print(
            f"Empty texts: {profile.empty_texts:,}. Repeated texts: {profile.repeated_texts:,}."
        )
    for hint in _hints(profile):
        console.print(hint, markup=False)
    console.print("\nTo run:")
    console.print(_command(profile, source, reading), markup=False, soft_wrap=True)


def _columns(columns: list["ColumnProfile"]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, expand=True)
    table.add_column("Column", overflow="fold", max_width=30)
    table.add_column("Holds")
    table.add_column("Likely use", style="bold")
    table.add_column("Empty", justify="right")
    table.add_column("Distinct", justify="right")
    table.add_column("Example", no_wrap=True, ratio=1)
    for column in columns:
        table.add_row(
            plain(column.name),
            f"{column.kind} list" if column.several else column.kind,
            column.role,
            f"{column.empty:,}",
            f"{column.distinct:,}",
            plain(column.example),
        )
    return table


def _classes(column: "ColumnProfile", rows: int) -> Table:
    table = Table(box=box.SIMPLE_HEAD)
    table.add_column(plain(column.name), overflow="fold")
    table.add_column("Rows", justify="right")
    table.add_column("Share", justify="right")
    for count in column.values[:_SHOWN_CLASSES]:
        table.add_row(plain(count.value), f"{count.rows:,}", f"{count.rows / rows:.1%}")
    if column.distinct > _SHOWN_CLASSES:
        table.add_row(f"[dim]and {column.distinct - _SHOWN_CLASSES:,} more[/]")
    return table


def _hints(profile: "Profile") -> list[str]:
    hints = []
    if profile.suggested.get("header") is False:
        hints.append("The first row looks like data, so columns are named by number.")
    if "positive" in profile.suggested:
        hints.append("A row may have several labels. Set --positive to the one that you look for.")
    if missing := _missing(profile):
        hints.append(f"No column looks like the {' or the '.join(missing)}: fill in COLUMN.")
    if profile.kind == "select" and "group" not in profile.suggested:
        hints += [
            f"To train on the past and score on what came after, add {_option('time', column.name)}"
            for column in profile.columns
            if column.role == "time"
        ]
    return hints


def _missing(profile: "Profile") -> list[str]:
    needed = ("text", "label" if profile.kind == "select" else "author")
    return [name for name in needed if name not in profile.suggested]


def _command(profile: "Profile", source: Path, reading: ReadSettings | None) -> str:
    settings: dict[str, Any] = profile.suggested | dict.fromkeys(_missing(profile), "COLUMN")
    settings |= reading.model_dump(exclude_defaults=True) if reading else {}
    path = f"./{source}" if str(source).startswith("-") else str(source)
    words = ["termsieve", profile.kind, _quoted(path)]
    for name, value in settings.items():
        if value is False:
            words.append(f"--no-{name}")
        else:
            words += [_option(name, v) for v in (value if isinstance(value, list) else [value])]
    return " ".join([*words, _option("out", f"{source.name.partition('.')[0] or 'termsieve'}-run")])


def _option(name: str, value: str) -> str:
    return f"--{name}{'=' if value.startswith('-') else ' '}{_quoted(value)}"


def _quoted(word: str) -> str:
    """`word` for a shell. Control characters are spelled out in the $'…' form."""
    if word.isprintable() or (visible(word) == word and "\n" not in word):
        return shlex.quote(word)
    data = word.encode(errors="surrogateescape")
    spelled = (chr(b) if 32 <= b < 127 and b not in b"'\\" else f"\\x{b:02x}" for b in data)
    return f"$'{''.join(spelled)}'"
