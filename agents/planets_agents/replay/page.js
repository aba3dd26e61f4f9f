// Steps through the scenes that page.py packed. It knows no game and no rule.

const PLAY_DELAY_MS = 600;
const CHART_MARGIN = { left: 30, right: 150, top: 8, bottom: 8 };
const DASHES = ["none", "9 4", "2 4", "12 4 2 4", "5 8", "16 3"];

const byId = (id) => document.getElementById(id);

async function unpack(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

const data = await unpack(byId("data").textContent);
const last = data.turns.length - 1;
let track = data.tracks[0];
let now = 0;
let timer = null;

function html(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function seatName(seat) {
  return data.agents[seat] ? `player_${seat} (${data.agents[seat]})` : `player_${seat}`;
}

function showPicture() {
  const lines = [];
  for (const scene of track.scenes.slice(0, now + 1)) {
    lines.length = scene.lines;
    for (const [at, line] of scene.changes) lines[at] = line;
  }
  // The drawing has escaped every name in it.
  byId("picture").innerHTML = lines.map((line) => data.strings[line]).join("");
}

function optionRow(decision, index) {
  const name = html("span", "name", data.strings[decision.options[index]]);
  const row = html("li", index === decision.played ? "played" : "", name);
  if (decision.shares) {
    const fill = html("div", "");
    const percent = `${(100 * decision.shares[index]).toFixed(1)}%`;
    fill.style.width = percent;
    row.append(html("div", "bar", fill), html("span", "share", percent));
  }
  return row;
}

function describeOptions(decision) {
  if (!decision) return "";
  if (!decision.options) return `Its options are hidden from player_${track.seat}.`;
  if (decision.shares) return `Preferences of ${data.sources[decision.seat] ?? "the agent"}`;
  return decision.options.length === 1 ? "The only legal action" : "The legal actions";
}

function showDecision() {
  const { decision } = track.scenes[now];
  const action = data.strings[decision?.options?.[decision.played]];
  const played = action ? `plays ${action}` : "decides";
  byId("decider").textContent = decision ? `Next, player_${decision.seat} ${played}` : "The end";
  byId("source").textContent = describeOptions(decision);
  const order = [...(decision?.options ?? []).keys()];
  if (decision?.shares) order.sort((a, b) => decision.shares[b] - decision.shares[a]);
  byId("options").replaceChildren(...order.map((index) => optionRow(decision, index)));
}

// `scrollIntoView` would move the whole page too.
function centerOn(row) {
  const list = row.parentElement;
  list.scrollTop = row.offsetTop - (list.clientHeight - row.offsetHeight) / 2;
}

function buildStory() {
  byId("story").replaceChildren();
  track.scenes.forEach((scene, index) => {
    const row = html("li", "", scene.news.map((words) => data.strings[words]).join("\n"));
    row.onclick = () => jump(index);
    byId("story").append(row);
  });
}

function chartWidth() {
  return byId("chart").clientWidth - CHART_MARGIN.left - CHART_MARGIN.right;
}

function chartX(index) {
  return CHART_MARGIN.left + (chartWidth() * index) / Math.max(last, 1);
}

function buildChart() {
  const { left, top, bottom } = CHART_MARGIN;
  const height = byId("chart").clientHeight - top - bottom;
  const most = track.scenes.reduce((high, scene) => Math.max(high, ...scene.scores), 1);
  const y = (score) => top + height * (1 - score / most);
  const parts = [];
  for (let score = 0; score <= most; score += Math.ceil(most / 5)) {
    parts.push(
      svg("path", { d: `M${left} ${y(score)}H${chartX(last)}`, stroke: "#e4e8f1" }),
      svg("text", { x: left - 10, y: y(score) + 4, "text-anchor": "end" }, score),
    );
  }
  data.colors.forEach((color, seat) => {
    // Each line runs a little off its level, so that tied seats all stay in sight.
    const level = (scene) => y(scene.scores[seat]) + 1.5 * seat - 0.75 * (data.colors.length - 1);
    const steps = track.scenes.map((scene, index) => `H${chartX(index)}V${level(scene)}`);
    const [keyX, keyY] = [chartX(last) + 14, top + 6 + 18 * seat];
    const d = `M${left} ${level(track.scenes[0])}${steps.join("")}M${keyX} ${keyY}h36`;
    const look = { d, fill: "none", "stroke-dasharray": DASHES[seat % DASHES.length] };
    parts.push(
      svg("path", { ...look, stroke: "#586079", "stroke-width": 3.4 }),
      svg("path", { ...look, stroke: color, "stroke-width": 2.4 }),
      svg("text", { id: `score-${seat}`, x: keyX + 44, y: keyY + 4 }),
    );
  });
  parts.push(svg("path", { id: "cursor", d: `M0 0v${top + height + bottom}`, stroke: "#171c33" }));
  byId("chart").replaceChildren(...parts);
}

function show(index) {
  now = Math.max(0, Math.min(last, index));
  byId("slider").value = now;
  byId("position").value = `Move ${data.moves[now]} of ${data.moves[last]}, turn ${data.turns[now]}`;
  showPicture();
  showDecision();
  byId("cursor").setAttribute("transform", `translate(${chartX(now)})`);
  track.scenes[now].scores.forEach((score, seat) => {
    byId(`score-${seat}`).textContent = `player_${seat}: ${score}`;
  });
  byId("story").querySelector(".now")?.classList.remove("now");
  byId("story").children[now].classList.add("now");
  centerOn(byId("story").children[now]);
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

// The address keeps the move, so that a reload or a link comes back to it.
function jump(index) {
  pause();
  show(index);
  location.replace(`#${data.moves[now]}`);
}

function sceneInAddress() {
  const move = parseInt(location.hash.slice(1), 10) || 0;
  return Math.max(0, data.moves.findLastIndex((made) => made <= move));
}

function nextTurn() {
  const opening = data.turns.findIndex((turn) => turn > data.turns[now]);
  return opening < 0 ? last : opening;
}

function rebuild(index) {
  track = data.tracks[byId("viewer").selectedIndex];
  buildStory();
  buildChart();
  show(index);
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
  const ownKeys = event.target.matches(event.key === " " ? "select, button" : "select");
  const sideways = event.key === "ArrowLeft" || event.key === "ArrowRight";
  if (!KEYS[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
  if (ownKeys && !sideways) return;
  event.preventDefault();
  KEYS[event.key]();
});
addEventListener("hashchange", () => sceneInAddress() !== now && !timer && show(sceneInAddress()));
addEventListener("resize", () => rebuild(now));
byId("back").onclick = KEYS.ArrowLeft;
byId("forward").onclick = KEYS.ArrowRight;
byId("play").onclick = playOrPause;
byId("thinned").hidden = !data.thinned;
byId("slider").max = last;
byId("slider").oninput = (event) => {
  pause();
  show(event.target.valueAsNumber);
};
byId("slider").onchange = () => jump(now);
byId("chart").onclick = (event) => {
  const across = event.clientX - byId("chart").getBoundingClientRect().left - CHART_MARGIN.left;
  jump(Math.round((across / chartWidth()) * last));
};
byId("viewer").onchange = () => rebuild(now);
for (const { seat } of data.tracks) {
  byId("viewer").append(html("option", "", seat === null ? "a spectator" : seatName(seat)));
}
rebuild(sceneInAddress());
