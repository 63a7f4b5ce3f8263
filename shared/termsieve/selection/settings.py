"""The settings of a selection and of a comparison."""

from termsieve.corpus.settings import ColumnSettings
from termsieve.settings import RunSettings


class SelectSettings(RunSettings, ColumnSettings):
    """Everything that `termsieve select` takes."""


class CompareSettings(SelectSettings):
    """Everything that `termsieve compare` takes."""
