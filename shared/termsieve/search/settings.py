"""How the masks are searched."""

from typing import Literal, Self

from pydantic import Field, model_validator

from termsieve import limits
from termsieve.compute.tasks import record
from termsieve.settings import Settings

Classifier = Literal["naive-bayes", "complement-naive-bayes", "logistic", "linear-svm"]


@record
class SearchSettings(Settings, title="Search"):
    """The strategy, its parameters and its fitness."""

    strategy: Literal["auto", "conventional", "ig", "stopwords"] = Field(
        "auto",
        description="auto is chosen on merit. The others are published: a conventional GA, "
        "information-gain mutation, and stop-word selection. Each brings its own defaults.",
    )
    objective: Literal["balanced_accuracy", "accuracy", "f1", "mcc", "weighted"] = Field(
        "balanced_accuracy",
        description="What to maximise. weighted is (3 TP% + TN%) / 4 + 10 detection.",
    )
    classifier: Classifier = Field(
        "naive-bayes",
        description="The classifier that scores a mask. Only naive-bayes runs on the fast kernel.",
    )
    alpha: float = Field(1.0, ge=1e-6, le=1e6, description="Naive Bayes' additive smoothing.")
    cv: int = Field(10, ge=2, le=100, description="The folds of the fitness.")
    population: int = Field(
        64, ge=2, le=limits.POPULATION, description="Individuals in each generation."
    )
    generations: int = Field(
        40, ge=1, le=limits.GENERATIONS, description="Generations, the random first one included."
    )
    max_terms: int | None = Field(
        None,
        ge=1,
        le=limits.TERMS,
        description="Select no more terms. auto's default is 100 for two classes, and a tenth of "
        "the distinct words for more.",
    )
    patience: int | None = Field(
        None,
        ge=1,
        le=limits.GENERATIONS,
        description="Stop after this many generations with no better individual.",
    )
    cache_megabytes: float = Field(
        2, ge=0, le=64, description="Memory, per search, for the fitness of masks already seen."
    )
    tournament: int = Field(
        10, ge=1, le=limits.POPULATION, description="GA: each parent is the best of this many."
    )
    elites: int = Field(
        0, ge=0, le=limits.POPULATION, description="GA: copies of the best that are carried over."
    )
    initial_share: float = Field(
        0.5, gt=0, le=1, description="GA: the chance that a bit starts at 1."
    )
    crossover: Literal["uniform", "ig"] = Field(
        "uniform",
        description="GA: where parents differ, a child gets the term by a coin toss (uniform) or "
        "with a chance of 0.25 to 0.75 that grows with its information gain (ig).",
    )
    crossover_rate: float = Field(1, ge=0, le=1, description="GA: the share of pairs that cross.")
    mutation_rate: float = Field(
        1, ge=0, le=1, description="GA: the share of offspring that mutate."
    )
    flip: float = Field(
        0.1,
        ge=0,
        le=1,
        description="conventional, stopwords: a mutant's chance to flip each bit.",
    )
    pmin: float = Field(0.05, ge=0, le=1, description="ig: the least chance that a bit flips.")
    pmax: float = Field(0.1, ge=0, le=1, description="ig: the greatest chance that a bit flips.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.pmin > self.pmax:
            raise ValueError(f"pmin={self.pmin} is above pmax={self.pmax}")
        if self.tournament > self.population:
            raise ValueError(f"tournament={self.tournament} is above population={self.population}")
        if self.elites >= self.population:
            raise ValueError(f"elites={self.elites} must be below population={self.population}")
        return self
