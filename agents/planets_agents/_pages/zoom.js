// Zoom by buttons, two fingers or Ctrl and the wheel. Panning is the browser's own scrolling.

import { element } from "./dom.js";

const MOST_ZOOM = 4;
const ZOOM_STEP = 1.6;
const DRAG_PX = 5;

/** Fill a place with a window onto a sheet, and return the sheet. */
export function zoomable(place) {
  const sheet = element("div", "sheet");
  const pane = element("div", "pane", sheet);
  const closer = zoomButton("+", "Zoom in", ZOOM_STEP);
  const farther = zoomButton("−", "Zoom out", 1 / ZOOM_STEP);
  let zoom = 1;

  function zoomButton(sign, words, factor) {
    const button = element("button", "", sign);
    button.title = button.ariaLabel = words;
    button.onclick = () => zoomBy(factor);
    return button;
  }

  /** The point of the screen that is given, or else the pane's center, stays where it is. */
  function zoomBy(factor, clientX, clientY) {
    const { left, top, width, height } = pane.getBoundingClientRect();
    const [x, y] = clientX === undefined ? [width / 2, height / 2] : [clientX - left, clientY - top];
    const growth = Math.min(Math.max(zoom * factor, 1), MOST_ZOOM) / zoom;
    const scrolled = [(pane.scrollLeft + x) * growth - x, (pane.scrollTop + y) * growth - y];
    zoom *= growth;
    sheet.style.width = `${100 * zoom}%`;
    pane.scrollTo(...scrolled);
    farther.ariaDisabled = zoom < 1.001;
    closer.ariaDisabled = zoom > MOST_ZOOM - 0.001;
  }

  pane.onwheel = (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoomBy(Math.exp(-event.deltaY / 200), event.clientX, event.clientY);
  };
  onPinch(pane, zoomBy);
  panByMouse(pane);
  place.append(element("div", "frame", pane, element("div", "zoom", farther, closer)));
  zoomBy(1);
  return sheet;
}

function onPinch(pane, zoomBy) {
  const spread = ([one, other]) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);
  let before;
  pane.addEventListener("touchstart", ({ touches }) => (before = touches.length === 2 && spread(touches)));
  pane.addEventListener("touchmove", (event) => {
    if (event.touches.length !== 2 || !before) return;
    if (event.cancelable) event.preventDefault();
    const [one, other] = event.touches;
    const now = spread(event.touches);
    zoomBy(now / before, (one.clientX + other.clientX) / 2, (one.clientY + other.clientY) / 2);
    before = now;
  });
}

function panByMouse(pane) {
  let dragged = 0;
  pane.onpointerdown = () => (dragged = 0);
  pane.onpointermove = ({ pointerType, buttons, movementX, movementY }) => {
    if (pointerType !== "mouse" || buttons !== 1 || pane.scrollWidth <= pane.clientWidth) return;
    dragged += Math.hypot(movementX, movementY);
    pane.scrollBy(-movementX, -movementY);
  };
  // The end of a drag is no click on what lies there.
  pane.addEventListener("click", (event) => dragged > DRAG_PX && event.stopPropagation(), true);
}
