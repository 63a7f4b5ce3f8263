// Trades the token for a session cookie. The page keeps no copy of either.

import { request } from "./api.js";
import { field, h } from "./dom.js";
import { feedback, worded } from "./messages.js";

const WRONG = "That is not this service's token. Copy the whole line from the token file.";
const WHERE =
  "`termsieve serve` prints where the token is when it starts: in the file `token` in its data " +
  "directory, unless `TERMSIEVE_TOKEN` sets it.";

export function signInPage() {
  const token = h("input", {
    type: "password",
    required: true,
    autocomplete: "current-password",
  });
  const status = feedback();

  async function signIn() {
    if (/[^ -~]/.test(token.value.trim())) throw new Error(WRONG); // no header could carry it
    const headers = { Authorization: `Bearer ${token.value.trim()}` };
    await request("POST", "/v1/session", { headers }).catch((error) => {
      throw error.status === 401 ? new Error(WRONG) : error;
    });
    location.reload();
  }

  async function onsubmit(event) {
    event.preventDefault();
    if (await status.during("Signing in…", signIn)) token.select();
  }

  return h(
    "form.card.sign-in",
    { onsubmit },
    h("h1", "Sign in"),
    h("p.muted", "Find the words that matter in labelled texts, or tell who wrote one."),
    h("input", { hidden: true, autocomplete: "username", value: "termsieve" }), // for password managers
    field("Token", token, worded(WHERE)),
    status.element,
    h("button.primary", "Sign in"),
  );
}
