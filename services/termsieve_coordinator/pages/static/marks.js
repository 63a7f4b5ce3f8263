// Finds a verdict's reasons in its text, and marks them. A span is [start, end].

import { h } from "./dom.js";
import { count } from "./format.js";

const TOKEN = /[\p{L}\p{M}\p{Nd}\u00ad\u200c\u200d\u2060]+|\S/gu;
// The parts of NullPointer or SQLException; and of x509, where a run lets digits end a word.
const PART = /\p{Lu}+(?=\p{Lu}\p{Ll}{2})|\p{Lu}*[^\p{Lu}\p{Nd}]+|\p{Lu}+/gu;
const CAPITAL = /^\p{Lu}/u;
const MOST_DIGITS = 10;
const INVISIBLE = /[\u00ad\u200c\u200d\u2060]/g;
const EXCERPT = 280;
const CONTEXT = 60;
const EXCERPT_MARKS = 5;

const spelling = (word) => word.replace(INVISIBLE, "").normalize("NFC").toLowerCase();

/** Each name that the token `at` could have among a selection's reasons, with its span. */
function* namesOf(tokens, at) {
  const { 0: token, index } = tokens[at];
  const span = [index, index + token.length];
  yield [spelling(token), span];
  for (const part of token.matchAll(PART)) {
    if (part[0] !== token)
      yield [spelling(part[0]), [index + part.index, index + part.index + part[0].length]];
  }
  const digits = /\p{Nd}+/u.exec(token)?.[0].length;
  if (digits)
    yield [digits < MOST_DIGITS ? count(digits, "digit") : `${MOST_DIGITS}+ digits`, span];
  if (/^\p{Lu}\p{Ll}.{3}/u.test(token)) yield [`Xx…${spelling(token).slice(-2)}`, span];
  const before = tokens[at - 1];
  if (before && CAPITAL.test(token) && !/^[.!?]$/.test(before[0])) {
    const opensSentence = at === 1 || /^[.!?]$/.test(tokens[at - 2][0]);
    if (CAPITAL.test(before[0]) && !opensSentence) return; // only the start of a name counts
    yield ["Xxx", span];
    yield [`${spelling(before[0])} Xxx`, [before.index, span[1]]];
  }
}

/** The places of a selection's reasons: first one of each, strongest first, and then the rest. */
export function wordSpans(text, because) {
  const found = new Map(because.split(", ").map((reason) => [reason, []]));
  const tokens = [...text.matchAll(TOKEN)];
  for (const at of tokens.keys()) {
    for (const [name, span] of namesOf(tokens, at)) found.get(name)?.push(span);
  }
  const places = [...found.values()];
  return [...places.flatMap((own) => own.slice(0, 1)), ...places.flatMap((own) => own.slice(1))];
}

const literal = (quoted) =>
  quoted.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/[\s⏎]+/g, "\\s+");

/** An attribution's reasons quote the text, as in: letters “ing” in “going”. The first is marked. */
export function quotedSpans(text, because) {
  const quotes = because.matchAll(/(word )?“(.+?)”(?: in “(.+?)”)?(?=[,.] |$)/g);
  return [...quotes].flatMap(([, isWord, quoted, around]) => {
    const pattern = literal(around ?? quoted);
    const found = new RegExp(
      isWord ? `(?<![\\p{L}\\p{M}])${pattern}(?![\\p{L}\\p{M}])` : pattern,
      "u",
    ).exec(text);
    return found ? [[found.index, found.index + found[0].length]] : [];
  });
}

/** Widen to whole letters, since a Tamil vowel sign cannot be drawn apart from its consonant. */
function wholeLetters(text, spans) {
  const letters = new Intl.Segmenter().segment(text);
  return spans.map(([start, end]) => {
    const last = letters.containing(end - 1);
    return [letters.containing(start).index, last.index + last.segment.length];
  });
}

function merged(spans) {
  const apart = [];
  for (const [start, end] of spans.toSorted((a, b) => a[0] - b[0])) {
    if (apart.length && start <= apart.at(-1)[1]) apart.at(-1)[1] = Math.max(apart.at(-1)[1], end);
    else apart.push([start, end]);
  }
  return apart;
}

/** The text from `from` to `to`, with its spans marked. */
export function marked(text, spans, from = 0, to = text.length) {
  const pieces = h("span");
  for (const [start, end] of merged(
    wholeLetters(
      text,
      spans.filter(([a, b]) => a >= from && b <= to),
    ),
  )) {
    pieces.append(text.slice(from, start), h("mark", text.slice(start, end)));
    from = end;
  }
  pieces.append(text.slice(from, to));
  return pieces;
}

/** The surroundings of the first marks, or nothing if the text is short enough as it is. */
export function excerpt(text, spans) {
  if (text.length <= 1.5 * EXCERPT) return null;
  const around = spans.slice(0, EXCERPT_MARKS).map(([start, end]) => {
    const before = text
      .slice(Math.max(0, start - CONTEXT), start)
      .replace(start > CONTEXT ? /^\S*\s/ : /^/, "");
    return [
      start - before.length,
      end + text.slice(end, end + CONTEXT).replace(/\s\S*$/, "").length,
    ];
  });
  const parts = merged(wholeLetters(text, around.length ? around : [[0, EXCERPT]]));
  const shown = parts.map(([from, to]) => [from > 0 && " … ", marked(text, spans, from, to)]);
  return [shown, parts.at(-1)[1] < text.length && " …"];
}
