// A job that has not ended: its progress, its curves and the workers.

import { post } from "./api.js";
import { chart } from "./chart.js";
import { button, fill, h, stats } from "./dom.js";
import { follow } from "./events.js";
import { duration, number, sentence } from "./format.js";
import { doneOf } from "./jobs.js";
import { feedback, notice } from "./messages.js";
import { workersCard } from "./workers.js";

const IN_SEARCH =
  "The leading search, by generation. Fitness comes from the rows that choose the terms, so the " +
  "held-out score at the end will usually be lower.";

function stageOf(job) {
  if (job.state === "cancelling") return "Stopping";
  if (job.state === "queued") return "Queued";
  return job.waiting ? "Waiting" : sentence(job.stage ?? "starting");
}

const figures = (job) => [
  [doneOf(job), "done"],
  [job.seconds_left == null || job.waiting ? "–" : duration(job.seconds_left), "left, roughly"],
  job.best != null && [job.best.toFixed(3), "best fitness, in search"],
  job.evaluations > 0 && [number(job.evaluations), "selections tried"],
];

/** `changed(job)` hears of every new status. */
export function watching(job, signal, changed) {
  const stage = h("h2", { "aria-live": "polite" });
  const bar = h("progress", { "aria-label": "Progress" });
  const [obstacle, numbers, status] = [h("div", { "aria-live": "polite" }), h("div"), feedback()];
  const cancel = button("secondary", "Cancel the job", () =>
    status.during("Cancelling…", () => post(`/v1/jobs/${job.id}/cancel`)),
  );
  const charts = [
    chart("Fitness", { best_so_far: "best so far", mean: "mean" }, 0.001),
    chart("Terms", { terms_so_far: "in the best so far" }, 1),
  ];
  const curves = h(
    "section.card",
    { hidden: true },
    h("h2", "Search"),
    h("p.muted", IN_SEARCH),
    h(
      "div.halves",
      charts.map(({ element }) => element),
    ),
  );
  let said;

  function say(tone, text) {
    if (text !== said) fill(obstacle, text && notice(tone, text));
    said = text;
  }

  function show(now) {
    if (stage.textContent !== stageOf(now)) stage.textContent = stageOf(now);
    if (now.fraction) bar.value = now.fraction;
    cancel.disabled = now.state === "cancelling";
    say("warn", now.waiting);
    fill(numbers, stats(figures(now)));
  }

  show(job);
  follow(job.id, signal, {
    status: (now) => (show(now), changed(now)),
    points(points) {
      curves.hidden = false;
      for (const one of charts) one.show(points);
    },
    trouble: (error) => say("bad", error.message),
  });
  const kept = job.kind === "select" && " Cancelling keeps the best found so far.";
  return [
    h(
      "div.split",
      h(
        "section.card",
        stage,
        bar,
        obstacle,
        numbers,
        status.element,
        h("div.actions", cancel, h("small", "The job goes on if you close this page.", kept)),
      ),
      workersCard(signal),
    ),
    curves,
  ];
}
