// Making elements. Text goes in as text nodes only, so nothing from a file is ever markup.

export const $ = (selector) => document.querySelector(selector);
export const all = (selector) => [...document.querySelectorAll(selector)];

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false) element.setAttribute(name, value);
  }
  element.append(...children.filter(Boolean));
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS($("#icons").namespaceURI, tag), attributes, children);

export function closeButton(label, click) {
  const icon = svg("svg", { class: "icon" }, svg("use", { href: "#i-close" }));
  return html("button", { class: "bare", "aria-label": label, click }, icon);
}

// A picture in small, or a plain tile where there is none to show.
export function thumbnail(src) {
  const error = ({ target }) => target.remove();
  return html("span", { class: "thumbnail" }, src && html("img", { loading: "lazy", alt: "", src, error }));
}

const shown = new WeakMap();

// Fills a list anew only if its values have changed, which keeps the focus and the scrolling.
export function fill(list, values, make) {
  const key = JSON.stringify(values);
  if (shown.get(list) === key) return;
  shown.set(list, key);
  list.replaceChildren(...values.map(make));
}

// Leaves equal text alone, or a screen reader would say it again.
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export const count = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

// What this tab was looking at, to come back to after a reload. A browser may forbid keeping it.
export function remember(key, value) {
  try {
    sessionStorage.setItem(key, JSON.stringify(value));
  } catch {}
}

export function recall(key) {
  try {
    return JSON.parse(sessionStorage.getItem(key));
  } catch {
    return null;
  }
}
