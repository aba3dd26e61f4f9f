// Building the page's elements. Text is always set as text, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

export function actionButton(choice, words, play) {
  const button = element("button", "", words);
  button.dataset.action = choice.action;
  button.onclick = () => play(choice.action);
  return button;
}

/** Put a floating box beside the pointer, within the window. */
export function placeNear(box, { clientX, clientY }) {
  const margin = 12;
  const within = (at, size, room) => Math.max(0, Math.min(at + margin, room - size - margin));
  box.style.left = `${within(clientX, box.offsetWidth, innerWidth)}px`;
  box.style.top = `${within(clientY, box.offsetHeight, innerHeight)}px`;
}
