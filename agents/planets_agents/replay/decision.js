// The move that comes next, among the other legal ones, with what the agent thought of each.

import { byId, element } from "../_pages/dom.js";

export function showDecision(data, track, now) {
  const { decision } = track.scenes[now];
  const action = data.strings[decision?.actions];
  const played = action ? `plays ${action}` : "decides";
  byId("decider").textContent = decision ? `Next, player_${decision.seat} ${played}` : "The end";
  byId("meaning").textContent = data.strings[decision?.meaning] ?? "";
  byId("source").textContent = decision ? describeOptions(data, track, decision) : "";
  const order = [...(decision?.options ?? []).keys()];
  const { shares } = decision ?? {};
  if (shares) order.sort((a, b) => shares[b] - shares[a] || (b === decision.played) - (a === decision.played));
  byId("options").replaceChildren(...order.map((index) => optionRow(data, decision, index)));
}

function describeOptions(data, track, { seat, options, shares }) {
  if (!options) return `Its options are hidden from player_${track.seat}.`;
  if (!shares) return options.length === 1 ? "The only legal action" : "The legal actions";
  const source = data.sources[seat] ?? "the agent";
  return data.ranked[seat] ? `The ranking of ${source}` : `The probabilities of ${source}`;
}

function optionRow(data, { seat, options, played, shares }, index) {
  const name = element("span", "name", data.strings[options[index]]);
  const row = element("li", index === played ? "played" : "", name);
  if (shares && data.ranked[seat]) {
    // Among equals, the agent's choice was its first.
    const isAhead = (share, other) => share > shares[index] || (share === shares[index] && other === played && other !== index);
    row.prepend(element("span", "rank", `${1 + shares.filter(isAhead).length}.`));
  } else if (shares) {
    const fill = element("div", "");
    const percent = `${(100 * shares[index]).toFixed(1)}%`;
    fill.style.width = percent;
    row.append(element("div", "bar", fill), element("span", "share", percent));
  }
  return row;
}
