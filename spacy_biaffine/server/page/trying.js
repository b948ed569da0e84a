// Type a text and see its parse.

import { call, clearProblem, showProblem } from "./api.js";
import { byId } from "./dom.js";
import { onLanguageChange, say } from "./language.js";
import { markEntities, sentenceCard } from "./sentence.js";

// Each tree is measured as it is drawn, so a long text would freeze the page.
const SENTENCES_AT_ONCE = 30;
const EXAMPLE =
  "Sáng mai chị Lan sẽ bay từ Hà Nội vào Đà Nẵng. Sp dep lam nhung shop ko tra loi tin nhan.";

let sentences = null;
let latestRequest = 0;

function showMore(count) {
  const shown = byId("sentences").children.length;
  const cards = sentences.slice(shown, shown + count).map((sentence) => sentenceCard(sentence));
  byId("sentences").append(...cards);
  byId("more").hidden = shown + count >= sentences.length;
  return cards;
}

function show(count) {
  byId("sentences").replaceChildren();
  showMore(count);
  const words = sentences.reduce((sum, sentence) => sum + sentence.words.length, 0);
  byId("summary").textContent = say("summary", { sentences: sentences.length, words });
}

async function parse() {
  const request = ++latestRequest;
  clearProblem();
  byId("summary").textContent = say("parsing");
  try {
    const parsed = await call("parse", { text: byId("text").value });
    if (request !== latestRequest) return;
    sentences = markEntities(parsed).sentences;
    show(SENTENCES_AT_ONCE);
  } catch (error) {
    byId("summary").textContent = "";
    showProblem(error);
  }
}

export function startTrying() {
  byId("ask").addEventListener("submit", (event) => {
    event.preventDefault();
    parse();
  });
  byId("text").addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) parse();
  });
  byId("example").addEventListener("click", () => {
    byId("text").value = EXAMPLE;
    parse();
  });
  byId("more").addEventListener("click", () => {
    showMore(SENTENCES_AT_ONCE)[0].querySelector(".word").focus();
  });
  onLanguageChange(() => sentences && show(byId("sentences").children.length));
}
