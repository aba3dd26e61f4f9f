// What went wrong, in a row of its own above the page. Each topic has one notice at most.

import { byId, element } from "/shared/dom.js";
import { steadyPointer } from "./pointer.js";

const notices = new Map();

/** Without words, the topic's notice goes. One that was dismissed stays away until its words change. */
export function notify(topic, words = "") {
  if (words === (notices.get(topic)?.words ?? "")) return;
  notices.get(topic)?.row.remove();
  const close = element("button", "", "×");
  const row = element("p", "", element("span", "", words), close);
  close.title = close.ariaLabel = "Dismiss";
  close.onclick = () => {
    row.remove();
    steadyPointer();
  };
  notices.set(topic, { words, row });
  if (words) byId("notice").append(row);
}
