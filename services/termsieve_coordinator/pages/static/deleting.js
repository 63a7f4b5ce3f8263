// Deleting, which cannot be undone, and so is confirmed first.

import { request } from "./api.js";
import { button, h } from "./dom.js";
import { feedback } from "./messages.js";

const LOST = {
  jobs: "Its report, model and other files are removed for good.",
  datasets: "The uploaded file is removed for good. Jobs that have ended keep their results.",
};

/** `resource` is jobs or datasets. `done` is called once the item is gone. */
export function deleteButton(style, resource, id, name, done) {
  function ask() {
    const status = feedback();
    const remove = () =>
      status.during("Deleting…", async () => {
        await request("DELETE", `/v1/${resource}/${id}`);
        dialog.close();
        done();
      });
    const dialog = h(
      "dialog.card",
      { "aria-label": `Delete ${name}?`, onclose: () => dialog.remove() },
      h("h2", `Delete ${name}?`),
      h("p", LOST[resource]),
      status.element,
      h(
        "div.actions",
        button("secondary", "Keep it", () => dialog.close()),
        button("danger", "Delete", remove),
      ),
    );
    document.body.append(dialog);
    dialog.showModal();
  }
  return button(style, "Delete", ask, { "aria-label": `Delete ${name}` });
}
