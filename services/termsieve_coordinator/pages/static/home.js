// The first page: a place to drop a file, then the jobs, datasets and workers.

import { poll, post } from "./api.js";
import { deleteButton } from "./deleting.js";
import { fill, h } from "./dom.js";
import { dropZone } from "./drop.js";
import { count, moment, size } from "./format.js";
import { hasEnded, stateBadge, titleOf } from "./jobs.js";
import { listing } from "./listing.js";
import { workersCard } from "./workers.js";

function jobRow(job, removed) {
  const { label, positive, author } = job.settings;
  const target = positive ? `${label}: ${positive}` : (label ?? author);
  const about = [job.dataset_name, target, moment(job.created_at)].filter(Boolean).join(" · ");
  const state = h("span");
  const remove = deleteButton("plain", "jobs", job.id, `the job on ${job.dataset_name}`, removed);
  const link = h("a", { href: `#/jobs/${job.id}` }, titleOf(job));
  return {
    element: h("li", h("div", link, h("small", about)), state, remove),
    update(now) {
      fill(state, stateBadge(now));
      remove.disabled = !hasEnded(now);
    },
  };
}

function datasetRow({ id, name, profile, bytes, created_at, error }, removed) {
  const about = error ?? `${count(profile.rows, "row")} · ${size(bytes)} · ${moment(created_at)}`;
  const link = h("a", { href: `#/datasets/${id}` }, name || id);
  const remove = deleteButton("plain", "datasets", id, name || id, removed);
  return { element: h("li", h("div", link, h("small", about)), remove) };
}

export function homePage({ signal }) {
  const upload = dropZone({
    title: "Drop a file here",
    hint: "CSV, Excel, JSON, Parquet, ARFF, a mailbox, or a zip with a folder for each class",
    waiting: "Uploading and reading",
    async send(form) {
      const dataset = await post("/v1/datasets", form);
      if (!signal.aborted) location.hash = `/datasets/${dataset.id}`;
    },
  });
  const jobs = listing({
    title: "Jobs",
    path: "/v1/jobs",
    empty: "No jobs yet. Drop a file above, or open a dataset, to start one.",
    row: jobRow,
  });
  const datasets = listing({
    title: "Datasets",
    path: "/v1/datasets",
    empty: "Files that you upload stay here, ready for further jobs.",
    row: datasetRow,
  });
  poll(jobs.refresh, signal);
  datasets.refresh();
  return [
    h(
      "section.card",
      h("h1", { tabindex: -1 }, "Find the words that matter"),
      h(
        "p.muted",
        "Start from texts that already have a label or an author, such as a tracker's export. ",
        "You pick the columns next.",
      ),
      upload,
    ),
    h("div.split", jobs.element, h("div", datasets.element, workersCard(signal))),
  ];
}
