// The legal actions as buttons.

import { byId, element } from "/shared/dom.js";
import { actionButton, markPiece } from "./board.js";

const buttons = () => [...byId("choices").querySelectorAll("button")];

/** While an offer is built, each button keeps its place: spent ones fade, new ones come below. */
export function showChoices(choices, play, keepPlaces) {
  if (!keepPlaces) byId("choices").replaceChildren();
  const fresh = new Map(choices.map((choice) => [choice.action, choice]));
  for (const button of buttons()) {
    button.disabled = !fresh.delete(button.dataset.action);
    button.classList.remove("advised");
  }
  let plainRow;
  for (const [words, alike] of Map.groupBy(fresh.values(), (choice) => choice.words)) {
    const made = alike.map((choice) => choiceButton(choice, play));
    if (alike[0].option) {
      byId("choices").append(element("fieldset", "row", element("legend", "quiet", words), ...made));
    } else if (alike[0].piece) {
      byId("choices").append(element("div", "row", ...made));
    } else {
      plainRow ??= byId("choices").appendChild(element("div", "row"));
      plainRow.append(...made);
    }
  }
}

function choiceButton(choice, play) {
  const button = actionButton(choice, choice.option || choice.words, play);
  button.onpointerenter = button.onfocus = () => markPiece(choice.action, "pointed");
  button.onpointerleave = button.onblur = () => markPiece(null, "pointed");
  return button;
}

export function showAdvice(action) {
  markPiece(action, "advised");
  for (const button of buttons()) button.classList.toggle("advised", button.dataset.action === action);
  byId("choices").querySelector(".advised")?.scrollIntoView({ block: "nearest" });
}
