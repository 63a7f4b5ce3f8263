// The server's sentences, and the state of whatever the user is waiting for.

import { fill, h } from "./dom.js";
import { label } from "./format.js";

// A quoted value is the user's own, and stays as it is.
const PIECES = /((?<!\w)'[^']*'|`[^`]+`|(?<![\w-])--[a-z]+(?:-[a-z]+)*)/;

const isFlag = (piece, at) => at % 2 === 1 && piece.startsWith("--");

/** The settings that `text` names by their flags, or refuses by their names. */
export const settingsIn = (text) => [
  ...text
    .split(PIECES)
    .filter(isFlag)
    .map((flag) => flag.slice(2).replaceAll("-", "_")),
  ...[...text.matchAll(/\b([a-z_]+)=/g)].map((match) => match[1]),
];

/** `text`, with the command's flags under the names that they have in these forms. */
export const worded = (text) =>
  text.split(PIECES).map((piece, at) => {
    if (piece === "--settings") return ["the command's ", h("code", piece)]; // no form has it
    if (isFlag(piece, at)) return h("b", label(piece.slice(2)));
    return at % 2 && piece.startsWith("`") ? h("code", piece.slice(1, -1)) : piece;
  });

export const notice = (tone, text, ...more) => h(`p.notice.${tone}`, worded(text), " ", more);

/** A place that announces waits and failures. */
export function feedback() {
  const element = h("div.feedback", { "aria-live": "polite" });
  let busy = false;
  const fail = (error) => {
    const alert = h("p.notice.bad", { role: "alert" }, worded(error.message));
    if (alert.textContent !== element.textContent) fill(element, alert); // announce it once
  };
  return {
    element,
    fail,
    clear: () => fill(element),
    /** Run `work`, unless earlier work is still going. Resolves to its error, if it has one. */
    async during(waiting, work) {
      if (busy) return;
      busy = true;
      fill(element, h("p.busy", waiting));
      try {
        await work();
        fill(element);
      } catch (error) {
        fail(error);
        element.scrollIntoView({ block: "nearest" });
        return error;
      } finally {
        busy = false;
      }
    },
  };
}
