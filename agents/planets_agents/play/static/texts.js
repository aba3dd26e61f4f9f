// What there is to read: the rules, the story, the result, and what the page is waiting for.

import { byId, element, storyLine } from "/shared/dom.js";

const PATIENCE_MS = 700;
let clock;

export function showRules(sections) {
  const blocks = sections.flatMap(({ heading, words, points }) => [
    heading && element("h3", "", heading),
    words && element("p", "", words),
    points.length && element("ul", "", ...points.map((point) => element("li", "", point))),
  ]);
  byId("rules-text").replaceChildren(...blocks.filter(Boolean));
}

export const linesTold = () => byId("story").querySelectorAll("p").length;

export function clearStory() {
  byId("story").replaceChildren();
}

/** Dim the lines so far, so that the next ones stand out. */
export function ageStory() {
  for (const line of byId("story").querySelectorAll(".new")) line.classList.remove("new");
}

/** Add the story's lines up to number `told`. */
export function tellStory(scene, told) {
  for (const { seat, words, heading } of scene.story.slice(linesTold(), told)) {
    const line = storyLine(words, scene.colors[seat]);
    line.classList.add("new");
    if (heading) byId("story").append(storyLine(heading, null, true));
    byId("story").append(line);
  }
  showLatestLine();
}

function showLatestLine() {
  byId("story").scrollTop = byId("story").scrollHeight;
}

new ResizeObserver(showLatestLine).observe(byId("story"));

export function showResult({ result, colors }) {
  byId("result").hidden = !result;
  byId("standings").replaceChildren(
    ...(result?.standings ?? []).map(({ seat, name, agent, score }) => {
      const row = element("tr", "", ...[name, agent, score].map((cell) => element("td", "", cell)));
      row.style.setProperty("--seat", colors[seat]);
      return row;
    }),
  );
}

export function showStatus(words) {
  clearInterval(clock);
  byId("status").textContent = words;
  byId("progress").hidden = true;
}

/** Say what takes so long, and for how long, until the next status. */
export function showWaiting(words) {
  const began = Date.now();
  showStatus("");
  clock = setInterval(() => {
    byId("status").textContent = `${words}… ${Math.round((Date.now() - began) / 1000)} s`;
    byId("progress").hidden = false;
  }, PATIENCE_MS);
}
