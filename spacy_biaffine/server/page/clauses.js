// A sentence's clauses as a table.

import { element } from "./dom.js";
import { explained, percent, say } from "./language.js";

const COLUMNS = ["subject", "predicate", "object", "arguments", "confidence"];
const MOODS = ["negated", "question", "passive"];

const phrase = (text) => text && element("bdi", { lang: "vi" }, text);

function argument({ role, text }) {
  const title = explained(role === "agent" ? "obl:agent" : role);
  return element("span", { class: "argument" }, phrase(text), element("small", { title }, role));
}

function row(clause) {
  const moods = MOODS.filter((mood) => clause[mood]);
  const cells = {
    subject: [phrase(clause.subject)],
    predicate: [
      phrase(clause.predicate),
      ...moods.map((mood) => element("small", { class: "mood" }, say(mood))),
    ],
    object: [phrase(clause.object)],
    arguments: clause.arguments.map(argument),
    confidence: [clause.confidence !== null && percent(clause.confidence)],
  };
  const cell = (name) => element("td", { class: name, "data-name": say(name) }, ...cells[name]);
  return element("tr", {}, ...COLUMNS.map(cell));
}

export function clauseTable(clauses) {
  if (!clauses.length) return null;
  const headers = COLUMNS.map((name) => element("th", { class: name }, say(name)));
  return element(
    "table",
    { class: "clauses", "aria-label": say("clauses") },
    element("thead", {}, element("tr", {}, ...headers)),
    element("tbody", {}, ...clauses.map(row)),
  );
}
