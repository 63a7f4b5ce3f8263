"""The reports of real runs, opened from disk in Chromium."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest

from invented_authors import TAMIL, letters, write
from sample_jobs import BUGS, COLUMNS, SAMPLES, in_process

HOSTILE = "</title></style></svg>\"'><img src=x onerror=alert(1)><script>alert(1)</script>{{ 7*7 }}"
SMALL = {"population": 16, "generations": 3, "outer_folds": 2, "cv": 3}
LABELLED = SMALL | {"text": ["text"], "label": "author"}
AUTHORS = {"text": "text", "author": "author", "folds": 2}


def hostile():
    """Markup in every id, name, text and column heading. The last two texts have no author."""
    rows = letters(writers=6, each=8, words=10).with_columns(pl.all() + f" {HOSTILE}")
    known = pl.int_range(pl.len()) < pl.len() - 2
    rows = rows.with_columns(pl.when(known).then("author"))
    return rows.rename({"text": HOSTILE})


def noise():
    rows = letters(writers=1, each=80)
    return rows.with_columns(author=np.random.default_rng(0).choice(["yes", "no"], 80))


def tagged():
    tag = pl.when(pl.col("label") == "security").then(pl.lit("[SECURITY] ")).otherwise(pl.lit(""))
    return pl.read_csv(BUGS).with_columns(summary=tag + pl.col("summary"))


def wordy():
    rng = np.random.default_rng(0)
    words = ["".join(word) for word in rng.choice(list("bcdfghjklmnpqrtvwxz"), (3_000, 7))]
    texts = [" ".join(rng.choice(words, 200)) for _ in range(60)]
    return pl.DataFrame({"text": texts, "author": ["a", "b", "b"] * 20})


def tamil():
    rows = letters(writers=3, each=6, vocabulary=TAMIL)
    questioned = {"id": ["long", "short"], "text": [write(1, 99, 400, TAMIL), "ஒரு"]}
    named = rows.with_columns(pl.col("author").str.replace("writer", "எழுத்தாளர்"))
    return pl.concat([named, pl.DataFrame(questioned)], how="diagonal")


NAMED_HOSTILE = LABELLED | {"text": [HOSTILE], "id": "id"}
ARMS = [{"name": f"{n} {HOSTILE}", "method": {"population": 16, "generations": n}} for n in (1, 2)]
RUNS = {kind: (kind, *sample) for kind, sample in SAMPLES.items()} | {
    "no held-out score": ("select", BUGS, COLUMNS | SMALL | {"outer_folds": 0, "generations": 1}),
    "no baselines": ("select", BUGS, COLUMNS | SMALL | {"baselines": False, "max_terms": 1}),
    "stopped": ("select", BUGS, COLUMNS | SMALL | {"time_limit": 1e-9}),
    "nothing found": ("select", noise, LABELLED),
    "giveaway": ("select", tagged, COLUMNS | SMALL),
    "many classes": ("select", lambda: letters(45, 6), LABELLED | {"baselines": False}),
    "many terms": ("select", wordy, LABELLED | {"keywords": "on", "outer_folds": 0}),
    "hostile classes": ("select", hostile, NAMED_HOSTILE),
    "hostile positive": ("select", hostile, NAMED_HOSTILE | {"positive": f"writer-1 {HOSTILE}"}),
    "hostile arms": ("compare", hostile, NAMED_HOSTILE | {"arm": ARMS, "repeats": 2}),
    "hostile authors": ("authors", hostile, AUTHORS | {"text": HOSTILE}),
    "tamil": ("authors", tamil, AUTHORS),
    "one text each": ("authors", lambda: letters(2, 1), AUTHORS),
    "many authors": ("authors", lambda: letters(45, 3), AUTHORS | {"method": "delta"}),
}


@pytest.fixture(scope="module")
def folder_of(tmp_path_factory):
    folders = {}

    def run(name):
        if name not in folders:
            folder = tmp_path_factory.mktemp("run")
            kind, source, settings = RUNS[name]
            if callable(source):
                source().write_csv(source := folder / "source.csv")
            with ThreadPoolExecutor(1) as thread:  # Playwright holds this thread's event loop
                files = thread.submit(in_process, kind, source, settings).result()
            for file, content in files.items():
                (folder / file).write_bytes(content)
            folders[name] = folder
        return folders[name]

    return run


@pytest.fixture
def opened(browser, folder_of):
    """Opens a run's report. Any request, console message or dialog then fails the test."""
    # The page's own policy is off, so that escaping alone must hold.
    page, heard = browser.new_page(bypass_csp=True), []
    page.on("console", lambda message: heard.append(message.text))
    page.on("pageerror", heard.append)
    page.on("dialog", lambda dialog: (heard.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda sent: sent.is_navigation_request() or heard.append(sent.url))

    def open_report(name):
        page.goto((folder_of(name) / "report.html").as_uri())
        return page, json.loads((folder_of(name) / "result.json").read_bytes())

    yield open_report
    page.close()
    assert heard == []


def figure(page, title):
    return page.locator("figure", has=page.get_by_role("heading", name=title))


@pytest.mark.parametrize("name", RUNS)
def test_a_report_opens_with_the_answer_names_its_data_and_fits_a_phone(opened, folder_of, name):
    page, result = opened(name)
    assert "report.html" in result["files"]
    assert (folder_of(name) / "report.html").stat().st_size < 700_000
    assert page.locator(".summary li").all_text_contents() == result["summary"]
    assert result["data_hash"] in page.inner_text("#repeat")
    links = "all => all.map(one => [...one.querySelectorAll('.data a')].map(a => a.textContent))"
    named = page.locator("figure").evaluate_all(links)
    assert len(named) >= 5
    assert all(files[0].endswith(".csv") and set(files) <= set(result["files"]) for files in named)
    assert page.locator("script, img, [onerror]").count() == 0
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    # Paper cannot scroll, so there every table has to fit.
    page.set_viewport_size({"width": 688, "height": 900})
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") == 688


@pytest.mark.parametrize("kind", SAMPLES)
def test_the_same_run_gives_the_same_bytes(folder_of, kind):
    with ThreadPoolExecutor(1) as thread:
        again = thread.submit(in_process, kind, *SAMPLES[kind]).result()
    assert again["report.html"] == (folder_of(kind) / "report.html").read_bytes()


def test_a_selection_shows_its_scores_terms_and_confusions(opened, folder_of):
    page, result = opened("select")
    assert page.locator(".stats b").all_inner_texts() == [
        f"{result['held_out']['balanced_accuracy']:.3f}",
        f"{result['baselines'][0]['balanced_accuracy']:.3f}",
        f"{result['review'][1]['recall']:.0%}",
        str(len(result["terms"])),
    ]
    first, row = result["terms"][0], figure(page, "selected term").locator("tbody tr").first
    term, *cells, example = row.locator("td").all_inner_texts()
    assert term.splitlines()[0] == first["term"]
    assert cells == [
        first["direction"],
        f"{first['weight']:.2f}",
        str(first["rows"]),
        f"{first['stability']:.0%}",
    ]
    assert example == first["example"].strip()
    assert row.locator("mark").count() == 1
    counts = pl.read_csv(folder_of("select") / "confusion.csv")["rows"].cast(str).to_list()
    assert figure(page, "Confusion matrix").locator("tbody td").all_inner_texts() == counts


def test_the_steps_run_from_the_words_to_the_candidates_and_the_selection(opened):
    page, result = opened("select")
    steps = figure(page, "after each step")
    assert steps.locator("td.name").first.inner_text() == "Distinct words"
    left = steps.locator("td.bar").all_inner_texts()
    assert left[-2:] == [f"{result['candidates']:,}", f"{len(result['terms']):,}"]


@pytest.mark.parametrize("kind", ["select", "compare"])
def test_the_manual_names_every_file_and_key(folder_of, kind):
    manual = (BUGS.parents[1] / "docs/outputs.md").read_text(encoding="utf-8")
    result = json.loads((folder_of(kind) / "result.json").read_bytes())
    assert [name for name in [*result["files"], *result] if f"`{name}`" not in manual] == []


def test_the_scale_of_the_intervals_lies_over_them(opened):
    scores = figure(opened("select")[0], "Held-out scores")
    scale, first = (scores.locator(part).first.bounding_box() for part in (".marks", ".interval"))
    assert (scale["x"], scale["width"]) == pytest.approx((first["x"], first["width"]), abs=1)


def test_a_curve_is_drawn_where_its_axis_says(opened, folder_of):
    plot = figure(opened("select")[0], "review effort")
    ticks = {t.text_content(): t.bounding_box() for t in plot.locator("text.y").all()}
    bottom, top = (ticks[tick]["y"] + ticks[tick]["height"] / 2 for tick in ("0%", "100%"))
    end = plot.locator("path.line.c1").evaluate(
        "p => p.getPointAtLength(p.getTotalLength()).matrixTransform(p.getScreenCTM()).y"
    )
    precision = pl.read_csv(folder_of("select") / "effort.csv")["precision"][-1]
    assert (bottom - end) / (bottom - top) == pytest.approx(precision, abs=0.01)


@pytest.mark.parametrize(
    ("name", "warning", "absent"),
    [
        ("no held-out score", "No held-out score", "Confusion matrix"),
        ("stopped", "Stopped early", None),
        ("nothing found", "No better than chance", "terms for finding"),
        ("giveaway", "give the label away", None),
        ("one text each", "No held-out score", "How far to trust it"),
        ("tamil", "Cannot rule out an outsider", None),
    ],
)
def test_a_reason_for_doubt_stands_at_the_top(opened, name, warning, absent):
    page, _ = opened(name)
    assert warning in page.inner_text("header .warn")
    assert absent is None or page.get_by_role("heading", name=absent).count() == 0


def test_a_long_list_folds_and_says_that_the_file_has_all(opened):
    page, result = opened("many terms")
    terms = figure(page, "selected terms")
    assert len(result["terms"]) > 2_000
    assert terms.locator("tbody tr:visible").count() == 20
    assert f"the file has all {len(result['terms']):,}" in terms.inner_text()
    terms.locator("summary").press("Enter")
    assert terms.locator("tbody tr:visible").count() == 200


def test_a_comparison_ranks_its_arms_and_draws_a_curve_for_each(opened):
    page, result = opened("compare")
    best, other = result["pairs"][0]["arm"], result["pairs"][0]["against"]
    assert figure(page, "Held out").locator("td:first-child").all_inner_texts() == [best, other]
    assert figure(page, "TP rate per generation").locator("path.line").count() == 2


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("hostile classes", ".grid"),
        ("hostile classes", ".prose"),
        ("hostile positive", "h1"),
        ("hostile positive", "title"),
        ("hostile arms", ".key"),
        ("hostile authors", "circle title"),
        ("hostile authors", ".traces"),
        ("hostile authors", ".settings"),
    ],
)
def test_markup_in_the_input_is_shown_as_text(opened, name, place):
    texts = opened(name)[0].locator(place).all_text_contents()
    assert any("<img src=x onerror=alert(1)>" in text for text in texts)


def test_a_tamil_case_has_its_verdicts_and_the_published_figures(opened, folder_of):
    page, result = opened("tamil")
    long, short = figure(page, "Questioned texts").locator("tbody tr").all_inner_texts()
    assert all(part in long for part in ("attributed", "எழுத்தாளர்-1", "By window"))
    assert "too short" in short
    assert "%" not in short
    assert figure(page, "Mean signature").locator("bdi").all_inner_texts() == result["authors"]
    assert figure(page, "Projection vectors").locator("svg").count() == 2
    assert figure(page, "in the plane").locator("circle").count() == result["rows"]
    assert "அ" in figure(page, "Tamil letters").locator("thead bdi").all_inner_texts()
    assert "ஒரு" in figure(page, "Word frequencies").locator("thead bdi").all_inner_texts()
    assert figure(page, "Unique words").locator("tbody tr").count() == 3
