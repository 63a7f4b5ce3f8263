// What an ended job found: the answer first, then its model at work, then its files.

import { artifact, get } from "./api.js";
import { h, stats } from "./dom.js";
import { count, number, percent } from "./format.js";
import { notice, worded } from "./messages.js";
import { predicting } from "./predicting.js";

const REPORT = "report.html";
const SHOWN_TERMS = 16;
const SHOWN_CLASSES = 6;

const HEADLINES = {
  select({ held_out, review, terms, candidates }) {
    const top = review.find(({ reviewed }) => reviewed === 0.2);
    return [
      held_out && [
        held_out.balanced_accuracy.toFixed(3),
        `balanced accuracy, held out; chance is ${held_out.chance.toFixed(2)}`,
      ],
      top && [percent(top.recall), "of the positives are in the top 20%"],
      [number(terms.length), `terms selected, of ${number(candidates)}`],
    ];
  },
  authors: ({ held_out, authors, questioned }) => [
    held_out && [
      percent(held_out.accuracy, 1),
      `of held-out texts named rightly; chance is ${percent(held_out.chance)}`,
    ],
    [number(authors.length), "candidate authors"],
    questioned > 0 && [number(questioned), "questioned texts"],
  ],
};

function summaryCard(job, result, again) {
  const [answer, ...rest] = result.summary;
  const remedies = Object.entries(result.giveaways ?? {}).map(([text, setting]) => [setting, text]);
  const excluded = new URLSearchParams(remedies);
  return h(
    "section.card",
    h("h2", "Summary"),
    HEADLINES[job.kind] && stats(HEADLINES[job.kind](result)),
    h("p.answer", worded(answer)),
    h(
      "ul.findings",
      rest.map((line) => h("li", worded(line))),
    ),
    result.notices.map((line) => notice("info", line)),
    h(
      "div.actions",
      job.artifacts.includes(REPORT) &&
        h(
          "a.button.primary",
          { href: artifact(job, REPORT), target: "_blank" },
          "Open the full report",
        ),
      again &&
        excluded.size > 0 &&
        h("a.button", { href: `${again}&${excluded}` }, "Run again without the giveaways"),
    ),
  );
}

function termsCard({ terms, positive, classes }) {
  const names = Object.keys(classes).sort((a, b) => (b === positive) - (a === positive));
  const groups = names.map((name) => {
    const own = [
      ...new Set(terms.filter((term) => term.direction === name).map(({ term }) => term)),
    ];
    const chips = own
      .slice(0, SHOWN_TERMS)
      .map((term) => h(`li.badge.${name === positive ? "accent" : "neutral"}`, term));
    return own.length > 0 && h("div", h("h3", "Points to ", h("q", name)), h("ul.chips", chips));
  });
  return h(
    "section.card",
    h("h2", "Words that matter"),
    h(
      "p.muted",
      "The strongest come first. A term such as secu… stands for all words that start so, and Xxx for a capitalised word.",
    ),
    h("div.halves", groups.filter(Boolean).slice(0, SHOWN_CLASSES)),
  );
}

function armsCard({ arms }) {
  const score = ({ balanced_accuracy }) => h("td.number", balanced_accuracy.toFixed(3));
  const rows = arms.map(({ name, held_out, in_search }) =>
    h(
      "tr",
      h("th", { scope: "row" }, name),
      score(held_out),
      score(in_search),
      h("td.number", number(Math.round(held_out.terms))),
    ),
  );
  const head = h(
    "tr",
    h("th", "Method"),
    ["Held out", "In search", "Terms"].map((name) => h("th.number", name)),
  );
  return h(
    "section.card",
    h("h2", "Balanced accuracy by method"),
    h("div.scroll", h("table", h("thead", head), h("tbody", rows))),
  );
}

const filesCard = (job) =>
  h(
    "section.card",
    h("h2", "Files"),
    h(
      "ul.files",
      job.artifacts.map((name) =>
        h("li", h("a", { href: artifact(job, name), download: name }, name)),
      ),
    ),
    h(
      "a.button",
      { href: `/v1/jobs/${job.id}/artifacts.zip`, download: true },
      `Download all ${count(job.artifacts.length, "file")} as a zip`,
    ),
  );

/** `dataset`, and the address `again` of its form, are missing once it has been deleted. */
export async function results(job, dataset, again) {
  const result = await get(artifact(job, "result.json"));
  return [
    summaryCard(job, result, again),
    job.kind === "select" && termsCard(result),
    job.kind === "compare" && armsCard(result),
    job.fields.length > 0 && predicting(job, dataset, result),
    filesCard(job),
  ];
}
