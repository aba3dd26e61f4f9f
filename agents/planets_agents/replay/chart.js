// A lane for each seat, so that none hides another: its score as an area, its chance as a line.

import { byId, element, shape } from "../_pages/dom.js";

export function buildChart(data, track, jump) {
  const most = track.scenes.reduce((high, scene) => Math.max(high, ...scene.scores), 1);
  const rows = data.colors.map((color, seat) => {
    const name = element("b", "", `player_${seat}`);
    const plot = element("div", "plot", lane(track.scenes, seat, most, color));
    name.style.setProperty("--seat", color);
    plot.onclick = ({ clientX }) => {
      const { left, width } = plot.getBoundingClientRect();
      jump(Math.round(((clientX - left) / width) * (track.scenes.length - 1)));
    };
    return element("div", "lane", name, plot, element("span", "reading"));
  });
  byId("chart").replaceChildren(...rows);
  const critics = new Set(data.critics.filter((critic, seat) => critic && (track.seat ?? seat) === seat));
  const line = ` Line: chance of winning, 0 to 100%, by the critic of ${[...critics].join(", ")}.`;
  byId("legend").textContent = `Area: points, 0 to ${most}.${critics.size ? line : ""}`;
}

function lane(scenes, seat, most, color) {
  const steps = scenes.map((scene, index) => `H${index}V${1 - Math.max(scene.scores[seat], 0) / most}`);
  const chances = scenes.flatMap((scene, index) =>
    scene.chances[seat] === null ? [] : `${index},${1 - scene.chances[seat]}`,
  );
  return shape(
    "svg",
    { viewBox: `0 0 ${Math.max(scenes.length - 1, 1)} 1`, preserveAspectRatio: "none" },
    shape("path", { d: `M0 1${steps.join("")}V1Z`, fill: color, class: "points" }),
    shape("polyline", { points: chances.join(" "), class: "chance" }),
  );
}

export function moveCursor({ scenes }, now) {
  byId("chart").style.setProperty("--now", `${(100 * now) / Math.max(scenes.length - 1, 1)}%`);
  byId("chart").querySelectorAll(".reading").forEach((reading, seat) => {
    const [score, chance] = [scenes[now].scores[seat], scenes[now].chances[seat]];
    reading.textContent = chance === null ? score : `${score} · ${Math.round(100 * chance)}%`;
  });
}
