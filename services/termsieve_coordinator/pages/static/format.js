// Values as people read them.

export const number = (value) => value.toLocaleString("en");

export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** The name of a setting or a flag as a label. */
export const label = (name) => sentence(name.replace(/[-_]/g, " "));

export const moment = (iso) =>
  new Date(iso)
    .toLocaleString("en", { dateStyle: "medium", timeStyle: "short" })
    .replaceAll(" ", "\u00a0");

export function duration(seconds) {
  if (seconds < 90) return `${Math.max(1, Math.round(seconds))} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export function size(bytes) {
  if (bytes < 1e6) return `${Math.ceil(bytes / 1e3)} kB`;
  return bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}
