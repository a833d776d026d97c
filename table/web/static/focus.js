// Keeps the keyboard focus on a visible element, and lets the arrow keys reach all the others.

const CONTROLS = "button, select, input, summary, a[href], [tabindex='0']";
// Where the focus goes, best first.
const HOMES = [".curtain .gold", ".hand .legal", ".legal", ".gold", ".prompt", ".words", CONTROLS];
const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

const inSight = (element) => element.offsetWidth > 0 && element.offsetHeight > 0;
/** @type {(selector: string, whole?: ParentNode) => any[]} */
const shown = (selector, whole = document) => [...whole.querySelectorAll(selector)].filter(inSight);
const isLost = () => document.activeElement === document.body || !inSight(document.activeElement);

export function focusHome() {
  const whole = document.querySelector("dialog") ?? document;
  const home = HOMES.map((selector) => shown(selector, whole)[0]).find(Boolean);
  home?.focus({ preventScroll: true });
}

/** For a new question: move the focus to an answer, unless it is on a control beside the felt. */
export function focusMove() {
  if (isLost() || document.activeElement?.matches(".felt *, [aria-disabled]")) focusHome();
}

/** The arrows pass over a closed menu without changing it. Space opens it. */
function onArrow(event) {
  const [step, from] = [STEPS[event.key], document.activeElement];
  if (!step || !from || event.defaultPrevented || event.altKey) return;
  if (isLost()) return focusHome();
  const scrolls = from.scrollHeight > from.clientHeight && from.matches("[tabindex='0']");
  const ownsKey = /Up|Down/.test(event.key) ? scrolls : from.matches("input");
  const whole = from.closest("dialog, .table") ?? (from.matches("select") && document);
  if (!whole || ownsKey) return;
  event.preventDefault();
  const controls = shown(`${CONTROLS}, :focus`, whole);
  controls.at((controls.indexOf(from) + step) % controls.length).focus();
}

export function keepFocus() {
  const watch = { childList: true, subtree: true, attributeFilter: ["hidden"] };
  new MutationObserver(() => isLost() && focusHome()).observe(document.body, watch);
  addEventListener("keydown", onArrow);
  // The page moves the focus by itself, which only someone who is using keys wants to see.
  const ring = (shows) => () => document.body.classList.toggle("keys", shows);
  addEventListener("keydown", ring(true), true);
  addEventListener("pointerdown", ring(false), true);
}
