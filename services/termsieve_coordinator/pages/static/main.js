// Shows the page that the address names.

import { request } from "./api.js";
import { fill, h, heading } from "./dom.js";
import { homePage } from "./home.js";
import { jobPage } from "./job.js";
import { notice } from "./messages.js";
import { setupPage } from "./setup.js";
import { signInPage } from "./signin.js";

const PAGES = [
  [/^\/?$/, homePage],
  [/^\/datasets\/([0-9a-f]{16})$/, setupPage],
  [/^\/jobs\/([0-9a-f]{16})$/, jobPage],
];

const main = document.querySelector("main");
const signOut = document.querySelector("#sign-out");
let leaving = new AbortController();

const failurePage = (message) => [
  heading("This page cannot be shown"),
  h("div.card", notice("bad", message), h("a.button", { href: "#/" }, "Go to jobs and datasets")),
];

/** A page is a function that resolves to its elements. `signal` aborts when the user leaves it. */
async function build(signal) {
  if (!signOut) return signInPage();
  const [path, query] = location.hash.slice(1).split("?");
  for (const [pattern, page] of PAGES) {
    const match = pattern.exec(path);
    if (match) return page({ id: match[1], query: new URLSearchParams(query), signal });
  }
  return failurePage("There is no page at this address.");
}

async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  fill(main, h("p.busy.late", "Loading…"));
  const elements = await build(signal).catch((error) => failurePage(error.message));
  if (signal.aborted) return;
  fill(main, elements);
  const title = main.querySelector("h1");
  document.title = `${title.textContent} · termsieve`;
  (main.querySelector("[type=password]") ?? title).focus({ preventScroll: true });
  scrollTo(0, 0);
}

signOut?.addEventListener("click", () =>
  request("DELETE", "/v1/session").then(
    () => location.replace("/"),
    (error) => main.prepend(notice("bad", `You are still signed in. ${error.message}`)),
  ),
);
// A file dropped beside its target would otherwise replace the page.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => {
    if (event.dataTransfer.types.includes("Files")) event.preventDefault();
  });
}
addEventListener("hashchange", show);
show();
