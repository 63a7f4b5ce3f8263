"""The web pages, in Chromium, against a running service."""

import re

import polars as pl
import pytest
from playwright.sync_api import Error, expect
from xlsxwriter import Workbook

from running_service import EXAMPLES, PATIENCE, Service
from sample_jobs import BUGS, ENDLESS, MAIL, QUICK, SAMPLES
from termsieve.runs.kinds import KINDS

MARKUP = "<img src=x onerror=alert(1)>"
TAMIL = "பாதுகாப்பு"

expect.set_options(timeout=PATIENCE * 1000)


class Visitor:
    """A browser tab. It notes every error, and every request that leaves the service."""

    def __init__(self, context, service):
        self.service, self.errors, self.refusals = service, [], []
        context.set_default_timeout(PATIENCE * 1000)
        context.on("console", self._logged)
        context.on("weberror", lambda failure: self.errors.append(failure.error))
        context.on("request", self._requested)
        self.page = context.new_page()

    def _logged(self, message):
        if refusal := re.search(r"responded with a status of (\d+)", message.text):
            self.refusals.append(int(refusal[1]))
        elif message.type in ("error", "warning"):
            self.errors.append(message.text)

    def _requested(self, request):
        if not request.url.removeprefix("blob:").startswith((f"{self.service.url}/", "data:")):
            self.errors.append(request.url)

    def open(self, address=""):
        headers = {"Authorization": f"Bearer {self.service.token}"}
        self.page.request.post(f"{self.service.url}/v1/session", headers=headers)
        self.page.goto(f"{self.service.url}/#/{address}")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def control(self, label):
        return self.page.get_by_label(label, exact=True)

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    def choose(self, path):
        self.page.locator("[type=file]").set_input_files(path)

    def drop(self, path):
        """Drop a file as the desktop would."""
        transfer = self.page.evaluate_handle(
            """([name, bytes]) => {
                const transfer = new DataTransfer();
                transfer.items.add(new File([new Uint8Array(bytes)], name));
                return transfer;
            }""",
            [path.name, list(path.read_bytes())],
        )
        self.page.locator(".drop").dispatch_event("drop", {"dataTransfer": transfer})

    def unfold(self):
        self.page.get_by_text("More settings").click()
        for group in self.page.locator("details.group:not([open]) > summary").element_handles():
            group.click()

    def start(self):
        """Start the job, and give the settings that were sent."""
        self.button("Start the job").click()
        expect(self.page).to_have_url(re.compile("/jobs/"))
        return self.service.http.get(f"/v1/jobs/{self.page.url[-16:]}").json()["settings"]

    def download(self, control):
        with self.page.expect_download() as download:
            control.click()
        return download.value

    def marks(self):
        return self.page.locator("mark").all_inner_texts()

    def fits(self):
        return self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.fixture
def user(browser, service):
    """A visitor with a phone's screen. A test takes the `refusals` that it expects."""
    with browser.new_context(viewport={"width": 360, "height": 740}) as context:
        visitor = Visitor(context, service)
        yield visitor
        assert visitor.fits()
    assert (visitor.errors, visitor.refusals) == ([], [])


def test_signing_in_by_keyboard_leads_to_the_page_that_was_asked_for(user, service):
    page = user.page
    page.goto(f"{service.url}/#/datasets/{service.client.upload(BUGS)['id']}")
    expect(user.control("Token")).to_be_focused()
    page.keyboard.type("wrong\n")
    user.sees("not this service's token")
    assert user.refusals.pop() == 401
    page.keyboard.type(f"{service.token}\n")
    expect(page.get_by_role("heading", name="bugs.csv")).to_be_focused()
    assert page.evaluate("[document.cookie, localStorage.length]") == ["", 0]

    user.button("Sign out").press("Enter")
    expect(user.control("Token")).to_be_visible()
    assert page.request.get(f"{service.url}/v1/jobs").status == 401


