// Finds a verdict's reasons in its text, and marks them. A span is [start, end].

import { h } from "./dom.js";

const WORD = /[\p{L}\p{M}\p{Nd}\u00ad\u200c\u200d\u2060]+/gu;
const LETTERS = /[^\p{Nd}]+/gu;
const INVISIBLE = /[\u00ad\u200c\u200d\u2060]/g;
const EXCERPT = 280;
const CONTEXT = 60;
const EXCERPT_MARKS = 4;

const spelling = (word) => word.replace(INVISIBLE, "").normalize("NFC").toLowerCase();

/** A selection's reasons are whole words in lower case, or shapes such as "in Xxx". */
export function wordSpans(text, because) {
  const reasons = new Set(because.split(", "));
  const words = [...text.matchAll(WORD)];
  return words.flatMap(({ 0: word, index }, at) => {
    const next = words[at + 1];
    const leads = next && /^\p{Lu}\p{Ll}/u.test(next[0]) && !text.slice(index + word.length, next.index).trim();
    if (leads && reasons.has(`${spelling(word)} Xxx`)) return [[index, next.index + next[0].length]];
    if (reasons.has(spelling(word))) return [[index, index + word.length]];
    // A run may have been told that digits end a word.
    return [...word.matchAll(LETTERS)]
      .filter(([part]) => reasons.has(spelling(part)))
      .map((part) => [index + part.index, index + part.index + part[0].length]);
  });
}

/** An attribution's reasons quote stretches of the text. The first of each is marked. */
export function quotedSpans(text, because) {
  return [...because.matchAll(/(word )?“(.+?)”(?=[,.] |$)/g)].flatMap(([, isWord, quoted]) => {
    const literal = quoted.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/[\s⏎]+/g, "\\s+");
    const pattern = isWord ? `(?<![\\p{L}\\p{M}])${literal}(?![\\p{L}\\p{M}])` : literal;
    const found = new RegExp(pattern, "u").exec(text);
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
  for (const [start, end] of merged(wholeLetters(text, spans.filter(([a, b]) => a >= from && b <= to)))) {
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
    const before = text.slice(Math.max(0, start - CONTEXT), start).replace(start > CONTEXT ? /^\S*\s/ : /^/, "");
    return [start - before.length, end + text.slice(end, end + CONTEXT).replace(/\s\S*$/, "").length];
  });
  const parts = merged(wholeLetters(text, around.length ? around : [[0, EXCERPT]]));
  const shown = parts.map(([from, to]) => [from > 0 && " … ", marked(text, spans, from, to)]);
  return [shown, parts.at(-1)[1] < text.length && " …"];
}
