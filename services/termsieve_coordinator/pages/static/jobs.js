// What every page says about a job.

import { h } from "./dom.js";
import { percent, sentence } from "./format.js";

export const KINDS = {
  select: {
    title: "Select terms",
    about: "Find the words that predict a label, and rank new texts with them.",
  },
  compare: {
    title: "Compare methods",
    about:
      "Run several search strategies on the same splits. It takes longer, and leaves no model.",
  },
  authors: {
    title: "Attribute authors",
    about: "Learn how known authors write, and tell who wrote a questioned text.",
  },
};

const TONES = { running: "accent", cancelling: "warn", succeeded: "good", failed: "bad" };

export const titleOf = (job) => KINDS[job.kind]?.title ?? "Job";

export const hasEnded = (job) => ["succeeded", "failed", "cancelled"].includes(job.state);

/** Never 100%, since writing the results is not among the counted steps. */
export const doneOf = (job) => percent(Math.min(job.fraction, 0.99));

export function stateBadge(job) {
  const running = job.state === "running";
  if (running && job.waiting) return h("span.badge.warn", "Waiting");
  const done = running && ` ${doneOf(job)}`;
  return h(`span.badge.${TONES[job.state] ?? "neutral"}`, sentence(job.state), done);
}
