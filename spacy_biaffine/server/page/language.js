// The page's words, in Vietnamese or English.

import { byId } from "./dom.js";
import english from "./languages/en.js";
import vietnameseMeanings from "./languages/meanings-vi.js";
import vietnamese from "./languages/vi.js";
import { recall, remember } from "./storage.js";

const TEXTS = { en: english, vi: vietnamese };
const meanings = { en: new Map(), vi: new Map(Object.entries(vietnameseMeanings)) };
const preferred = navigator.languages.some((name) => name.startsWith("vi")) ? "vi" : "en";
let language = recall("localStorage", "language", preferred) === "vi" ? "vi" : "en";

export const hasText = (key) => Object.hasOwn(TEXTS[language], key);

export function say(key, values = {}) {
  return TEXTS[language][key].replace(/\{(\w+)\}/g, (_, name) =>
    values[name].toLocaleString(language),
  );
}

/** Of a label or a tag. An unknown subtype has the meaning of its type. */
export function meaning(term) {
  const known = meanings[language];
  return known.get(term) ?? known.get(term.split(":")[0]) ?? "";
}

export const explained = (term) => (meaning(term) ? `${term}: ${meaning(term)}` : term);

export const percent = (chance) => `${Math.floor(chance * 100)}%`;

export function onLanguageChange(listener) {
  document.addEventListener("language-change", listener);
}

export function setEnglishMeanings(glossary) {
  meanings.en = new Map(Object.entries(glossary));
}

function translatePage() {
  document.documentElement.lang = language;
  for (const node of document.querySelectorAll("[data-text]")) {
    node.textContent = say(node.dataset.text);
  }
  const other = language === "vi" ? "en" : "vi";
  Object.assign(byId("language"), { lang: other, textContent: TEXTS[other].languageName });
}

export function startLanguage() {
  translatePage();
  byId("language").addEventListener("click", () => {
    language = byId("language").lang;
    remember("localStorage", "language", language);
    translatePage();
    document.dispatchEvent(new Event("language-change"));
  });
}
