// A dataset's page: choose the kind of job, its columns and its settings, and start it.

import { find, get, post } from "./api.js";
import { authorColumns, labelledColumns } from "./columns.js";
import { fill, h, heading } from "./dom.js";
import { count } from "./format.js";
import { KINDS } from "./jobs.js";
import { feedback, notice, settingsIn } from "./messages.js";
import { settingsForm } from "./settings.js";

const NO_HEADER = "The first row is read as data, so the columns go by their numbers.";

/** The job that `?like=` names, with what `?exclude=` and `?ignore=` add; or else the likely one. */
async function startingPoint(profile, query) {
  const id = query.get("like") ?? "";
  const job = /^[0-9a-f]{16}$/.test(id) && (await find(`/v1/jobs/${id}`));
  // Of a row's several labels, only the user knows which one is wanted.
  if (!job) return { kind: profile.kind, settings: { ...profile.suggested, positive: undefined } };
  const added = (name) => [...(job.settings[name] ?? []), ...query.getAll(name)];
  return {
    kind: job.kind,
    settings: { ...job.settings, exclude: added("exclude"), ignore: added("ignore") },
  };
}

function reveal(control) {
  for (let fold = control.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    fold.open = true;
  }
}

function facts({ rows, columns, empty_texts, repeated_texts }) {
  const filled = columns.filter((column) => column.kind !== "empty").length;
  return [
    count(rows, "row"),
    `${count(filled, "column")} with content`,
    empty_texts && count(empty_texts, "empty text"),
    repeated_texts && count(repeated_texts, "repeated text"),
  ]
    .filter(Boolean)
    .join(" · ");
}

export async function setupPage({ id, query, signal }) {
  const [dataset, forms] = await Promise.all([get(`/v1/datasets/${id}`), get("/forms")]);
  if (dataset.error) throw new Error(`${dataset.error} Delete this dataset and upload it again.`);
  const { profile } = dataset;
  const start = await startingPoint(profile, query);
  const headless = !dataset.header || profile.suggested.header === false;
  const [columnsPlace, settingsPlace, status] = [h("div"), h("div"), feedback()];
  let given = start.settings;
  let kind, columns, settings;

  function choose(chosen) {
    given = { ...given, ...columns?.read() };
    kind = chosen;
    columns = (kind === "authors" ? authorColumns : labelledColumns)(profile, given);
    settings = settingsForm(
      kind,
      forms[kind],
      columns.names,
      kind === start.kind ? start.settings : {},
    );
    fill(columnsPlace, columns.element);
    fill(settingsPlace, settings.element);
    status.clear();
  }

  async function submit() {
    const chosen = { ...columns.read(), ...settings.read(), ...(headless && { header: false }) };
    if (!chosen.text.length) throw new Error("Tick at least one column under --text.");
    const job = await post("/v1/jobs", { kind, dataset: id, settings: chosen });
    if (!signal.aborted) location.hash = `/jobs/${job.id}`;
  }

  async function onsubmit(event) {
    event.preventDefault();
    for (const control of form.elements) control.removeAttribute("aria-invalid");
    const error = await status.during("Checking the settings against the file…", submit);
    const blamed = settingsIn(error?.message ?? "")
      .map((name) => form.querySelector(`[name=${name}]`))
      .find(Boolean);
    if (!blamed) return;
    reveal(blamed);
    blamed.setAttribute("aria-invalid", "true");
    blamed.focus({ preventScroll: true });
    blamed.scrollIntoView({ block: "center" });
  }

  const choices = Object.entries(KINDS).map(([name, { title, about }]) =>
    h(
      "label.choice",
      h("input", {
        type: "radio",
        name: "kind",
        value: name,
        checked: name === start.kind,
        onchange: () => choose(name),
      }),
      h("b", title),
      h("small", about),
    ),
  );
  const form = h(
    "form",
    { onsubmit },
    h("section.card", h("fieldset", h("legend", h("h2", "What to do")), h("div.choices", choices))),
    h("section.card", h("h2", "Columns"), headless && notice("info", NO_HEADER), columnsPlace),
    h(
      "section.card",
      h("h2", "Settings"),
      h("p.muted", "The defaults suit most files."),
      settingsPlace,
    ),
    h("div.start", h("button.primary", "Start the job"), status.element),
  );
  // The browser cannot point at a wrong value inside a closed fold.
  form.addEventListener("invalid", (event) => reveal(event.target), true);
  form.addEventListener("input", (event) => event.target.removeAttribute("aria-invalid"));
  choose(start.kind);
  return [heading(dataset.name, facts(profile)), form];
}
