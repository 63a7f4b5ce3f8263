// A job's model at work on pasted text, a dropped file or the job's own dataset.

import { post, request } from "./api.js";
import { button, field, fill, h } from "./dom.js";
import { dropZone } from "./drop.js";
import { count, sentence } from "./format.js";
import { feedback, notice } from "./messages.js";
import { verdicts } from "./verdicts.js";

const SHOWN_ROWS = 10;
const SEEN =
  "The model learned from this file, so it does better here than it will on new texts. " +
  "The held-out score is the one to expect.";

function save(blob, name) {
  const link = h("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function predicting(job, dataset, result) {
  const path = `/v1/jobs/${job.id}/predict`;
  const answers = h("div.answers", { tabindex: -1, role: "region", "aria-label": "Verdicts" });
  const idColumn =
    result.settings.id ?? dataset?.profile.columns.find(({ role }) => role === "id")?.name;
  const authors = job.kind === "authors";
  const about = {
    authors,
    fields: job.fields,
    id: idColumn,
    label: result.settings.label,
    positive: result.positive,
  };

  const renamed = job.fields.map((name) => h("input", { placeholder: name }));

  function show(...children) {
    fill(answers, children).focus({ preventScroll: true });
    answers.scrollIntoView({ block: "nearest" });
  }

  /** Rank the file in `form` or, without one, the job's dataset. */
  async function rank(name, form) {
    const fields = job.fields.map((own, at) => (form && renamed[at].value.trim()) || own);
    const ranked = `${path}?${new URLSearchParams([["sort", true], ["own", !form], ...fields.map((text) => ["text", text])])}`;
    fill(answers);
    const { items } = await post(`${ranked}&limit=${SHOWN_ROWS + 1}`, form);
    if (!items.length) return show(notice("warn", "That file has no rows. Choose another."));
    const status = feedback();
    const download = (format) => () =>
      status.during("Scoring every row…", async () => {
        const response = await request("POST", `${ranked}&format=${format}`, { body: form });
        save(await response.blob(), `${name.replace(/(\.\w{1,8}){1,2}$/, "")}-ranked.${format}`);
      });
    const shown =
      items.length > SHOWN_ROWS ? `The top ${SHOWN_ROWS} rows` : count(items.length, "row");
    show(
      h(
        "div.heading",
        h(
          "div",
          h("h3", `${shown} of `, h("bdi", name)),
          h("small", "A download has every row and column, in this order."),
        ),
        h(
          "div.actions",
          button("primary", "Download ranked CSV", download("csv")),
          button("secondary", "Excel", download("xlsx"), {
            "aria-label": "Download ranked Excel file",
          }),
        ),
      ),
      status.element,
      !form && notice("info", SEEN),
      verdicts(items.slice(0, SHOWN_ROWS), { ...about, fields }),
    );
  }

  const boxes = job.fields.map((_, at) =>
    h("textarea", { rows: at === job.fields.length - 1 ? 4 : 2, dir: "auto" }),
  );
  const [pasting, ranking] = [feedback(), feedback()];
  function onsubmit(event) {
    event.preventDefault();
    pasting.during("Scoring…", async () => {
      if (!boxes.some((box) => box.value.trim())) throw new Error("Paste or type a text first.");
      const row = Object.fromEntries(job.fields.map((name, at) => [name, boxes[at].value]));
      show(verdicts((await post(path, { rows: [row] })).items, { ...about, whole: true }));
    });
  }

  const file = dropZone({
    title: "Drop a file of new texts",
    hint: `It needs the ${job.fields.length > 1 ? "columns" : "column"} ${job.fields.map((name) => `“${name}”`).join(", ")}`,
    waiting: "Scoring",
    header: result.settings.header,
    more: job.fields.map((name, at) =>
      field(`Column for ${name}`, renamed[at], "If this file calls it otherwise."),
    ),
    send: (form, { name }) => rank(name, form),
  });
  const own = () => ranking.during(`Scoring ${dataset.name}…`, () => rank(dataset.name));
  return h(
    "section.card",
    h("h2", authors ? "Who wrote it?" : "Rank texts with this model"),
    h(
      "div.halves",
      h(
        "div",
        h("h3.part", "A whole file"),
        dataset && h("p", button("secondary", ["Rank ", h("bdi", dataset.name)], own)),
        ranking.element,
        file,
      ),
      h(
        "form",
        { onsubmit },
        h("h3.part", "One text"),
        job.fields.map((name, at) => field(sentence(name), boxes[at])),
        pasting.element,
        h("button.secondary", "Score this text"),
      ),
    ),
    answers,
  );
}
