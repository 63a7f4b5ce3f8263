"""Build the synonym table that ships with termsieve from a WordNet 3.0 folder.

Debian's wordnet-base package has one: python scripts/build_synonyms.py /usr/share/wordnet
"""

import io
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import nltk
import polars as pl
from nltk.corpus.reader.wordnet import WordNetCorpusReader

TARGET = Path(__file__).parents[1] / "shared/termsieve/text/data"
PARTS_OF_SPEECH = "nvar"


class DebianWordNet(WordNetCorpusReader):
    """Debian's copy has no names for the lexicographers' files, and needs no version map."""

    def open(self, file: str) -> Any:
        if file == "lexnames":
            return io.StringIO("".join(f"{number} unnamed 0\n" for number in range(45)))
        return super().open(file)

    def map_wn(self, version: str = "wordnet") -> None:
        return None


def forms(wordnet: DebianWordNet) -> list[str]:
    """Every single word that WordNet can look up: lemmas, and their inflections."""
    found = set()
    for pos in PARTS_OF_SPEECH:
        found |= set(wordnet._exception_map[pos])
        for lemma in wordnet.all_lemma_names(pos):
            found.add(lemma)
            for ending, base in wordnet.MORPHOLOGICAL_SUBSTITUTIONS[pos]:
                if lemma.endswith(base) and len(lemma) > 2:
                    found.add(lemma.removesuffix(base) + ending)
    return sorted(form for form in found if form.isalpha())


def readings(wordnet: DebianWordNet, form: str, counts: dict[str, int]) -> list[Any]:
    """The senses of a word form, commonest first.

    Names and abbreviations count only if the form is nothing else: "was" is not Washington (WA).
    """
    lemmas = [
        (lemma, base)
        for pos in PARTS_OF_SPEECH
        for base in wordnet._morphy(form, pos)
        for lemma in wordnet.lemmas(base, pos)
    ]
    common = [lemma for lemma, _ in lemmas if lemma.name().islower()]
    chosen = common or [lemma for lemma, base in lemmas if base == form]
    ranked = sorted(chosen, key=lambda lemma: -counts.get(lemma.key(), 0))
    return list(dict.fromkeys(lemma.synset() for lemma in ranked))


def main(source: Path) -> None:
    lines = (source / "cntlist.rev").read_text().splitlines()
    counts = {key: int(count) for key, _, count in map(str.split, lines)}
    with tempfile.TemporaryDirectory() as scratch:
        nltk.data.path.append(scratch)  # NLTK reads only plain files below its own data path
        wordnet = DebianWordNet(str(shutil.copytree(source, Path(scratch, "wordnet"))), None)
        rows = [
            (form, synset.name(), place == 0)
            for form in forms(wordnet)
            for place, synset in enumerate(readings(wordnet, form, counts))
            if sum(name.isalpha() for name in synset.lemma_names()) > 1  # else it has no synonym
        ]
    table = pl.DataFrame(rows, ["word", "sense", "first"], orient="row").with_row_index()
    numbered = table.select("word", pl.col("index").min().over("sense").alias("sense"), "first")
    numbered = numbered.with_columns(pl.col("sense").rank("dense"))
    numbered.write_parquet(TARGET / "wordnet.parquet", compression_level=22)
    notice = [line for line in (source / "data.adv").read_text().splitlines() if line[:2] == "  "]
    text = "".join(line.strip().partition(" ")[2] + "\n" for line in notice)
    (TARGET / "WORDNET-LICENSE").write_text(text)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
