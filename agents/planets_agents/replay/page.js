// Steps through the scenes that page.py packed. It knows no game and no rule.

import { byId, element, storyLine } from "../_pages/dom.js";
import { showPicture } from "../_pages/picture.js";
import { buildChart, moveCursor } from "./chart.js";
import { showDecision } from "./decision.js";

const PLAY_DELAY_MS = 600;
const ADDRESS_DELAY_MS = 150;

async function unpack(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

const data = await unpack(byId("data").textContent);
const last = data.turns.length - 1;
let track;
let now = 0;
let timer = null;
let addressTimer = null;

function pictureNow() {
  const lines = [];
  for (const scene of track.scenes.slice(0, now + 1)) {
    lines.length = scene.lines;
    for (const [at, line] of scene.changes) lines[at] = line;
  }
  return lines.map((line) => data.strings[line]).join("");
}

function buildStory() {
  const rows = document.createDocumentFragment();
  track.scenes.forEach((scene, index) => {
    const row = element("div", "");
    for (const [words, seat, heading] of scene.news) {
      row.append(storyLine(data.strings[words], data.colors[seat], heading));
    }
    row.onclick = () => jump(index);
    rows.append(row);
  });
  byId("story").replaceChildren(rows);
}

// `scrollIntoView` would move the whole page too.
function markStory() {
  const [story, row] = [byId("story"), byId("story").children[now]];
  story.querySelector(".now")?.classList.remove("now");
  row.classList.add("now");
  story.scrollTop = Math.min(row.offsetTop, row.offsetTop + row.offsetHeight - 0.75 * story.clientHeight);
}

function show(index) {
  now = Math.max(0, Math.min(last, index));
  byId("slider").value = now;
  byId("position").value = `Move ${data.moves[now]} of ${data.moves[last]}, turn ${data.turns[now]}`;
  showPicture(pictureNow());
  showDecision(data, track, now);
  moveCursor(track, now);
  markStory();
  keepAddress();
}

function pause() {
  clearInterval(timer);
  timer = null;
  byId("play").textContent = "Play";
}

function playOrPause() {
  if (timer) return pause();
  if (now === last) show(0);
  timer = setInterval(() => (now < last ? show(now + 1) : pause()), PLAY_DELAY_MS);
  byId("play").textContent = "Pause";
}

function jump(index) {
  pause();
  show(index);
}

function nextTurn() {
  const opening = data.turns.findIndex((turn) => turn > data.turns[now]);
  return opening < 0 ? last : opening;
}

function watchAs(viewer, index) {
  byId("viewer").selectedIndex = viewer;
  track = data.tracks[viewer];
  buildStory();
  buildChart(data, track, jump);
  addressTimer = null;
  show(index);
}

/** A reload or a link comes back to this move and viewer. Browsers drop changes that come too fast. */
function keepAddress() {
  const address = `#move=${data.moves[now]}&seat=${track.seat ?? "all"}`;
  if (addressTimer || location.hash === address) return;
  history.replaceState(null, "", address);
  addressTimer = setTimeout(() => {
    addressTimer = null;
    keepAddress();
  }, ADDRESS_DELAY_MS);
}

/** A bare number, as in `#12`, is a move, and leaves the viewer as it is. */
function followAddress() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  const move = parseInt(wanted.get("move") ?? location.hash.slice(1), 10) || 0;
  const viewer = data.tracks.findIndex(({ seat }) => `${seat ?? "all"}` === wanted.get("seat"));
  const index = data.moves.findLastIndex((made) => made <= move);
  pause();
  watchAs(viewer < 0 ? byId("viewer").selectedIndex : viewer, index);
}

const KEYS = {
  ArrowLeft: () => jump(now - 1),
  ArrowRight: () => jump(now + 1),
  ArrowUp: () => jump(data.turns.indexOf(data.turns[Math.max(now - 1, 0)])),
  ArrowDown: () => jump(nextTurn()),
  Home: () => jump(0),
  End: () => jump(last),
  " ": playOrPause,
};

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (key === " " && target.matches("select")) return;
  // A closed list would take these keys as a choice of viewer, and give secrets away.
  const picksViewer = target.matches("select") && (key.length === 1 || key.startsWith("Page"));
  if (KEYS[key] || picksViewer) event.preventDefault();
  KEYS[key]?.();
});
addEventListener("hashchange", followAddress);
byId("back").onclick = KEYS.ArrowLeft;
byId("forward").onclick = KEYS.ArrowRight;
byId("play").onclick = playOrPause;
byId("thinned").hidden = data.moves[last] - data.moves[0] === last;
byId("slider").max = last;
byId("slider").oninput = (event) => jump(event.target.valueAsNumber);
byId("viewer").onchange = (event) => watchAs(event.target.selectedIndex, now);
for (const { seat } of data.tracks) {
  const agent = data.agents[seat] ? ` (${data.agents[seat]})` : "";
  byId("viewer").append(element("option", "", seat === null ? "a spectator" : `player_${seat}${agent}`));
}
followAddress();
