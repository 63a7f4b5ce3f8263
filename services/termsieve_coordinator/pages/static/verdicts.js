// Scored rows, each with its verdict and the words that decided it.

import { button, fill, h } from "./dom.js";
import { excerpt, marked, quotedSpans, wordSpans } from "./marks.js";

const key = (name) => name.trim().toLowerCase();

/** The text under `name`, whatever its case, and from every column of a name that is repeated. */
function cell(row, name) {
  const own = Object.keys(row).filter((column) =>
    [key(column), key(column).replace(/ \(\d+\)$/, "")].includes(key(name)),
  );
  return own
    .flatMap((column) => row[column] ?? [])
    .filter(Boolean)
    .join("\n");
}

function verdictOf(row, authors, positive) {
  const score = (what) =>
    h("span.muted", `${what} ${(authors ? Math.min(row.score, 0.99) : row.score).toFixed(2)}`);
  if (!authors) {
    return [
      h(`b.badge.${row.predicted === positive ? "accent" : "neutral"}`, row.predicted),
      score("score"),
    ];
  }
  if (row.verdict === "attributed") return [h("b.badge.good", row.predicted), score("probability")];
  const nearest = row.predicted && h("span.muted", "nearest: ", h("bdi", row.predicted));
  return [h("b.badge.warn", row.verdict), nearest];
}

function passage(name, text, spans, whole) {
  const body = h("span", { dir: "auto" });
  const showAll = () => fill(body, marked(text, spans));
  const short = !whole && excerpt(text, spans);
  if (!short) showAll();
  else fill(body, short);
  const more =
    short &&
    button("plain", "Show all", () => {
      showAll();
      more.remove();
      element.focus();
    });
  const element = h("p.passage", { tabindex: -1 }, name && h("small", name), body, " ", more);
  return element;
}

function verdict(row, { authors, fields, id, label, positive, whole }) {
  const known = label && cell(row, label).replaceAll("\n", ", ");
  const texts = fields.map((name) => [name, cell(row, name)]).filter(([, text]) => text);
  const spansIn = (text) => (authors ? quotedSpans : wordSpans)(text, row.because);
  const reason = row.because
    ? `Deciding words: ${row.because}`
    : "No selected word speaks for this verdict.";
  return h(
    "li",
    h(
      "div.verdict",
      !whole && h("span.rank", row.rank),
      id && !whole && h("bdi", cell(row, id)),
      verdictOf(row, authors, positive),
      known && h("span.muted", "labelled ", h("bdi", known)),
    ),
    texts.map(([name, text]) => passage(fields.length > 1 && name, text, spansIn(text), whole)),
    h("small", authors ? row.because : reason),
    authors && row.candidates && h("small", `Candidates: ${row.candidates}`),
    authors && row.windows && h("small", `Part by part: ${row.windows}`),
  );
}

/** `about` names the model's `fields`, the `id` and `label` columns and the `positive` class. */
export const verdicts = (rows, about) =>
  h(
    "ol.verdicts",
    rows.map((row) => verdict(row, about)),
  );
