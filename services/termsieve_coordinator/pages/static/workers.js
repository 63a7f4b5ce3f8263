// The workers that are alive, and what each is doing.

import { get, poll } from "./api.js";
import { fill, h } from "./dom.js";
import { count } from "./format.js";
import { notice } from "./messages.js";

const NONE = "No worker is running, so jobs will wait. Start one with `termsieve worker`.";

function activity(worker, engine) {
  if (worker.engine !== engine) return h("span.badge.warn", "Another version");
  return worker.job ? h("span.badge.accent", "Working") : h("span.badge", "Idle");
}

export function workersCard(signal) {
  const body = h("div");
  poll(async () => {
    const workers = await get("/v1/workers").catch(() => null);
    if (!workers) return fill(body, h("p.muted", "Not known until the server answers."));
    const rows = workers.items.map((worker) =>
      h(
        "li",
        h("div", worker.host, h("small", `process ${worker.pid} · ${count(worker.tasks, "task")}`)),
        activity(worker, workers.engine),
      ),
    );
    fill(body, rows.length ? h("ul.rows", rows) : notice("warn", NONE));
  }, signal);
  return h("section.card", { "aria-label": "Workers" }, h("h2", "Workers"), body);
}