def test_a_jira_export_goes_from_upload_to_a_ranked_csv(user, tmp_path):
    bugs = pl.read_csv(BUGS)
    is_security = pl.col("label") == "security"
    export = bugs.select(
        pl.format("{} {}", "summary", pl.lit(MARKUP)).alias("Summary"),
        pl.col("id").alias("Issue key"),
        pl.when(is_security)
        .then(pl.col("description") + f" {TAMIL} ({TAMIL}ம்)")
        .otherwise("description")
        .alias("Description"),
        pl.lit("triaged").alias("Labels"),
        pl.when(is_security).then(pl.lit(MARKUP)).alias("Labels again"),
    )
    source = tmp_path / f"{MARKUP}.csv"
    source.write_text(export.write_csv().replace("Labels again", "Labels"), "utf-8")
    page = user.page

    user.open()
    user.drop(source)
    user.control("Positive").select_option(MARKUP)
    user.control("Max terms").fill("12")
    assert user.fits()
    assert user.start() == {
        "text": ["Summary", "Description"],
        "label": "Labels",
        "positive": MARKUP,
        "max_terms": 12,
    }
    user.sees("Held out, balanced accuracy is")
    with page.expect_popup() as report:
        page.get_by_role("link", name="Open the full report").click()
    expect(report.value.get_by_text("balanced accuracy").first).to_be_visible()
    report.value.close()

    user.button(f"Rank {source.name}").click()
    expect(page.locator(".verdicts > li")).to_have_count(10)
    expect(page.locator(".verdicts > li").first).to_contain_text(MARKUP)
    assert TAMIL in user.marks()
    ranked = pl.read_csv(user.download(user.button("Download ranked CSV")).path())
    assert ranked["rank"].to_list() == list(range(1, bugs.height + 1))
    positives = bugs.filter(is_security)["id"]
    assert set(ranked["Issue key"].head(len(positives))) == set(positives)

    user.control("Description").fill(f"Only {TAMIL} here")
    user.button("Score this text").click()
    expect(page.locator(".verdicts > li")).to_have_count(1)
    assert TAMIL in user.marks()

    (tmp_path / "new.csv").write_text(f"Summary,Body\nplain,nothing\nother,{TAMIL}\n", "utf-8")
    user.choose(tmp_path / "new.csv")
    user.sees("There is no column 'Description'")
    assert user.refusals.pop() == 422
    user.control("Column for Description").fill("Body")
    user.button("Read it again").click()
    download = user.download(user.button("Download ranked CSV"))
    assert download.suggested_filename == "new-ranked.csv"
    assert pl.read_csv(download.path())["Summary"].to_list() == ["other", "plain"]

    terms = user.download(page.get_by_role("link", name="terms.csv", exact=True))
    assert 0 < pl.read_csv(terms.path()).height <= 12
    expect(page.locator("main img")).to_have_count(0)


def test_a_tag_that_gives_the_label_away_is_cut_from_the_next_run(user, service, tmp_path):
    tag = pl.when(label="security").then(pl.lit("[SECURITY] ")).otherwise(pl.lit(""))
    pl.read_csv(BUGS).with_columns(summary=tag + pl.col("summary")).write_csv(tmp_path / "a.csv")
    user.open(f"jobs/{service.finish('select', tmp_path / 'a.csv', QUICK)['id']}")
    user.page.get_by_role("link", name="Run again without the giveaways").click()
    assert user.start() == QUICK | {"ignore": ["[security]"]}
    user.sees("Words that matter")
    expect(user.page.get_by_text("give the label away")).to_have_count(0)


def test_a_long_list_comes_a_page_at_a_time(user, service, tmp_path):
    for number in range(11):
        (path := tmp_path / f"number-{number}.csv").write_text("text,label\nsome words,a\n")
        service.client.upload(path)
    user.open()
    datasets = user.page.get_by_role("region", name="Datasets")
    expect(datasets.get_by_role("link")).to_have_text([f"number-{n}.csv" for n in range(10, 0, -1)])
    datasets.get_by_role("button", name="Older", exact=True).click()
    expect(datasets.get_by_role("link").first).to_have_text("number-0.csv")


