// The page knows no rules. It shows the server's scene and sends back one of its choices.

import { offerPieces, showPicture, withdrawPieces } from "./board.js";
import { byId, element } from "./dom.js";
import { ageStory, clearStory, showAdvice, showChoices, showResult, tellStory } from "./panel.js";

const GONE = "The server does not answer. If planets play is still running, reload this page.";
const stage = document.body.dataset;
let scene;
let skipping = false;
let wake = () => {};

async function ask(path, command) {
  const request = command && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ ticket: scene.ticket, ...command }),
  };
  const response = await fetch(path, request).catch(() => Promise.reject(new Error(GONE)));
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

function notify(words) {
  byId("notice").textContent = words;
  byId("notice").hidden = !words;
}

async function load() {
  try {
    scene = await ask("/scene");
  } catch (error) {
    return notify(error.message);
  }
  document.title = scene.title;
  byId("seat").textContent = `You are player_${scene.seat}`;
  byId("seat").style.setProperty("--seat", scene.colors[scene.seat]);
  byId("rules-text").replaceChildren(...scene.rules.split("\n\n").map((p) => element("p", "", p)));
  clearStory();
  present();
  ageStory();
}

async function send(verb, command = {}) {
  if (!["choosing", "over"].includes(stage.stage)) return;
  stage.stage = "waiting";
  notify("");
  withdrawPieces();
  try {
    scene = await ask(`/do/${verb}`, command);
  } catch (error) {
    notify(error.message);
    return load();
  }
  if (verb === "deal") clearStory();
  if (scene.story.length > byId("story").childElementCount) ageStory();
  await replay();
  present();
  byId("question").focus({ preventScroll: true });
}

// The second half of a double click would land on the next decision's buttons.
document.addEventListener("click", (event) => {
  const onChoice = event.target.closest("[data-action], .ring");
  if (onChoice && event.detail > 1 && !scene.drafting) event.stopPropagation();
}, { capture: true });

const play = (action) => send("play", { action });

/** Show the moves that led to the scene, one by one. */
async function replay() {
  skipping = false;
  for (const frame of scene.frames) {
    const pause = Number(byId("pace").value);
    if (skipping || !pause) return;
    stage.stage = "watching";
    showPicture(frame.picture);
    const news = scene.story.slice(byId("story").childElementCount, frame.told);
    byId("question").textContent = news.map((line) => line.words).join("\n");
    tellStory(scene, frame.told);
    await new Promise((resolve) => setTimeout((wake = resolve), pause));
  }
}

function present() {
  showPicture(scene.picture);
  offerPieces(scene.choices, play);
  showChoices(scene.choices, play);
  if (scene.result) showResult(scene);
  byId("question").textContent = scene.result?.words ?? scene.question;
  byId("situation").textContent = scene.situation;
  byId("advice").textContent = "";
  byId("take-back").hidden = !scene.drafting;
  stage.stage = scene.result ? "over" : "choosing";
  tellStory(scene, scene.story.length);
}

async function hint() {
  if (stage.stage !== "choosing") return;
  const asked = scene;
  byId("advice").textContent = "Thinking…";
  try {
    const advice = await ask("/do/hint", {});
    if (scene === asked) showAdvice(advice);
  } catch (error) {
    if (scene !== asked) return;
    notify(error.message);
    await load();
  }
}

function skip() {
  skipping = true;
  wake();
}

byId("hint").onclick = hint;
byId("skip").onclick = skip;
byId("take-back").onclick = () => send("take-back");
byId("deal").onclick = () => send("deal");
byId("show-rules").onclick = () => byId("rules").showModal();
byId("resign").onclick = () => byId("confirm").showModal();
byId("really-resign").onclick = () => send("resign");
for (const button of document.querySelectorAll("dialog .close")) {
  button.addEventListener("click", () => button.closest("dialog").close());
}
document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key.toLowerCase() === "h") hint();
  if (event.key === "Escape") skip();
};
byId("pace").value = localStorage.pace ?? byId("pace").value;
byId("pace").onchange = () => (localStorage.pace = byId("pace").value);

load();
