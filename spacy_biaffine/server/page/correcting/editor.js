// The fields and buttons for the chosen word. Each sends the server one edit.

import { byId, element } from "../dom.js";
import { explained, say } from "../language.js";

/** Options that are the same stay, so that typing to find one is not interrupted. */
function fill(id, options, value) {
  const select = byId(id);
  const listed = JSON.stringify(options);
  if (select.dataset.listed !== listed) {
    select.dataset.listed = listed;
    select.replaceChildren(
      ...options.map(([key, text]) => element("option", { value: key }, text)),
    );
  }
  select.value = value;
  select.disabled = !options.length;
}

const terms = (known, own) => [...new Set([...known, own])].map((term) => [term, explained(term)]);
const numbered = (word) => [word.index, `${word.text} (${word.id})`];
const headOf = (word) => word.sentence[word.head - 1] ?? word;
const entityWords = (word) =>
  word.entity ? word.sentence.filter((other) => other.entity === word.entity) : [word];

/** Between syllables first, then between any two letters. The server counts code points. */
function splits(text) {
  const points = [...text];
  const places = [...new Intl.Segmenter().segment(text)]
    .filter(({ index, segment }) => index && segment.trim())
    .map(({ index }) => [...text.slice(0, index)].length);
  const isSpaced = (at) => !points[at - 1].trim();
  return places
    .sort((a, b) => isSpaced(b) - isSpaced(a))
    .map((at) => [at, `${points.slice(0, at).join("").trim()} | ${points.slice(at).join("")}`]);
}

function showFields(word, labels) {
  const others = word.sentence.filter((other) => other !== word);
  fill("head", [[word.index, say("noHead")], ...others.map(numbered)], headOf(word).index);
  fill("dep", terms(word.head ? labels.dep : [], word.dep), word.dep);
  byId("dep").disabled = !word.head;
  fill("pos", terms(labels.pos, word.pos), word.pos);
  fill("tag", terms(labels.tag, word.tag), word.tag);
  Object.assign(byId("reading"), { value: word.reading ?? "", placeholder: word.text });
  const label = word.entity?.label ?? "";
  fill(
    "entity",
    [["", say("noEntity")], ...terms(labels.entity, label || labels.entity[0])],
    label,
  );
  const members = entityWords(word);
  const ends = word.entity ? word.sentence.slice(members[0].id - 1) : [];
  fill("entity-end", ends.map(numbered), members.at(-1).index);
  const places = splits(word.text);
  fill("split-at", places, places[0]?.[0]);
}

function showButtons(word, words, view) {
  const isPossible = {
    pick: word.sentence.length > 1,
    root: word.head || !word.isFixed,
    release: word.isFixed || word.given.dep || word.given.pos || word.given.tag,
    "split-word": !byId("split-at").disabled,
    "join-words": word !== word.sentence.at(-1),
    "split-sentence": word.id > 1,
    "join-before": view.joins_before || word.sentence !== words[0].sentence,
    "join-after": view.joins_after || word.sentence !== words.at(-1).sentence,
  };
  for (const [id, value] of Object.entries(isPossible)) byId(id).disabled = !value;
}

function entityEdit(word, label, last) {
  const members = entityWords(word);
  return { kind: "entity", word: members[0].index, last: last ?? members.at(-1).index, label };
}

// By the id of a field or a button: its edit, from the chosen word and the field's value.
const FIELDS = {
  head: (_, value) => ({ kind: "arc", head: Number(value) }),
  // Whoever relabels an arc means that arc, so its head is fixed too.
  dep: (word, dep) => ({ kind: "arc", head: headOf(word).index, dep }),
  pos: (_, pos) => ({ kind: "tags", pos }),
  tag: (_, tag) => ({ kind: "tags", tag }),
  reading: (_, reading) => ({ kind: "reading", reading }),
  entity: (word, label) => entityEdit(word, label || null),
  "entity-end": (word, last) => entityEdit(word, word.entity.label, Number(last)),
};
const BUTTONS = {
  root: (word) => ({ kind: "arc", head: word.index }),
  release: () => ({ kind: "release" }),
  "split-word": () => ({ kind: "split-word", at: Number(byId("split-at").value) }),
  "join-words": () => ({ kind: "join-words" }),
  "split-sentence": () => ({ kind: "split-sentence" }),
  "join-before": () => ({ kind: "join-sentences", side: "before" }),
  "join-after": () => ({ kind: "join-sentences", side: "after" }),
};

/** Returns the function that shows a word. */
export function startEditor(labels, edit) {
  let chosen;
  // Keys change a closed list at each option that they pass, and all that is one edit.
  let stepping = null;
  let isByKey = false;
  byId("editor").addEventListener("keydown", (event) => {
    isByKey = event.target.matches("select");
  });
  for (const name of ["pointerdown", "focusout", "click"]) {
    byId("editor").addEventListener(name, () => {
      [stepping, isByKey] = [null, false];
    });
  }
  for (const [id, make] of Object.entries(FIELDS)) {
    byId(id).addEventListener("change", () => {
      edit({ word: chosen.index, ...make(chosen, byId(id).value) }, stepping === id);
      stepping = isByKey ? id : null;
    });
  }
  for (const [id, make] of Object.entries(BUTTONS)) {
    byId(id).addEventListener("click", () => edit({ word: chosen.index, ...make(chosen) }));
  }
  return (word, words, view) => {
    chosen = word;
    byId("chosen").textContent = word.text;
    showFields(word, labels);
    showButtons(word, words, view);
  };
}
