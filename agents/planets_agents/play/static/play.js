// The page knows no rules. It shows the server's scene and sends back one of its choices.

import { byId, element } from "/shared/dom.js";
import { showPicture } from "/shared/picture.js";
import { offerPieces, withdrawPieces } from "./board.js";
import { showAdvice, showChoices } from "./choices.js";
import { notify } from "./notices.js";
import { meaningOf, steadyPointer } from "./pointer.js";
import * as texts from "./texts.js";

const GONE = "The server does not answer. Is planets play still running?";
const MOVED_ON = "The game has moved on, or begun anew, elsewhere. This page has caught up.";
const NEW_GAME = "Another game has begun since this one. Reload the page to join it.";
const CHECK_EVERY_MS = 2000;
let scene;
let skipping = false;
let wake = () => {};

/** One of waiting, watching, steadying, choosing and over. */
const stage = () => document.body.dataset.stage;
const idle = () => ["choosing", "over"].includes(stage());

function enter(next) {
  document.body.dataset.stage = next;
  const open = ["choosing", "steadying"].includes(next) && !scene.result;
  byId("hint").disabled = byId("resign").disabled = !open;
  byId("take-back").disabled = !open || !scene.drafting;
}

async function request(path, command) {
  const post = command && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ ticket: scene.ticket, ...command }),
  };
  const response = await fetch(path, post).catch(() => Promise.reject(new Error(GONE)));
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

const ask = async (path, command) => (await request(path, command)).json();

async function load() {
  enter("waiting");
  try {
    scene = await ask("/scene");
  } catch (error) {
    notify("server", error.message);
    return scene && present();
  }
  byId("confirm").close(); // It asked about a position that may be gone.
  document.title = scene.title;
  byId("seat").textContent = `You are player_${scene.seat}`;
  byId("seat").style.setProperty("--seat", scene.colors[scene.seat]);
  byId("goal").textContent = scene.goal && `Goal: ${scene.goal}`;
  texts.showRules(scene.rulebook);
  texts.clearStory();
  texts.tellStory(scene, scene.story.length);
  texts.ageStory();
  await present();
}

async function send(verb, command = {}) {
  if (!idle()) return;
  enter("waiting");
  notify("request");
  notify("server");
  texts.showWaiting(verb === "deal" ? "Dealing" : "The others are thinking");
  withdrawPieces();
  const wasDrafting = scene.drafting;
  try {
    scene = await ask(`/do/${verb}`, command);
  } catch (error) {
    return recover(error);
  }
  texts.showStatus("");
  if (verb === "deal") texts.clearStory();
  if (scene.story.length > texts.linesTold()) texts.ageStory();
  await replay();
  const keepPlaces = wasDrafting && scene.drafting;
  if (!keepPlaces || !byId("rows").contains(document.activeElement)) {
    byId("question").focus({ preventScroll: true });
  }
  await present(keepPlaces);
}

/** Say why a request failed, and look at the game afresh. */
function recover({ message }) {
  if (message !== GONE) notify("request", message);
  return load();
}

const play = (action) => send("play", { action });

function draw(picture) {
  withdrawPieces();
  showPicture(picture);
  const own = byId("panels").querySelector(`[data-seat="${scene.seat}"]`);
  own?.classList.add("own");
  byId("hand").replaceChildren(own?.querySelector(".hand")?.cloneNode(true) ?? "");
}

/** Show the moves that led to the scene, one by one. */
async function replay() {
  skipping = false;
  for (const frame of scene.frames) {
    const pause = Number(byId("pace").value);
    if (skipping || !pause) return;
    enter("watching");
    draw(frame.picture);
    if (frame === scene.frames[0]) steadyPointer();
    const news = scene.story.slice(texts.linesTold(), frame.told);
    byId("question").textContent = news.map((line) => line.words).join("\n");
    texts.tellStory(scene, frame.told);
    await new Promise((resolve) => setTimeout((wake = resolve), pause));
  }
}

async function present(keepPlaces = false) {
  const shown = scene;
  document.body.classList.toggle("drafting", scene.drafting);
  byId("question").textContent = scene.result?.words ?? scene.question;
  draw(scene.picture);
  offerPieces(scene.choices, play);
  showChoices(scene, play, keepPlaces);
  byId("situation").textContent = scene.situation;
  byId("take-back").hidden = !scene.drafting;
  texts.showResult(scene);
  texts.showStatus("");
  texts.tellStory(scene, scene.story.length);
  enter("steadying");
  // Within an offer, a second click on a card asks for a second card.
  await steadyPointer({ harmless: (control, last) => scene.drafting && meaningOf(control) === last });
  if (scene === shown && stage() === "steadying") enter(scene.result ? "over" : "choosing");
}

async function hint() {
  if (stage() !== "choosing") return;
  const asked = scene;
  texts.showWaiting("Working out a hint");
  try {
    const { action, label } = await ask("/do/hint", {});
    if (scene !== asked || !idle()) return;
    texts.showStatus(`Hint: ${label}`);
    showAdvice(action);
  } catch (error) {
    if (scene === asked && idle()) await recover(error);
  }
}

async function download() {
  notify("request");
  try {
    const response = await request(`/record?game=${scene.game}`);
    const link = element("a", "");
    link.href = URL.createObjectURL(await response.blob());
    link.download = response.headers.get("Content-Disposition").split('"')[1];
    link.click();
  } catch (error) {
    notify("request", `The record was not downloaded. ${error.message}`);
  }
}

/** Notice, without being clicked, that the server is gone or back, or that another tab has moved. */
async function keepCurrent() {
  if (document.hidden || (scene && !idle())) return;
  const asked = scene;
  const now = await ask("/status").catch(() => null);
  if (scene !== asked || (scene && !idle())) return;
  if (!now) return notify("server", GONE);
  const behind = now.ticket !== scene?.ticket;
  // A result stays until its reader leaves it.
  if (behind && scene?.result) return notify("server", NEW_GAME);
  notify("server");
  if (!behind) return;
  if (scene) notify("request", MOVED_ON);
  await load();
}

function skip() {
  skipping = true;
  wake();
}

byId("hint").onclick = hint;
byId("skip").onclick = skip;
byId("download").onclick = download;
byId("take-back").onclick = () => send("take-back");
byId("deal").onclick = () => send("deal");
byId("show-rules").onclick = () => byId("rules").showModal();
byId("resign").onclick = () => byId("confirm").showModal();
for (const button of document.querySelectorAll("dialog button")) {
  button.onclick = () => {
    button.closest("dialog").close();
    steadyPointer();
    if (button.id === "really-resign") send("resign");
  };
}
document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.key.toLowerCase() === "h") hint();
  if (event.key === "Escape") skip();
};
byId("pace").value = localStorage.pace ?? byId("pace").value;
byId("pace").onchange = () => (localStorage.pace = byId("pace").value);
document.onvisibilitychange = keepCurrent;
setInterval(keepCurrent, CHECK_EVERY_MS);

load();
