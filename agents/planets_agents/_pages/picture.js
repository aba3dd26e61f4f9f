// A game's drawing, taken apart at the marks of planets_env/drawing/marks.py: the board stays a
// picture, to zoom and pan, and the panels become text that wraps.

import { byId, element, shape } from "./dom.js";
import { zoomable } from "./zoom.js";

const LEAST_TEXT_PX = 11.1;
const boardSheet = zoomable(byId("board"));

export function showPicture(markup) {
  const drawing = new DOMParser().parseFromString(markup, "image/svg+xml").documentElement;
  const panels = drawing.dataset.board ? [...drawing.querySelectorAll("[data-panel]")] : [];
  for (const panel of panels) panel.remove();
  if (drawing.dataset.board) drawing.setAttribute("viewBox", drawing.dataset.board);
  drawing.querySelector(":scope > title")?.remove();
  const { width, height } = drawing.viewBox.baseVal;
  byId("board").style.setProperty("--shape", width / height || 1);
  boardSheet.replaceChildren(drawing);
  const shown = panels.filter((panel) => panel.dataset.panel !== "log");
  byId("panels").replaceChildren(...shown.flatMap(reflow));
  enlargeSmallText();
}

function reflow(node) {
  const { pile, icon, part, panel } = node.dataset;
  if (node.matches("text")) return [asWords(node)];
  if (node.matches("desc")) return [element("p", "quiet", node.textContent)];
  if (pile) return [asCard(node)];
  if (icon) return [shape("svg", { viewBox: icon, class: "icon" }, ...node.children)];
  const inside = [...node.children].flatMap(reflow);
  if (!part && !panel) return inside;
  const box = element("div", part ?? `panel ${panel}`, ...inside);
  Object.assign(box.dataset, node.dataset);
  return [box];
}

function asWords(text) {
  const words = text.getAttribute("aria-label") ?? text.textContent;
  return text.hasAttribute("font-weight") ? element("b", "", words) : element("span", "quiet", words);
}

function asCard(pile) {
  const { pile: name, size, icon } = pile.dataset;
  const art = shape("svg", { viewBox: icon }, pile.querySelector("use"));
  const card = element("div", "card", art, name.replaceAll("_", " "), element("b", "", size));
  Object.assign(card.dataset, pile.dataset);
  return card;
}

/** Names and numbers stop shrinking with the board where they could no longer be read. */
function enlargeSmallText() {
  const texts = [...boardSheet.querySelectorAll("[data-board] text:not(defs *)")];
  const least = texts.map((text) => LEAST_TEXT_PX / text.getScreenCTM().a);
  texts.forEach((text, index) => {
    const drawn = Number(text.getAttribute("font-size"));
    const size = Math.max(drawn, least[index]);
    text.style.fontSize = `${size}px`;
    text.setAttribute("dy", 0.35 * (size - drawn));
  });
}

new ResizeObserver(enlargeSmallText).observe(boardSheet);
