// Takes a file by drag or dialog, and offers another way to read it when it is refused.

import { field, h, option } from "./dom.js";
import { feedback, settingsIn } from "./messages.js";

const ENCODINGS = ["cp1252", "latin-1", "mac-roman", "utf-16-le", "shift-jis"];

/** `send(form, file)` gets the FormData that the API takes. `more` are further file options. */
export function dropZone({ title, hint, waiting, header = true, more = [], send }) {
  const status = feedback();
  const picker = h("input.unseen", { type: "file", onchange: () => take(picker.files[0]) });
  const named = {
    encoding: h("input", { list: "encodings", placeholder: "utf-8", maxlength: 50 }),
    sheet: h("input", { placeholder: "the only one" }),
  };
  const noHeader = h("input", { type: "checkbox", checked: !header });
  const again = h("button.primary", { hidden: true }, "Read it again");
  const options = h(
    "details.options",
    h("summary", "File options"),
    h(
      "form",
      { onsubmit: (event) => (event.preventDefault(), file && read()) },
      h(
        "div.fields",
        field("Encoding", named.encoding, "Excel on Windows often writes cp1252."),
        field("Sheet", named.sheet, "Its name, if a workbook has several."),
        more,
      ),
      h(
        "datalist",
        { id: "encodings" },
        ENCODINGS.map((name) => option(name)),
      ),
      h("p", h("label.check", noHeader, "No header: the first row is data")),
      again,
    ),
  );
  let file, used;
  options.addEventListener("input", () => (used = false));

  async function read() {
    used = true;
    const form = new FormData();
    form.set("file", file);
    form.set("header", !noHeader.checked);
    for (const [name, input] of Object.entries(named)) {
      if (input.value.trim()) form.set(name, input.value.trim());
    }
    const error = await status.during(`${waiting} ${file.name}…`, () => send(form, file));
    const asked = settingsIn(error?.message ?? "").find((name) => Object.hasOwn(named, name));
    again.hidden = false;
    if (asked || (error?.status === 422 && more.length)) options.open = true;
    named[asked]?.focus();
  }

  function take(chosen) {
    if (!chosen) return;
    // What was typed for one file would garble the next, even one of the same name.
    if (used) options.querySelector("form").reset();
    file = chosen;
    picker.value = ""; // or choosing the same file, once mended, would go unnoticed
    read();
  }

  function ondrop(event) {
    zone.classList.remove("over");
    const { files, items } = event.dataTransfer;
    if (files.length > 1 || items[0]?.webkitGetAsEntry()?.isDirectory) {
      status.fail(new Error("Drop one file. For a folder or several files, make a zip of them."));
    } else take(files[0]);
  }

  const zone = h(
    "label.drop",
    {
      ondrop,
      ondragover: () => zone.classList.add("over"),
      ondragleave: () => zone.classList.remove("over"),
    },
    picker,
    h("b", title, " or ", h("u", "choose one")),
    h("small", hint),
  );
  return h("div", zone, status.element, options);
}
