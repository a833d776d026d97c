// Building the page. Text always goes in as text, never as markup.

import { icon } from "./art/cards.js";

/** `el("p.note", { onclick }, "words", child)`. Children that are null or false are left out. */
export function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  fill(element, ...children);
  return element;
}

const present = (children) => children.flat().filter((child) => child != null && child !== false);

/** Make a change, after which the focus is on whatever has the `data-key` that had it before. */
function keepingFocus(element, change) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  change();
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

export function fill(element, ...children) {
  keepingFocus(element, () => element.replaceChildren(...present(children)));
}

/** Like `fill`, but an element that looks the same stays, so that a press on it is not lost. */
export function update(element, ...children) {
  const old = [...element.children];
  const wanted = present(children);
  keepingFocus(element, () => {
    for (const extra of old.slice(wanted.length)) extra.remove();
    wanted.forEach((child, n) => {
      if (!old[n]) element.append(child);
      else if (!old[n].isEqualNode(child)) old[n].replaceWith(child);
    });
  });
}

/** A click handler for which a double click is one click. */
export const once = (handler) => (event) => event.detail > 1 || handler(event);

export function button(label, onclick, { picture, kind = "plain", ...attributes } = {}) {
  const all = { type: "button", "data-key": label, onclick, ...attributes };
  return el(`button.button.${kind}`, all, picture && icon(picture), el("span", {}, label));
}

export const counted = (count, thing) => `${count} ${thing}${count === 1 ? "" : "s"}`;
export const sleep = (seconds) => new Promise((wake) => setTimeout(wake, seconds * 1000));

/** A modal dialog. Resolves to the label of the button that closed it, or "" for Escape. */
export function ask(title, content, labels) {
  const buttons = labels.map((label, n) =>
    button(label, () => dialog.close(label), { kind: n ? "plain" : "gold" }),
  );
  const dialog = el(
    "dialog.paper",
    { "aria-label": title },
    el("h2", {}, title),
    content,
    el("div.row", {}, buttons),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((answer) => {
    dialog.onclose = () => {
      dialog.remove();
      answer(dialog.returnValue);
    };
  });
}

export const tell = (title, text) => ask(title, el("p", {}, text), ["OK"]);

export function download(name, blob) {
  const link = el("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
