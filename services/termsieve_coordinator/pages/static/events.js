// Follows a job's event stream through lost connections and restarts of the server.

import { get } from "./api.js";
import { hasEnded } from "./jobs.js";

const RETRY_MILLISECONDS = 2000;

/** Calls `on.status(job)`, `on.points(all so far)` and `on.trouble(error)` until the job ends. */
export function follow(id, signal, on) {
  let stream, retry, ended;

  function close() {
    stream?.close();
    clearTimeout(retry);
  }

  function status(job) {
    if (ended || signal.aborted) return;
    if ((ended = hasEnded(job))) close();
    on.status(job);
  }

  function open() {
    close();
    // A browser has six connections to a host, so tabs in the background give theirs up.
    if (ended || signal.aborted || document.hidden) return;
    const points = [];
    stream = new EventSource(`/v1/jobs/${id}/events`);
    stream.addEventListener("status", (event) => status(JSON.parse(event.data)));
    stream.addEventListener("points", (event) => {
      points.push(...JSON.parse(event.data));
      on.points(points);
    });
    stream.addEventListener("error", () => {
      close();
      retry = setTimeout(recover, RETRY_MILLISECONDS);
    });
  }

  /** A stream cannot say why it failed. A plain request can. */
  async function recover() {
    try {
      status(await get(`/v1/jobs/${id}`));
      open();
    } catch (error) {
      on.trouble(error);
      if (error.status !== 404 && !signal.aborted) retry = setTimeout(recover, RETRY_MILLISECONDS);
    }
  }

  document.addEventListener("visibilitychange", open, { signal });
  signal.addEventListener("abort", close);
  open();
}
