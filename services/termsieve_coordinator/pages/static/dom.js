// Building elements. A string always becomes a text node or an attribute's value, never markup.

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  return fill(element, children);
}

/** An element: h("a.button", { href, onclick }, ...children). Empty children are skipped. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  const element = build(document.createElement(tag), attributes, rest);
  element.classList.add(...classes);
  return element;
}

export function svg(tag, attributes, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Replace the children of `element`. */
export function fill(element, ...children) {
  element.replaceChildren(...present(children));
  return element;
}

let ids = 0;

/** A control with its label, and help that screen readers attach to it. */
export function field(label, control, help) {
  control.id = `control-${++ids}`;
  if (help) control.setAttribute("aria-describedby", `help-${ids}`);
  return h(
    "div.field",
    h("label", { for: control.id }, label),
    control,
    help && h("small", { id: `help-${ids}` }, help),
  );
}

export const option = (value, text = value) => h("option", { value }, text);

export const button = (style, text, onclick, attributes = {}) =>
  h(`button.${style}`, { type: "button", onclick, ...attributes }, text);

/** Headline numbers, from pairs of a value and what it is. */
export const stats = (pairs) =>
  h(
    "div.stats",
    pairs.filter(Boolean).map(([value, what]) => h("div", h("b", value), what)),
  );

export const heading = (title, about, ...actions) =>
  h(
    "div.heading",
    h("div", h("h1", { tabindex: -1 }, title), h("p.muted", about)),
    h("div.actions", actions),
  );
