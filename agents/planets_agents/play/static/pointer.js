// Keeps a click that was meant for one control from landing on the one that has taken its place.

const CONTROLS = "button, .ring";
const PAUSE_MS = 600;
const NEAR_PX = 16;
let lastClick = null;
let hold = null;

const nearLastClick = ({ clientX, clientY }) =>
  Math.hypot(clientX - lastClick.clientX, clientY - lastClick.clientY) < NEAR_PX;

/**
 * Call when controls have changed. If one now lies where the last click fell, clicks there are
 * dropped until they pause or the pointer moves on, which is when the promise resolves.
 */
export function steadyPointer({ harmless = () => false } = {}) {
  release();
  const under = lastClick && document.elementFromPoint(lastClick.clientX, lastClick.clientY);
  const control = under?.closest(CONTROLS);
  if (!control || harmless(control, lastClick.meaning)) return Promise.resolve();
  return new Promise((resolve) => (hold = { resolve, timer: setTimeout(release, PAUSE_MS) }));
}

export const meaningOf = (control) => control?.dataset.action ?? control?.dataset.piece;

function release() {
  clearTimeout(hold?.timer);
  hold?.resolve();
  hold = null;
}

function forget() {
  lastClick = null;
  release();
}

function note(event) {
  if (!event.detail) return forget(); // The keyboard has no place to mistake.
  if (hold && nearLastClick(event)) {
    event.stopPropagation();
    clearTimeout(hold.timer);
    hold.timer = setTimeout(release, PAUSE_MS);
    return;
  }
  release();
  const meaning = meaningOf(event.target.closest(CONTROLS));
  lastClick = { clientX: event.clientX, clientY: event.clientY, meaning };
}

addEventListener("click", note, true);
addEventListener("keydown", forget, true);
addEventListener("pointermove", (event) => {
  if (lastClick && !nearLastClick(event)) release();
});
