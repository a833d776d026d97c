// The one rule for taps and keys: a press answers the question that was on the screen when the
// finger went down, and for a moment afterwards any press in its place is part of it.
//
// That moment runs from the press that counted, so someone who keeps tapping is still heard. Only a
// control with `data-repeats` acts on every part of a press, and each answers the first question.

const CONTROLS = "button, a, input, select, summary";
const MOMENT_MS = 900;
const FINGER_PX = 24;

/**
 * @typedef {object} Press
 * @property {number} at
 * @property {number} [question] The version of the game that was on show when it began.
 * @property {any} [control] What it began on. A key's is known only at its first click.
 * @property {(event: any) => boolean} isInPlace
 */

/** @type {number | undefined} */
let onScreen;
/** @type {Press} */
let press = { at: -Infinity, isInPlace: () => false };
/** @type {{isPart: boolean, key?: string, x: number, y: number} | null} Its click is yet to come. */
let down = null;
let isPressed = false; // The click now being handled is a press's. A screen reader's is not.

/** @param {number} [version] */
export const showQuestion = (version) => void (onScreen = version);

/** In a click handler: the question that is being answered. */
export const question = () => (isPressed ? press.question : onScreen);

const controlAt = (target) => target.closest("label") ?? target.closest(CONTROLS);
const identity = (control) => control?.dataset.key ?? control;
const isNear = (one, other) => Math.hypot(one.x - other.x, one.y - other.y) < FINGER_PX;

/** @param {any} event @param {Omit<Press, "at"> | null} begun The press, if this is a new one. */
function goDown(event, begun) {
  const isPart = press.isInPlace(event) && (event.repeat || event.timeStamp - press.at < MOMENT_MS);
  if (!isPart && begun) press = { ...begun, at: event.timeStamp, question: onScreen };
  down = isPart || begun ? { isPart, key: event.key, x: event.x, y: event.y } : null;
}

/** A finger's place is the control where it was, and a finger's width round the spot. */
function onPointer(first) {
  const control = controlAt(first.target);
  const box = control?.getBoundingClientRect();
  const isInPlace = ({ x, y }) =>
    isNear(first, { x, y }) || (x > box.left && x < box.right && y > box.top && y < box.bottom);
  goDown(first, control && { control, isInPlace });
}

function onClick(event) {
  const its = down;
  [isPressed, down] = [Boolean(its), null];
  if (!its) return;
  const control = its.key ? event.target.closest("button") : controlAt(event.target);
  if (its.key) press.control ??= control;
  const isOnIt = identity(control) === identity(press.control);
  if (!control && (its.key || its.isPart)) return;
  if (isOnIt && (!its.isPart || control.matches("[data-repeats]"))) return;
  event.preventDefault();
  event.stopPropagation();
  // Another control has slid under the finger.
  if (!its.isPart && isNear(its, event) && press.control.isConnected) {
    down = its;
    press.control.click();
  }
}

export function watchPresses() {
  const onKey = (first) => goDown(first, { isInPlace: ({ key }) => key === first.key });
  const onNoClick = () => {
    const ended = down;
    setTimeout(() => down === ended && (down = null));
  };
  addEventListener("pointerdown", onPointer, true);
  addEventListener("keydown", onKey, true);
  addEventListener("click", onClick, true);
  addEventListener("keyup", onNoClick, true);
  addEventListener("pointercancel", onNoClick, true);
}
