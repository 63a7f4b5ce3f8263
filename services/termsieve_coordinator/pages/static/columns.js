// Which columns a job reads. Each picker gives its `element`, the `names` of the settings that it
// covers, and `read()` for their values.

import { field, fill, h, option } from "./dom.js";
import { count, number } from "./format.js";

const SHOWN_CLASSES = 6;

const used = (profile) => profile.columns.filter((column) => column.kind !== "empty");

/** A name as the profile spells it. Jobs from the command may differ in case. */
const columnOf = (profile, name) =>
  profile.columns.find((column) => column.name.trim().toLowerCase() === name?.trim().toLowerCase());

/** A choice of one column, with those of the `likely` kind first. Without `none` it is required. */
function columnSelect(profile, name, given, likely, none) {
  const group = (label, columns) =>
    columns.length > 0 &&
    h(
      "optgroup",
      { label },
      columns.map((column) => option(column.name)),
    );
  const select = h(
    "select",
    { name, required: !none },
    option("", none ?? "Choose a column"),
    group(
      "Likely",
      used(profile).filter((column) => column.kind === likely),
    ),
    group(
      "Other columns",
      used(profile).filter((column) => column.kind !== likely),
    ),
  );
  select.value = columnOf(profile, given[name])?.name ?? "";
  return select;
}

function textBoxes(profile, given) {
  const chosen = [given.text ?? []].flat().map((name) => columnOf(profile, name));
  const box = (column) =>
    h(
      "label.column",
      h("input", {
        type: "checkbox",
        name: "text",
        value: column.name,
        checked: chosen.includes(column),
      }),
      h("b", column.name),
      h("small", column.example),
    );
  const likely = used(profile).filter(
    (column) => column.kind === "text" && !chosen.includes(column),
  );
  const first = [...chosen.filter(Boolean), ...likely.slice(0, 4)];
  const rest = used(profile).filter((column) => !first.includes(column));
  return h(
    "fieldset",
    h("legend", "Text"),
    h(
      "small",
      "Tick only what a new text has before anyone labels it. Later comments can give the answer away.",
    ),
    first.map(box),
    rest.length > 0 &&
      h(
        "details",
        { open: !first.length },
        h("summary", count(rest.length, "other column")),
        h("div.many", rest.map(box)),
      ),
  );
}

function classCounts(column, rows) {
  if (!column) return [];
  const bars = column.values
    .slice(0, SHOWN_CLASSES)
    .map((value) =>
      h(
        "li",
        h("bdi", value.value),
        h("meter", { value: value.rows, max: rows, "aria-hidden": "true" }),
        h("span.number", number(value.rows)),
      ),
    );
  const blank = column.empty > 0 && ` Empty in ${count(column.empty, "row")}.`;
  return [h("ul.bars", bars), h("small", `${count(column.distinct, "different value")}.`, blank)];
}

/** The choice of the class to find, which depends on the label column. */
function positiveField(column, given) {
  const values = column?.values.map(({ value }) => value) ?? [];
  const help = "The label to find. Texts are ranked by how likely they are to have it.";
  const required = column?.several;
  if (column && values.length < column.distinct) {
    const input = h("input", { name: "positive", list: "labels", required, value: given });
    const known = h(
      "datalist",
      { id: "labels" },
      values.map((value) => option(value)),
    );
    return [field("Positive", input, help), known];
  }
  // Of two classes the server takes the rarer, which is the last.
  const plain = values.length === 2 ? `${values[1]} (the rarer)` : "None: tell all classes apart";
  const select = h(
    "select",
    { name: "positive", required },
    option("", required || values.length < 2 ? "Choose the label to find" : plain),
    [...new Set([...values, given ?? []].flat())].map((value) => option(value)),
  );
  select.value = given ?? (values.length === 1 ? values[0] : "");
  return field("Positive", select, help);
}

function picker(names, several, ...children) {
  const element = h("div", children);
  function read() {
    const controls = [...element.querySelectorAll("[name]:not([type=checkbox])")];
    const values = Object.fromEntries(
      controls.map(({ name, value }) => [name, value || undefined]),
    );
    if (several)
      values.text = [...element.querySelectorAll("input:checked")].map((box) => box.value);
    return values;
  }
  return { element, names, read };
}

/** Show what the column in `select` holds, now and whenever it changes. */
function classesOf(profile, select) {
  const element = h("div.classes");
  const show = () => fill(element, classCounts(columnOf(profile, select.value), profile.rows));
  select.addEventListener("change", show);
  show();
  return element;
}

export function labelledColumns(profile, given) {
  const label = columnSelect(profile, "label", given, "category");
  const positive = h("div", positiveField(columnOf(profile, label.value), given.positive));
  label.addEventListener("change", () =>
    fill(positive, positiveField(columnOf(profile, label.value))),
  );
  const time = columnSelect(profile, "time", given, "date", "None: test on random rows");
  const group = columnSelect(profile, "group", given, "category", "None");
  return picker(
    ["text", "label", "positive", "time", "group"],
    true,
    h(
      "div.halves",
      textBoxes(profile, given),
      h("div", field("Label", label), classesOf(profile, label), positive),
    ),
    h(
      "div.halves.ruled",
      field(
        "Time",
        time,
        "Optional. Train on the past and score on what came after, as in real use.",
      ),
      field(
        "Group",
        group,
        "Optional. Rows that share a value are never split between training and test.",
      ),
    ),
  );
}

export function authorColumns(profile, given) {
  const longest = [given.text ?? []]
    .flat()
    .map((name) => columnOf(profile, name))
    .filter(Boolean)
    .sort((a, b) => b.words - a.words)[0];
  const text = columnSelect(profile, "text", { text: longest?.name }, "text");
  const author = columnSelect(profile, "author", given, "category");
  const group = columnSelect(profile, "group", given, "category", "A likely one, if there is any");
  return picker(
    ["text", "author", "group"],
    false,
    h(
      "div.halves",
      h(
        "div",
        field("Text", text, "Quoted replies and signatures are cut from it."),
        field("Group", group, "A thread or work is never split between training and test."),
      ),
      h(
        "div",
        field("Author", author, "A row with no author is a questioned text."),
        classesOf(profile, author),
      ),
    ),
  );
}