def test_a_refused_encoding_is_asked_for(user, tmp_path):
    (tmp_path / "old.csv").write_bytes(b"text,label\n" + b"caf\xe9 au lait,a\ngreen tea,b\n" * 3)
    user.open()
    user.choose(tmp_path / "old.csv")
    expect(user.control("Encoding")).to_be_focused()
    assert user.refusals.pop() == 415
    user.page.keyboard.type("cp1252\n")
    user.sees("café au lait")


def test_a_sheet_is_asked_for_and_a_missing_header_is_noticed(user, tmp_path):
    with Workbook(tmp_path / "book.xlsx") as book:
        for name in ("Old", "New"):
            sheet = book.add_worksheet(name)
            for at, row in enumerate(pl.read_csv(BUGS)["description", "label"].iter_rows()):
                sheet.write_row(at, 0, row)
    user.open()
    user.choose(tmp_path / "book.xlsx")
    expect(user.control("Sheet")).to_be_focused()
    assert user.refusals.pop() == 415
    user.page.keyboard.type("New\n")
    user.sees("The first row is read as data")
    user.unfold()
    user.control("Outer folds").fill("0")
    assert user.start() == {"text": ["1"], "label": "2", "header": False, "outer_folds": 0}
    user.button("Rank book.xlsx").click()
    assert pl.read_csv(user.download(user.button("Download ranked CSV")).path()).height == 150


def test_a_comparison_shows_its_strategy_s_defaults_and_points_at_a_wrong_setting(user, service):
    user.open(f"datasets/{service.client.upload(BUGS)['id']}")
    user.page.get_by_role("radio", name="Compare methods").check()
    user.unfold()
    user.control("Arm").fill("conventional\nig")
    user.control("Repeats").fill("1")
    expect(user.control("Top terms")).to_have_attribute("placeholder", "500")
    for label, value in {"Population": "1", "Generations": "6", "Outer folds": "2"}.items():
        user.control(label).fill(value)
    user.page.get_by_text("More settings").click()
    user.button("Start the job").click()
    expect(user.control("Population")).to_be_focused()
    assert user.refusals.pop() == 422
    user.control("Population").fill("16")
    assert user.start() == SAMPLES["compare"][1]
    expect(user.page.get_by_role("rowheader")).to_have_text(["conventional", "ig"])


@pytest.mark.parametrize("kind", KINDS)
def test_every_setting_has_a_control(user, service, kind):
    user.open(f"datasets/{service.client.upload(BUGS)['id']}")
    user.page.locator(f"[name=kind][value={kind}]").check()
    names = user.page.locator("form [name]").evaluate_all("all => all.map(one => one.name)")
    of_the_upload = {"encoding", "header", "sheet"}
    assert set(names) - {"kind"} == set(KINDS[kind].settings.model_fields) - of_the_upload


def test_authors_are_attributed_with_their_evidence_marked(user):
    user.open()
    user.choose(MAIL)
    assert user.start() == SAMPLES["authors"][1]
    user.sees("candidate authors")
    user.choose(EXAMPLES / "questioned.csv")
    expect(user.page.locator(".verdicts > li", has_text="q-1")).to_contain_text("writer-a")
    assert user.marks()
    user.control("Text").fill("Too few words.")
    user.button("Score this text").click()
    expect(user.page.locator(".verdict")).to_have_text(["too short"])


