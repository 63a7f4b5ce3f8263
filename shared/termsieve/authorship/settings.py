"""The settings of an authorship run."""

from termsieve.corpus.settings import ReadSettings
from termsieve.settings import RunSettings


class AuthorSettings(RunSettings, ReadSettings):
    """Everything that `termsieve authors` takes."""
