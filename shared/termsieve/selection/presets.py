"""The defaults of the published strategies, and the papers' exact parameters."""

from typing import Any

_OURS = ("shapes", "parts", "prefixes", "join_fields", "tune_threshold")
_PUBLISHED = dict.fromkeys(_OURS, False) | {"synonyms": "first-sense"}
_INFORMATION_GAIN = _PUBLISHED | {
    "stop_words": "off",
    "top_terms": 500,
    "population": 50,
    "generations": 200,
}
STRATEGY_DEFAULTS: dict[str, dict[str, Any]] = {
    "conventional": _INFORMATION_GAIN,
    "ig": _INFORMATION_GAIN,
    "stopwords": _PUBLISHED
    | {
        "min_share": 0.5,
        "top_terms": 100_000,
        "population": 100,
        "generations": 200,
        "elites": 3,
        "crossover_rate": 0.5,
        "mutation_rate": 0.3,
        "flip": 0.5,
    },
}

# What the papers fix besides, but which would be wrong as a strategy's default.
PRESETS: dict[str, dict[str, Any]] = {
    "ig-mutation": {"strategy": "ig", "objective": "accuracy", "digits": False, "repeats": 10},
    "stop-words": {
        "strategy": "stopwords",
        "objective": "weighted",
        "digits": False,
        "synonyms": "closure",
        "split": "sentence",
        "repeats": 10,
    },
}

PRESET_ARMS: dict[str, dict[str, dict[str, Any]]] = {
    "none": {name: {"strategy": name} for name in ("auto", *STRATEGY_DEFAULTS)},
    "ig-mutation": {
        "All terms": {"keywords": "on"},
        "Conventional GA": {"strategy": "conventional"},
        "Information-gain mutation": {},
    },
    "stop-words": {
        "Presented": {},
        "Case A": {"stop_words": "off", "keywords": "on"},
        "Case B": {"stop_words": "off"},
        "Case C": {"stop_words": "on"},
        "Case D": {"stop_words": "on", "keywords": "on"},
    },
}


def with_defaults(given: dict[str, Any]) -> dict[str, Any]:
    """`given`, over its preset's parameters, over its strategy's defaults."""
    chosen = PRESETS.get(str(given.get("preset")), {}) | given
    filled = STRATEGY_DEFAULTS.get(str(chosen.get("strategy")), {}) | chosen
    if filled.get("strategy", "auto") != "auto":
        filled.setdefault("model", filled.get("classifier", "naive-bayes"))
    # A small population must not be refused over parameters that the user never gave.
    if str(given.get("population")).isdecimal() and (population := int(given["population"])) > 1:
        filled.setdefault("tournament", min(10, population))
        if "elites" in filled and "elites" not in given:
            filled["elites"] = min(filled["elites"], population - 1)
    return filled
