// The one rule for taps and keys: a press answers the question that was on the screen when the
// finger went down, and no later one.
//
// So a press belongs to the control that it began on, even if another slides under it. And a press
// that only repeats the last one is part of that one: it does nothing, unless it is on the same
// control and that has `data-repeats`, and then it still answers the first question.

const CONTROLS = "button, a, input, select, summary, label";
const REPEAT_MS = 700;
const SAME_SPOT_PX = 24;

/**
 * @typedef {object} Press A press, with any repeats of it.
 * @property {number} [question] The version of the game that was on show when it began.
 * @property {any} [control] What it began on. A key's is known only at its first click.
 * @property {string} [key]
 * @property {DOMRect} [box] Where the control was.
 * @property {Set<Element>} [known] The controls that were there when it began.
 * @property {boolean} [missed] It did nothing, so another try at its control is a new press.
 */

/** @type {number | undefined} */
let onScreen;
/** @type {Press} */
let press = {};
let last = { timeStamp: -Infinity, x: 0, y: 0 }; // When and where a finger last went down.
let isRepeat = false;
let isDown = false; // Its click is still to come.
let isPressed = false; // The click now being handled is its own. A screen reader's is not.

/** @param {number} [version] */
export const showQuestion = (version) => void (onScreen = version);

/** In a click handler: the question that is being answered, and what to call if that is refused. */
export function answering() {
  /** @type {Press} */
  const first = isPressed ? press : { question: onScreen };
  const isFirst = !isRepeat;
  return { question: first.question, missed: () => void (first.missed ||= isFirst) };
}

const identity = (control) => control?.dataset.key ?? control;
const isOnFirst = (control) => Boolean(control) && identity(control) === identity(press.control);
const isNear = ({ x, y }) => Math.hypot(x - last.x, y - last.y) < SAME_SPOT_PX;

function goDown(event, isAgain, begin) {
  isRepeat = isAgain && (event.repeat || event.timeStamp - last.timeStamp < REPEAT_MS);
  if (!isRepeat) press = { question: onScreen, ...begin() };
  last = { timeStamp: event.timeStamp, x: event.x, y: event.y };
  isDown = true;
}

function onPointer(event) {
  const { x, y, pointerType } = event;
  const control = event.target.closest(CONTROLS);
  const { box, known } = press;
  // A finger wanders more than a mouse, so anything new in the first control's place counts too.
  const isInPlace = box && x > box.left && x < box.right && y > box.top && y < box.bottom;
  const isInstead = pointerType !== "mouse" && isInPlace && !known?.has(control);
  const isAgain = isOnFirst(control) ? !press.missed : isNear(event) || isInstead;
  goDown(event, !press.key && isAgain, () => ({
    control,
    box: control?.getBoundingClientRect(),
    known: new Set(document.querySelectorAll(CONTROLS)),
    missed: control?.matches("[aria-disabled]"),
  }));
}

function onClick(event) {
  [isPressed, isDown] = [isDown, false];
  if (!isPressed) return;
  const control = event.target.closest(press.key ? "button" : CONTROLS);
  if (press.key) press.control ??= control;
  const repeats = control?.matches("[data-repeats], :not(button)");
  if (isOnFirst(control) && (!isRepeat || repeats)) return;
  if (control) (event.preventDefault(), event.stopPropagation());
  if (isRepeat || !press.control?.isConnected || !isNear(event)) return;
  isDown = true;
  press.control.click();
}

export function watchPresses() {
  const onKey = (event) => goDown(event, event.key === press.key, () => ({ key: event.key }));
  const onNoClick = () => {
    const ended = last;
    setTimeout(() => (isDown &&= last !== ended));
  };
  addEventListener("pointerdown", onPointer, true);
  addEventListener("keydown", onKey, true);
  addEventListener("click", onClick, true);
  addEventListener("keyup", onNoClick, true);
  addEventListener("pointercancel", onNoClick, true);
}
