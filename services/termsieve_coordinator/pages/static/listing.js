// A paged list of jobs or datasets.

import { get } from "./api.js";
import { button, fill, h } from "./dom.js";
import { feedback } from "./messages.js";

const PAGE = 10;

/**
 * `row(item, removed)` gives an `element` and, if the item can change, `update(item)`.
 * Rows are kept between refreshes, so that the focus and a half-made click are too.
 */
export function listing({ title, path, empty, row }) {
  const name = h("h2", { tabindex: -1 }, title);
  const list = h("ul.rows");
  const nothing = h("p.muted", { hidden: true }, empty);
  const range = h("span.muted");
  const newer = button("plain", "Newer", () => turn(-PAGE));
  const older = button("plain", "Older", () => turn(PAGE));
  const pager = h("div.pager", { hidden: true }, newer, range, older);
  const status = feedback();
  let rows = new Map();
  let offset = 0;

  function turn(step) {
    offset = Math.max(0, offset + step);
    name.focus();
    return refresh();
  }

  function show({ items, total }) {
    const before = rows;
    rows = new Map(items.map((item) => [item.id, before.get(item.id) ?? row(item, () => turn(0))]));
    for (const item of items) rows.get(item.id).update?.(item);
    if ([...rows.keys()].join() !== [...before.keys()].join()) {
      const focused = document.activeElement;
      fill(
        list,
        [...rows.values()].map(({ element }) => element),
      );
      if (list.contains(focused)) focused.focus({ preventScroll: true });
    }
    nothing.hidden = total > 0;
    pager.hidden = total <= PAGE;
    newer.disabled = offset === 0;
    older.disabled = offset + PAGE >= total;
    range.textContent = `${offset + 1} to ${offset + items.length} of ${total}`;
  }

  async function refresh() {
    const asked = offset;
    try {
      const page = await get(`${path}?limit=${PAGE}&offset=${asked}`);
      if (asked !== offset) return;
      if (offset && !page.items.length) return turn(-PAGE);
      status.clear();
      show(page);
    } catch (error) {
      status.fail(error);
    }
  }

  const element = h(
    "section.card",
    { "aria-label": title },
    name,
    status.element,
    nothing,
    list,
    pager,
  );
  return { element, refresh };
}
