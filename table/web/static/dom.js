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

/** Run `change`, then give the focus back to the element with the `data-key` that had it. */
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
 * Like `fill`, but an element with the same tag and `data-key` stays, with its listeners, so that
 * neither the focus nor a press on it is lost.
 * @param {Element} element @param {...Content} children
 */
export function update(element, ...children) {
  keepingFocus(element, () => patchChildren(element, present(children)));
}

function patchChildren(element, wanted) {
  const old = [...element.childNodes];
  for (const extra of old.slice(wanted.length)) extra.remove();
  wanted.forEach((child, n) => (old[n] ? patch(old[n], child) : element.append(child)));
}

function patch(old, wanted) {
  if (old.isEqualNode(wanted)) return;
  const stays = old instanceof HTMLElement && old.tagName === wanted.tagName;
  if (!stays || old.dataset.key !== wanted.dataset.key || old.matches("select"))
    return old.replaceWith(wanted);
  for (const name of new Set([...old.getAttributeNames(), ...wanted.getAttributeNames()])) {
    if (name === "style") old.style.cssText = wanted.style.cssText;
    else if (wanted.hasAttribute(name)) old.setAttribute(name, wanted.getAttribute(name));
    else old.removeAttribute(name);
  }
  patchChildren(old, [...wanted.childNodes]);
}

/** @param {Element} element @param {Record<string, boolean>} classes */
export function setClasses(element, classes) {
  for (const [name, on] of Object.entries(classes)) element.classList.toggle(name, on);
}

/**
 * `querySelector`, typed for an element that is known to exist.
 * @param {ParentNode} whole @param {string} selector
 */
export const part = (whole, selector) => /** @type {HTMLElement} */ (whole.querySelector(selector));

/**
 * A button. A `disabled` one uses `aria-disabled`, so that it can still hold the focus. Each of
 * several quick presses counts only if it `repeats`.
 * @param {string} label @param {Function} onclick @param {Record<string, any>} [look]
 */
export function button(label, onclick, look = {}) {
  const { picture, kind = "plain", disabled, repeats, ...attributes } = look;
  const all = {
    type: "button",
    "data-key": label,
    "data-repeats": repeats,
    "aria-disabled": disabled && "true",
    onclick: (event) => event.currentTarget.matches("[aria-disabled]") || onclick(event),
    ...attributes,
  };
  return el(`button.button.${kind}`, all, picture && icon(picture), el("span", {}, label));
}

/**
 * A button that shows only its picture.
 * @type {(label: string, picture: string, onclick: Function, look?: object) => HTMLElement}
 */
export const iconButton = (label, picture, onclick, look) =>
  button(label, onclick, { picture, kind: "round", "aria-label": label, title: label, ...look });

/**
 * A drop-down menu. If `onchoose` fails, as when the server is down, it goes back to what it was.
 * @type {(label: string, options: Content, onchoose: (event: any) => unknown) => HTMLElement}
 */
export function menu(label, options, onchoose) {
  async function onchange(event) {
    try {
      await onchoose(event);
    } catch (error) {
      for (const option of event.target.options) option.selected = option.defaultSelected;
      throw error;
    }
  }
  return el("select", { "aria-label": label, "data-key": label, onchange }, options);
}

/** Read `name` from this browser's storage, or this tab's, after writing `value` if given. */
export function remembered(name, value, inThisTab = false) {
  try {
    const storage = inThisTab ? sessionStorage : localStorage;
    if (value !== undefined) storage.setItem(`cardnight ${name}`, value);
    return storage.getItem(`cardnight ${name}`);
  } catch {
    return null; // The browser blocks local storage.
  }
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
    button(label, () => dialog.close(label), { kind: n ? "plain" : "gold", autofocus: !n }),
  );
  const dialog = /** @type {HTMLDialogElement} */ (
    el(
      "dialog.paper",
      { "aria-label": title },
      el("h2", {}, title),
      el("div.content", { tabindex: 0 }, content),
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
