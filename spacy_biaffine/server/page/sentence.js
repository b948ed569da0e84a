// One sentence: its text with the entities, its tree and its clauses.

import { clauseTable } from "./clauses.js";
import { element } from "./dom.js";
import { meaning, say } from "./language.js";
import { describeWord, ParseTree } from "./tree.js";

/** Give each word the entity that it lies in, if any. Both are in the text's order. */
export function markEntities(parsed) {
  let next = 0;
  for (const word of parsed.sentences.flatMap((sentence) => sentence.words)) {
    while (parsed.entities[next]?.end <= word.start) next += 1;
    word.entity = parsed.entities[next]?.start < word.end ? parsed.entities[next] : null;
  }
  return parsed;
}

function textLine(words) {
  const line = element("p", { class: "sentence-text", lang: "vi" });
  let parent = line;
  for (const [index, word] of words.entries()) {
    const previous = words[index - 1];
    if (previous && previous.end < word.start) parent.append(" ");
    if (word.entity && parent === line) {
      parent = line.appendChild(element("mark", { title: meaning(word.entity.label) }));
    }
    parent.append(element("bdi", {}, word.text));
    if (word.entity && word.entity !== words[index + 1]?.entity) {
      parent.append(element("small", {}, word.entity.label));
      parent = line;
    }
  }
  return line;
}

function restoredLine(words) {
  if (!words.some((word) => word.reading)) return null;
  const parts = words.flatMap((word, index) => [
    words[index - 1]?.end < word.start && " ",
    word.reading ? element("em", {}, word.reading) : word.text,
  ]);
  const text = element("span", { lang: "vi" }, ...parts);
  return element("p", { class: "restored" }, `${say("readAs")} `, text);
}

export function sentenceCard({ words, clauses }, treeOptions = {}) {
  const tree = new ParseTree(words, treeOptions);
  const explanation = element("p", { class: "explanation", "aria-hidden": true }, say("pointAt"));
  tree.addEventListener("word-point", ({ detail: word }) => {
    explanation.textContent = describeWord(word, words);
  });
  const parts = [textLine(words), restoredLine(words), tree, explanation, clauseTable(clauses)];
  return element("article", { class: "card" }, ...parts);
}
