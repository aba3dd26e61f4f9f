// Rings on the pieces that stand for a legal action, and the menu that a ring may open.

import { byId, element } from "/shared/dom.js";
import { steadyPointer } from "./pointer.js";

const RING_CLASSES = ["ring", "costly", "faint", "pointed", "advised"];
const MARGIN_PX = 12;
let rings = [];

export function actionButton(choice, words, play) {
  const button = element("button", "", words);
  button.dataset.action = choice.action;
  button.onclick = () => play(choice.action);
  return button;
}

export function offerPieces(choices, play) {
  const marks = choices.flatMap((choice) =>
    [choice.piece, choice.also].filter(Boolean).map((piece) => ({ piece, choice })),
  );
  for (const alike of Map.groupBy(marks, ({ piece }) => piece.join()).values()) {
    const [sort, name] = alike[0].piece;
    for (const drawn of document.querySelectorAll(`:is(#picture, #hand) [data-${sort}]`)) {
      if (drawn.dataset[sort] !== name) continue;
      drawn.dataset.piece = `${sort}:${name}`;
      addRing(drawn, alike.map(({ choice }) => choice), play);
    }
  }
}

export function withdrawPieces() {
  for (const { ring } of rings) {
    ring.classList.remove(...RING_CLASSES);
    ring.onclick = ring.onpointermove = null;
  }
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

/** The ring is the piece's own outline, so it lies under the ships and badges on that piece. */
function addRing(ring, choices, play) {
  const costly = choices.every((choice) => choice.costly);
  ring.classList.add("ring");
  ring.classList.toggle("costly", costly);
  ring.classList.toggle("faint", choices.every((choice) => choice.draft));
  ring.querySelector(":scope > title")?.remove();
  ring.onpointermove = (event) => event.pointerType === "mouse" && showTip(choices, event);
  ring.onpointerleave = () => (byId("tip").hidden = true);
  ring.onclick = (event) =>
    choices.length > 1 || costly ? showMenu(choices, play, event) : play(choices[0].action);
  rings.push({ ring, choices });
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
  steadyPointer({ harmless: (control) => !menu.contains(control) });
}

/** Put a floating box under the pointer, or over it where the window ends. */
function placeNear(box, { clientX, clientY }) {
  const { offsetWidth: width, offsetHeight: height } = box;
  const fits = clientY + height + 2 * MARGIN_PX < innerHeight;
  box.style.left = `${Math.max(0, Math.min(clientX + MARGIN_PX, innerWidth - width - MARGIN_PX))}px`;
  box.style.top = `${fits ? clientY + MARGIN_PX : Math.max(0, clientY - height - MARGIN_PX)}px`;
}
