// Dragging a card across the felt, from the hand to the middle or the other way, is a press on it.

/** @import { Felt } from "./felt.js" */

const DRAG_PX = 16; // A browser takes a shorter move for a tap.
const SLIP_PX = 32; // So do we, from a child's finger.
const DROPPED_MS = 400; // A card lies where it was dropped, while the server answers.

/** @param {Felt} felt */
export function dragCards({ element, holding }) {
  element.addEventListener("pointerdown", (down) => {
    const card = /** @type {HTMLElement} */ (down.target);
    if (!card.matches("button.card") || down.button !== 0 || !down.isPrimary) return;
    const dragging = new AbortController();
    const [fromHand, { signal }] = [holding.contains(card), dragging];
    let farthest = 0;

    /** @param {PointerEvent} event */
    function move({ x, y, pointerId }) {
      if (pointerId !== down.pointerId) return;
      farthest = Math.max(farthest, Math.hypot(x - down.x, y - down.y));
      if (farthest < DRAG_PX) return;
      card.classList.add("dragged");
      card.style.transform = `translate(${x - down.x}px, ${y - down.y}px)`;
    }

    /** @param {PointerEvent} event */
    function drop({ x, y, pointerId, type }) {
      if (pointerId !== down.pointerId) return;
      dragging.abort();
      const { transform } = card.style;
      card.classList.remove("dragged");
      card.style.transform = "";
      if (farthest < DRAG_PX || type === "pointercancel") return;
      const over = document.elementFromPoint(x, y);
      const isAcross = Boolean(over?.closest(fromHand ? ".ring" : ".holding, .mine"));
      if (isAcross) card.animate([{ transform }, { transform }], DROPPED_MS);
      if (isAcross || farthest < SLIP_PX) card.click();
      // A mouse clicks as well, when it is let go.
      const ignore = (click) => click.stopPropagation();
      element.addEventListener("click", ignore, { capture: true, signal: AbortSignal.timeout(0) });
    }

    addEventListener("pointermove", move, { signal });
    addEventListener("pointerup", drop, { signal });
    addEventListener("pointercancel", drop, { signal });
  });
}
