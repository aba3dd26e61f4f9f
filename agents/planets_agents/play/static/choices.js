// The legal actions as buttons.

import { byId, element } from "/shared/dom.js";
import { actionButton, markPiece } from "./board.js";

const buttons = () => [...byId("choices").querySelectorAll("button")];

/**
 * While an offer is built, the first action that would end it lies outside the rows, which may scroll.
 * With `keepPlaces` the rows' buttons stay where they are: spent ones fade, and new ones come below.
 */
export function showChoices({ choices, drafting }, play, keepPlaces) {
  const ending = choices.filter((choice) => drafting && !choice.draft);
  byId("pinned").replaceChildren();
  if (drafting) byId("pinned").append(ending.length ? choiceButton(ending[0], play) : tooSoonToPropose());
  if (!keepPlaces) {
    byId("rows").replaceChildren();
    byId("rows").scrollTop = 0;
  }
  const listed = [...choices.filter((choice) => !ending.includes(choice)), ...ending.slice(1)];
  const fresh = new Map(listed.map((choice) => [choice.action, choice]));
  for (const button of byId("rows").querySelectorAll("button")) {
    button.disabled = !fresh.delete(button.dataset.action);
    button.classList.remove("advised");
  }
  addRows(fresh.values(), play);
}

const tooSoonToPropose = () => Object.assign(element("button", "", "Propose the trade"), { disabled: true });

function addRows(choices, play) {
  let plainRow;
  for (const [words, alike] of Map.groupBy(choices, (choice) => choice.words)) {
    const made = alike.map((choice) => choiceButton(choice, play));
    if (alike[0].option) {
      byId("rows").append(element("fieldset", "row", element("legend", "quiet", words), ...made));
    } else if (alike[0].piece) {
      byId("rows").append(element("div", "row", ...made));
    } else {
      plainRow ??= byId("rows").appendChild(element("div", "row"));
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