def test_a_running_job_is_watched_cancelled_and_deleted(user, service, tmp_path):
    (tmp_path / "watched.csv").write_bytes(BUGS.read_bytes())
    dataset = service.client.upload(tmp_path / "watched.csv")["id"]
    job = service.http.post(
        "/v1/jobs", json={"kind": "select", "dataset": dataset, "settings": ENDLESS}
    ).json()["id"]
    page = user.page
    try:
        user.open(f"jobs/{job}")
        curve = page.locator("polyline").first
        expect(curve).not_to_have_attribute("points", curve.get_attribute("points"))
        expect(page.get_by_role("region", name="Workers").get_by_role("listitem")).to_have_count(2)
        assert user.fits()
        user.button("Cancel the job").click()
        user.sees("The run stopped early")
    finally:
        service.http.post(f"/v1/jobs/{job}/cancel")

    page.get_by_role("link", name="Change and run again").click()
    expect(user.control("Generations")).to_have_value("100000")
    page.get_by_role("link", name="Home").click()
    for name, path in {"the job on watched.csv": job, "watched.csv": dataset}.items():
        user.button(f"Delete {name}").click()
        page.keyboard.press("Escape")
        user.button(f"Delete {name}").click()
        user.button("Delete").click()
        expect(page.locator(f"[href$='{path}']")).to_have_count(0)
    assert service.http.get(f"/v1/jobs/{job}").status_code == 404
    assert service.http.get(f"/v1/datasets/{dataset}").status_code == 404


def test_a_failed_job_says_why_and_what_to_do(user, service):
    dataset = service.client.upload(BUGS)["id"]
    with (service.data / "datasets" / dataset / "uploaded-file.csv").open("a") as file:
        file.write("\n")
    job = service.http.post(
        "/v1/jobs", json={"kind": "select", "dataset": dataset, "settings": QUICK}
    )
    user.open(f"jobs/{job.json()['id']}")
    user.sees("The job failed")
    user.sees("Upload it again")


def test_empty_waiting_and_lost_states_say_what_to_do(user, tmp_path):
    with Service(tmp_path, workers=0) as user.service:
        user.open()
        user.sees("No jobs yet")
        user.sees("No worker is running")
        user.choose(BUGS)
        user.start()
        user.sees("Waiting for a worker")

        user.service.stop()
        user.sees("The server does not answer")
        user.service.start()
        user.sees("Waiting for a worker")
        user.errors[:] = [error for error in user.errors if "net::ERR_" not in str(error)]

        user.button("Cancel the job").click()
        user.sees("The job was cancelled")

        user.page.context.clear_cookies()
        user.page.get_by_role("link", name="Check the settings").click()
        expect(user.control("Token")).to_be_visible()
        assert set(user.refusals) == {401}
        user.refusals.clear()


@pytest.mark.parametrize(
    ("text", "because", "marks"),
    [
        ("Leak, leaky LEAK", "leak", ["Leak", "LEAK"]),
        ("a NullPointer or SQLException", "pointer, sql", ["Pointer", "SQL"]),
        ("seen in New York in 1999", "in Xxx, 4 digits", ["in New", "1999"]),
        ("India costs $5", "Xx…ia, $", ["India", "$"]),
        ("cafe\u0301 😀 x509", "café, x", ["cafe\u0301", "x"]),
        ("an other, the end", "For a against b: word “the”. Evidence.", ["the"]),
        (
            "so (a) going",
            "For a against b: shape of “(a)”, letters “ing” in “going”. X",
            ["(a)", "going"],
        ),
        ("அவன் காலை", "For a against b: letters “ாலை”. Evidence.", ["காலை"]),
    ],
)
def test_reasons_are_marked_where_they_stand_in_the_text(blank, text, because, marks):
    shown = blank.evaluate(
        """async ([text, because]) => {
            const { marked, quotedSpans, wordSpans } = await import("/static/marks.js");
            const find = because.includes("“") ? quotedSpans : wordSpans;
            const shown = marked(text, find(text, because));
            return [shown.textContent, [...shown.children].map((mark) => mark.textContent)];
        }""",
        [text, because],
    )
    assert shown == [text, marks]


def test_the_page_refuses_to_parse_a_string_as_markup(blank):
    with pytest.raises(Error, match="TrustedHTML"):
        blank.evaluate("markup => { document.body.innerHTML = markup }", MARKUP)


@pytest.fixture(scope="module")
def blank(browser, service):
    """The sign-in page, to run scripts in."""
    with browser.new_page() as page:
        page.goto(service.url)
        yield page
