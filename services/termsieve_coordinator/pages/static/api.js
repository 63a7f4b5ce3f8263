// Requests to the coordinator. A failure throws an Error whose message is fit to show.

const UNREACHABLE = "The server does not answer. Check that `termsieve serve` is still running.";

/** `body` is a FormData, or a value to send as JSON. */
export async function request(method, path, { body, headers = {} } = {}) {
  if (body && !(body instanceof FormData)) {
    body = JSON.stringify(body);
    headers = { ...headers, "Content-Type": "application/json" };
  }
  const response = await fetch(path, { method, body, headers }).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (response.ok) return response;
  const { status } = response;
  // The session has ended. The same address now asks for the token, and then leads back here.
  if (status === 401 && !headers.Authorization) location.reload();
  const problem = await response.json().catch(() => ({}));
  throw Object.assign(new Error(problem.detail ?? `The server answered ${status}.`), { status });
}

export const get = async (path) => (await request("GET", path)).json();

export const post = async (path, body) => (await request("POST", path, { body })).json();

/** `get`, with null for what has been deleted. */
export const find = (path) =>
  get(path).catch((error) => (error.status === 404 ? null : Promise.reject(error)));

export const artifact = (job, name) => `/v1/jobs/${job.id}/artifacts/${encodeURIComponent(name)}`;

/** Call `refresh` now and every two seconds that the tab is visible, until `signal` aborts. */
export async function poll(refresh, signal) {
  while (!signal.aborted) {
    if (!document.hidden) await refresh();
    await new Promise((resolve) => setTimeout(resolve, 2000));
  }
}
