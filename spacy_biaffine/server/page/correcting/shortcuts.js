// Keys for correcting. A field or a button names its own in `data-key`.

import { byId } from "../dom.js";

function controlFor(event) {
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey) {
    if (key === "enter") return byId("accept");
    return key === "z" && !event.shiftKey && !event.target.matches("input") ? byId("undo") : null;
  }
  if (event.altKey || event.target.matches("input, select")) return null;
  return [...document.querySelectorAll("[data-key]")].find((node) => node.dataset.key === key);
}

export function startShortcuts(returnToWord) {
  document.addEventListener("keydown", (event) => {
    if (!byId("work").checkVisibility() || event.isComposing) return;
    const control = controlFor(event);
    const endsField = event.key === "Enter" && event.target.matches("input, select");
    if (!control && !endsField && event.key !== "Escape") return;
    event.preventDefault();
    // A key that is held down would decide on sentences that nobody has seen.
    if (event.repeat) return;
    if (control && !control.matches("button")) return control.focus();
    const splits = endsField && !control && event.target === byId("split-at");
    if (splits) byId("split-word").click();
    // Leaving a field sends what was typed in it.
    if (control !== byId("pick")) returnToWord();
    control?.click();
  });
}
