// Building the page. Text always goes in as text, never as markup.

import { icon } from "./art/cards.js";

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Child | Child[]} Content */

/**
 * `el("p.note", { onclick }, "words", child)`. Children that are null or false are left out.
 * @type {(selector: string, attributes?: Record<string, any>, ...all: Content[]) => HTMLElement}
 */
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
  const key =
    element.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
  change();
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

/** @param {Element} element @param {...Content} children */
export function fill(element, ...children) {
  keepingFocus(element, () => element.replaceChildren(...present(children)));
}

/**
 * Like `fill`, but an element that looks the same stays, so that a press on it is not lost.
 * @param {Element} element @param {...Content} children
 */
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

/** @param {Element} element @param {Record<string, boolean>} classes */
export function setClasses(element, classes) {
  for (const [name, on] of Object.entries(classes)) element.classList.toggle(name, on);
}

/**
 * The part of an element that is known to be there.
 * @param {ParentNode} whole @param {string} selector
 */
export const part = (whole, selector) => /** @type {HTMLElement} */ (whole.querySelector(selector));

/** A click handler for which a double click is one click. */
export const once = (handler) => (event) => event.detail > 1 || handler(event);

/** @param {string} label @param {Function} onclick @param {Record<string, any>} [look] */
export function button(label, onclick, { picture, kind = "plain", ...attributes } = {}) {
  const all = { type: "button", "data-key": label, onclick, ...attributes };
  return el(`button.button.${kind}`, all, picture && icon(picture), el("span", {}, label));
}

/** @param {number} count @param {string} thing */
export const counted = (count, thing) => `${count} ${thing}${count === 1 ? "" : "s"}`;
/** @param {number} seconds */
export const sleep = (seconds) => new Promise((wake) => setTimeout(wake, seconds * 1000));

/**
 * A modal dialog. Resolves to the label of the button that closed it, or "" for Escape.
 * @type {(title: string, content: Content, labels: string[]) => Promise<string>}
 */
export function ask(title, content, labels) {
  const buttons = labels.map((label, n) =>
    button(label, () => dialog.close(label), { kind: n ? "plain" : "gold" }),
  );
  const dialog = /** @type {HTMLDialogElement} */ (
    el(
      "dialog.paper",
      { "aria-label": title },
      el("h2", {}, title),
      content,
      el("div.row", {}, buttons),
    )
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

/** @param {string} title @param {string} text */
export const tell = (title, text) => ask(title, el("p", {}, text), ["OK"]);

/** @param {string} name @param {Blob} blob */
export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
