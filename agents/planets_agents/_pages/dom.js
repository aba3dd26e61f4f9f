// Building elements. Text is always set as text, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

export function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** A line of the story, or the heading of a turn, in the color of the seat that it is about. */
export function storyLine(words, color, heading) {
  const line = element(heading ? "h3" : "p", "", words);
  if (color) line.style.setProperty("--seat", color);
  return line;
}
