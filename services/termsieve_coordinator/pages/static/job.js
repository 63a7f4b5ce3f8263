// A job's page, which turns from its progress into its results when it ends.

import { find, get } from "./api.js";
import { deleteButton } from "./deleting.js";
import { fill, h, heading } from "./dom.js";
import { duration, moment } from "./format.js";
import { hasEnded, stateBadge, titleOf } from "./jobs.js";
import { notice } from "./messages.js";
import { results } from "./results.js";
import { watching } from "./watching.js";

function nextStep(job, again) {
  if (!again) return "Its dataset has been deleted. Upload the file again to start another job.";
  if (job.state === "cancelled") return "Run it again when you are ready.";
  if (job.bad_input) return "Change the columns or settings that this names, and run it again.";
  return "If this names no remedy, run the job again. The server's log has the details.";
}

const withoutResults = (job, again) =>
  h(
    "section.card",
    h("h2", job.state === "failed" ? "The job failed" : "The job was cancelled"),
    job.error ? notice("bad", job.error) : h("p", "It stopped before it had anything to keep."),
    h("p", nextStep(job, again)),
    again && h("a.button.primary", { href: again }, "Check the settings"),
  );

export async function jobPage({ id, signal }) {
  const first = await get(`/v1/jobs/${id}`);
  const [state, took, actions, body] = [h("span"), h("span"), h("div.actions"), h("div")];
  const active = new AbortController();
  signal.addEventListener("abort", () => active.abort());

  async function showEnded(job) {
    active.abort();
    const dataset = job.dataset && (await find(`/v1/datasets/${job.dataset}`));
    const again = dataset && `#/datasets/${dataset.id}?like=${id}`;
    if (job.started_at && job.finished_at) {
      took.append(
        ` · took ${duration((new Date(job.finished_at) - new Date(job.started_at)) / 1000)}`,
      );
    }
    fill(
      body,
      job.artifacts.length ? await results(job, dataset, again) : withoutResults(job, again),
    );
    fill(
      actions,
      again && h("a.button", { href: again }, "Change and run again"),
      deleteButton("secondary", "jobs", id, "this job", () => (location.hash = "/")),
    );
  }

  async function changed(job) {
    fill(state, stateBadge(job));
    if (!hasEnded(job)) return;
    await showEnded(job).catch((error) =>
      fill(body, notice("bad", `${error.message} Reload to try again.`)),
    );
    if (document.activeElement === document.body)
      top.querySelector("h1").focus({ preventScroll: true });
  }

  const about = [state, " ", h("bdi", first.dataset_name), ` · ${moment(first.created_at)}`, took];
  const top = heading(titleOf(first), about, actions);
  if (!hasEnded(first) && !signal.aborted) fill(body, watching(first, active.signal, changed));
  await changed(first);
  return [top, body];
}
