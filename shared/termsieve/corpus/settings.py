"""How to read a file, and which of its columns mean what."""

from pydantic import Field

from termsieve.settings import Settings


class ReadSettings(Settings, title="Input"):
    """How to read a file."""

    encoding: str | None = Field(
        None, description="The file's encoding, if it is not UTF-8 and has no BOM: cp1252, say."
    )
    header: bool = Field(
        True, description="Whether a row names the columns. Without one they are 1, 2, 3 and so on."
    )
    sheet: str | None = Field(None, description="The sheet to read, if a workbook has several.")


class ColumnSettings(ReadSettings):
    """Which columns a selection reads."""

    text: list[str] = Field(min_length=1, description="A column of text. Repeat it for several.")
    label: str = Field(description="The column of labels.")
    positive: str | None = Field(
        None, description="The label to find, against all others. By default, the rarer of two."
    )
    id: str | None = Field(
        None,
        description="The column that identifies a row in the outputs. By default, a likely one.",
    )
    group: str | None = Field(
        None, description="Rows with one value in this column stay on one side of every split."
    )
    time: str | None = Field(
        None, description="A column of dates: train on the past and score on what came after."
    )
    date_format: str | None = Field(None, description="The strptime format of the dates.")
