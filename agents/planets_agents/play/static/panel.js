// The side panel: the choices as buttons, the story, and the result.

import { markPiece } from "./board.js";
import { actionButton, byId, element } from "./dom.js";

export function showChoices(choices, play) {
  const blocks = [];
  const last = element("div", "row");
  for (const [words, alike] of Map.groupBy(choices, (choice) => choice.words)) {
    const buttons = alike.map((choice) => choiceButton(choice, play));
    if (alike[0].option) {
      blocks.push(element("fieldset", "row", element("legend", "", words), ...buttons));
    } else if (alike[0].piece) {
      blocks.push(element("div", "row", ...buttons));
    } else {
      last.append(...buttons);
    }
  }
  byId("choices").replaceChildren(...blocks, ...(last.hasChildNodes() ? [last] : []));
}

function choiceButton(choice, play) {
  const button = actionButton(choice, choice.option || choice.words, play);
  button.onpointerenter = button.onfocus = () => markPiece(choice.action, "pointed");
  button.onpointerleave = button.onblur = () => markPiece(null, "pointed");
  return button;
}

export function showAdvice({ action, label }) {
  byId("advice").textContent = label;
  markPiece(action, "advised");
  for (const button of byId("choices").querySelectorAll("button")) {
    button.classList.toggle("advised", button.dataset.action === action);
  }
}

export function clearStory() {
  byId("story").replaceChildren();
}

/** Dim the lines so far, so that the next ones stand out. */
export function ageStory() {
  for (const line of byId("story").querySelectorAll(".new")) line.classList.remove("new");
}

/** Add the story's lines up to number `told`. */
export function tellStory(scene, told) {
  const list = byId("story");
  for (const { seat, words } of scene.story.slice(list.childElementCount, told)) {
    const line = element("li", "new", words);
    line.style.setProperty("--seat", scene.colors[seat]);
    list.append(line);
  }
  showLatestLine();
}

function showLatestLine() {
  byId("story").scrollTop = byId("story").scrollHeight;
}

new ResizeObserver(showLatestLine).observe(byId("story"));

export function showResult({ result, colors }) {
  byId("standings").replaceChildren(
    ...result.standings.map(({ seat, name, agent, score }) => {
      const row = element("tr", "", ...[name, agent, score].map((cell) => element("td", "", cell)));
      row.style.setProperty("--seat", colors[seat]);
      return row;
    }),
  );
}
