"""A model's answers beside the rows that they are for."""

from collections.abc import Sequence

import polars as pl

from termsieve.corpus.columns import name_key
from termsieve.corpus.frames import texts_for
from termsieve.outputs import Model


def predict_table(
    model: Model, table: pl.DataFrame, sort: bool = False, text: Sequence[str] = ()
) -> pl.DataFrame:
    """`table` with `predicted`, `score`, `rank`, `because` and the model's own columns.

    `text` names the text columns, in the model's order, if they are called otherwise here.
    An input column with the name of an answer is kept, with `input_` before its name.
    """
    answers = model.predict(texts_for(table, model.fields, text))
    rank = pl.col("score").fill_null(float("-inf")).rank("ordinal", descending=True).alias("rank")
    answers = answers.select("predicted", "score", rank, pl.exclude("predicted", "score"))
    taken = {name_key(name) for name in (*table.columns, *answers.columns)}
    for name in table.columns:
        if name_key(name) in answers.columns:
            renamed = name
            while name_key(renamed) in taken:
                renamed = f"input_{renamed}"
            table = table.rename({name: renamed})
    scored = table.hstack(answers)
    return scored.sort("rank") if sort else scored
