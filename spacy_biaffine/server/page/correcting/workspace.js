// The sentence that is being corrected, and which of its words is chosen.

import { byId, element } from "../dom.js";
import { onLanguageChange, say } from "../language.js";
import { markEntities, sentenceCard } from "../sentence.js";

let view = null;
// Of all the draft's sentences. Each has its `index` here, and its `sentence`'s words.
let words = [];
// Where the chosen word starts in the passage, which splitting and joining do not move.
let chosenAt = 0;
let isPicking = false;
let showInEditor;

const chosen = () => words.findLast((word) => word.given.start <= chosenAt) ?? words[0];
const buttons = () => byId("draft").querySelectorAll(".word");
const arcOf = (word) => `${word.sentence[word.head - 1]?.given.start} ${word.dep}`;

export function focusChosen() {
  setPicking(false);
  if (view) buttons()[chosen().index].focus();
}

export function tell(key, values) {
  byId("notice").textContent = key ? say(key, values) : "";
}

function setPicking(value) {
  if (value !== isPicking) tell(value && "picking");
  isPicking = value;
  byId("pick").ariaPressed = value;
  byId("draft").classList.toggle("picking", value);
}

function choose(word) {
  chosenAt = word.given.start;
  for (const [index, button] of buttons().entries()) {
    button.ariaCurrent = index === word.index ? "true" : null;
  }
  showInEditor(word, words, view);
}

function showContext() {
  const before = element("span", {}, view.before.length > 150 && "…", view.before);
  const after = element("span", {}, view.after, view.after.length > 150 && "…");
  const around = view.before || view.after;
  const text = around ? [before, " ", element("b", {}, view.document.text), " ", after] : [];
  byId("context").replaceChildren(element("small", {}, view.place), ...text);
}

export function redraw({ isNew = false } = {}) {
  if (!view) return;
  const focused = document.activeElement;
  const hadFocus = byId("draft").contains(focused);
  // A tree that turned with each change would be hard to follow.
  const goesDown = !isNew && Boolean(byId("draft").querySelector(".down"));
  const cards = view.document.sentences.map((sentence) => sentenceCard(sentence, { goesDown }));
  // Keeps the page from scrolling while the cards are replaced.
  byId("draft").style.minHeight = `${byId("draft").offsetHeight}px`;
  byId("draft").replaceChildren(...cards);
  byId("draft").style.minHeight = "";
  showContext();
  choose(chosen());
  const isInField = focused.matches("input, select, textarea") && !focused.disabled;
  if (isNew) window.scrollTo(0, 0);
  if (hadFocus || isNew || (byId("editor").contains(focused) && !isInField)) focusChosen();
}

function readWords(earlier) {
  const arcs = new Map(earlier.map((word) => [word.given.start, arcOf(word)]));
  const all = markEntities(view.document).sentences.flatMap(({ words: sentence }) =>
    sentence.map((word) => Object.assign(word, { sentence })),
  );
  for (const [index, word] of all.entries()) {
    const given = view.draft.words[index];
    Object.assign(word, { index, given, isFixed: given.head !== null });
  }
  for (const word of all) {
    const before = arcs.get(word.given.start);
    word.isChanged = before !== undefined && before !== arcOf(word) && !word.isFixed;
  }
  return all;
}

/** Without a view, nothing is left to correct. */
export function showView(next, { isNew = false } = {}) {
  view = next;
  byId("work").hidden = !view;
  byId("finished").hidden = Boolean(view);
  if (!view) return byId("finished").focus();
  words = readWords(isNew ? [] : words);
  if (isNew) chosenAt = words.reduce((a, b) => (b.arc_prob < a.arc_prob ? b : a)).given.start;
  redraw({ isNew });
  const count = words.filter((word) => word.isChanged).length;
  tell(count && "mended", { count });
}

export function startWorkspace(edit, editor) {
  showInEditor = editor;
  byId("draft").addEventListener("word-focus", ({ detail: word }) => isPicking || choose(word));
  byId("draft").addEventListener("word-press", ({ detail: word }) => {
    if (!isPicking) return;
    const dependent = chosen();
    focusChosen();
    if (word !== dependent) edit({ kind: "arc", word: dependent.index, head: word.index });
  });
  byId("pick").addEventListener("click", () => {
    const wasPicking = isPicking;
    focusChosen();
    setPicking(!wasPicking);
  });
  // The editor floats over the page's foot, and a focused word must not hide behind it.
  new ResizeObserver(() => {
    document.documentElement.style.scrollPaddingBottom = `${byId("editor").offsetHeight + 16}px`;
  }).observe(byId("editor"));
  onLanguageChange(() => {
    tell();
    redraw();
  });
}
