// The drawing, with a ring to click on each piece that stands for a legal action.

import { actionButton, byId, element, placeNear } from "./dom.js";

const SVG = "http://www.w3.org/2000/svg";
const CORNER = 8;
let rings = [];

export function showPicture(picture) {
  const drawing = new DOMParser().parseFromString(picture, "image/svg+xml").documentElement;
  withdrawPieces();
  byId("board").replaceChildren(drawing);
}

export function offerPieces(choices, play) {
  const drawing = byId("board").firstElementChild;
  const onPieces = choices.filter((choice) => choice.piece);
  for (const alike of Map.groupBy(onPieces, (choice) => choice.piece.join()).values()) {
    const [sort, name] = alike[0].piece;
    for (const piece of drawing.querySelectorAll(`[data-${sort}]`)) {
      if (piece.dataset[sort] === name) addRing(drawing, piece, sort, alike, play);
    }
  }
}

export function withdrawPieces() {
  for (const { ring } of rings) ring.remove();
  rings = [];
  byId("tip").hidden = true;
  byId("menu").hidePopover();
}

/** Give a class to the rings of one action, and take it from all others. */
export function markPiece(action, className) {
  for (const { ring, choices } of rings) {
    ring.classList.toggle(className, choices.some((choice) => choice.action === action));
  }
}

function addRing(drawing, piece, sort, choices, play) {
  const round = sort === "place";
  // A card's or a panel's own frame, without the badges that stick out of it.
  const ring = outline(drawing, (!round && piece.querySelector("rect, use")) || piece, round);
  const costly = choices.every((choice) => choice.costly);
  ring.classList.add("ring");
  ring.classList.toggle("costly", costly);
  ring.classList.toggle("faint", choices.every((choice) => choice.draft));
  ring.dataset.piece = choices[0].piece.join(":");
  ring.onpointermove = (event) => showTip(choices, event);
  ring.onpointerleave = () => (byId("tip").hidden = true);
  ring.onclick = (event) =>
    choices.length > 1 || costly ? showMenu(choices, play, event) : play(choices[0].action);
  drawing.append(ring);
  rings.push({ ring, choices });
}

/** A shape around a piece. It lies above the drawing, so ships and labels catch no click. */
function outline(drawing, piece, round) {
  const { a, b, c, d, e, f } = drawing.getScreenCTM().inverse().multiply(piece.getScreenCTM());
  const { x, y, width, height } = round ? discWithin(piece.getBBox()) : piece.getBBox();
  const rx = round ? width / 2 : CORNER;
  const attributes = { x, y, width, height, rx, transform: `matrix(${[a, b, c, d, e, f]})` };
  const shape = document.createElementNS(SVG, "rect");
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  return shape;
}

/** A place is drawn around its own origin, and its label makes its box lopsided. */
function discWithin(box) {
  const radius = Math.min(-box.x, -box.y, box.x + box.width, box.y + box.height);
  return radius > 0 ? { x: -radius, y: -radius, width: 2 * radius, height: 2 * radius } : box;
}

function showTip(choices, event) {
  const tip = byId("tip");
  tip.replaceChildren(...choices.map((choice) => element("div", "", choice.label)));
  tip.hidden = byId("menu").matches(":popover-open");
  placeNear(tip, event);
}

function showMenu(choices, play, event) {
  const menu = byId("menu");
  menu.replaceChildren(...choices.map((choice) => actionButton(choice, choice.label, play)));
  byId("tip").hidden = true;
  menu.showPopover();
  placeNear(menu, event);
}
