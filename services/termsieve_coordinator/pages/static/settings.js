// A job's settings as controls. A control is empty until the user fills it, and only what is
// filled is sent, since a strategy or a preset brings defaults of its own.

import { post } from "./api.js";
import { field, h, option } from "./dom.js";
import { label } from "./format.js";

/** Shown without unfolding. */
const FIRST = {
  select: ["max_terms"],
  compare: ["preset", "repeats", "arm"],
  authors: ["questioned"],
};
/** Settled by the upload: the columns were picked from the file as it was read then. */
const SETTLED = ["encoding", "header", "sheet"];

const isList = (setting) => ["array", "object"].includes(setting.type);
const isNumber = (setting) => ["integer", "number"].includes(setting.type);

function textOf(value) {
  if (Array.isArray(value)) return value.map((item) => item?.name ?? textOf(item)).join("\n");
  if (value?.constructor === Object)
    return Object.entries(value)
      .map((pair) => pair.join("="))
      .join("\n");
  return typeof value === "boolean" ? (value ? "yes" : "no") : String(value ?? "");
}

function valueOf(setting, text) {
  if (isList(setting))
    return text
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
  if (setting.type === "boolean") return text === "yes";
  return isNumber(setting) ? Number(text) : text;
}

function controlFor(setting) {
  const { name, type } = setting;
  const choices = type === "boolean" ? ["yes", "no"] : setting.choices;
  if (choices)
    return h(
      "select",
      { name },
      option("", "Default"),
      choices.map((choice) => option(choice)),
    );
  if (isList(setting)) return h("textarea", { name, rows: 2, spellcheck: "false" });
  if (isNumber(setting))
    return h("input", { name, type: "number", step: type === "integer" ? 1 : "any" });
  return h("input", { name });
}

function entry(setting, given) {
  const control = controlFor(setting);
  const start = (control.value = textOf(given));
  const help = setting.description.replace(/ Repeat it( for several)?\./, "");
  const lines = isList(setting) && !/a line|^Lines/.test(help) ? " One a line." : "";
  return {
    setting,
    control,
    element: field(label(setting.name), control, help + lines),
    read() {
      if (!control.value.trim()) return [];
      // Text cannot hold all that the API takes, so an earlier job's value goes back as it came.
      return [[setting.name, control.value === start ? given : valueOf(setting, control.value)]];
    },
    showDefault(values) {
      const varies = values.length > 1 && setting.name !== "arm";
      const shown = varies ? "varies by method" : textOf(values.flat()).replaceAll("\n", ", ");
      if (control.options) control.options[0].text = `Default: ${shown || "none"}`;
      else control.placeholder = shown;
    },
  };
}

/** The controls for `settings`, but for those in `covered`, starting from the values `given`. */
export function settingsForm(kind, settings, covered, given) {
  const entries = settings
    .filter(({ name }) => !covered.includes(name) && !SETTLED.includes(name))
    .map((setting) => entry(setting, given[setting.name]));
  const first = FIRST[kind].flatMap((name) =>
    entries.filter(({ setting }) => setting.name === name),
  );
  const rest = entries.filter((one) => !first.includes(one));
  const grid = (some) =>
    h(
      "div.fields",
      some.map(({ element }) => element),
    );
  const groups = [...new Set(rest.map(({ setting }) => setting.group))].map((group) => {
    const own = rest.filter(({ setting }) => setting.group === group);
    const open = own.some(({ control }) => control.value);
    return h("details.group", { open }, h("summary", group), grid(own));
  });
  const read = () => Object.fromEntries(entries.flatMap((one) => one.read()));

  let latest;
  async function showDefaults() {
    const asked = (latest = post(`/forms/${kind}/defaults`, read()).catch(() => ({})));
    const defaults = await asked;
    if (asked !== latest) return;
    for (const { setting, control, showDefault } of entries) {
      if (defaults[setting.name] && !control.value) showDefault(defaults[setting.name]);
    }
  }
  showDefaults();

  const more = h(
    "details",
    { open: groups.some((group) => group.open) },
    h("summary", "More settings"),
    groups,
  );
  return { element: h("div", { onchange: showDefaults }, grid(first), more), read };
}
