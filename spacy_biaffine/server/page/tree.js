// A sentence's words as buttons under their arcs. What is too wide to go across goes down.

import { arcLevels, arrow } from "./arcs.js";
import { classes, element, shape } from "./dom.js";
import { explained, meaning, percent, say } from "./language.js";

// As in `parse --format html`.
const DOUBTFUL = 0.5;
const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1, Home: -1e9, End: 1e9 };
// In pixels: the room under the lowest arc, and the most between two levels.
const CLEARANCE = 8;
const LEVEL = 15;
const WIDEST_MARGIN = 0.32;

const isDoubtful = (word) => word.arc_prob !== null && word.arc_prob < DOUBTFUL;
const arcState = (word) => classes({ doubtful: isDoubtful(word), fixed: word.isFixed });

export function describeWord(word, words) {
  const parts = [
    word.reading ? `${word.text} → ${word.reading}` : word.text,
    explained(word.dep),
    word.head && say("dependsOn", { head: words[word.head - 1].text }),
    word.arc_prob !== null && say("sure", { chance: percent(word.arc_prob) }),
    explained(word.pos),
    word.entity && explained(word.entity.label),
  ];
  return parts.filter(Boolean).join(" · ");
}

function wordButton(word, words) {
  const part = (name, ...content) => element("span", { class: name }, ...content);
  const attributes = {
    type: "button",
    class: `word ${arcState(word)} ${classes({ changed: word.isChanged })}`,
    tabindex: -1,
    "aria-label": describeWord(word, words),
  };
  return element(
    "button",
    attributes,
    part("dep", word.dep, isDoubtful(word) && " ?"),
    part(
      "spelling",
      element("bdi", { class: "form", lang: "vi" }, word.text),
      word.reading && element("em", { lang: "vi" }, word.reading),
    ),
    part("tags", word.pos, word.entity && element("mark", {}, word.entity.label)),
    part("meaning", meaning(word.dep)),
    part("chance", word.arc_prob !== null && percent(word.arc_prob)),
  );
}

/** Sends "word-point", "word-focus" and "word-press" events, each with its word. */
export class ParseTree extends HTMLElement {
  #words;
  #buttons;
  #arcs = [];
  #drawing = shape("svg", { "aria-hidden": true });
  #width = 0;
  #goesDown;
  #resizing = new ResizeObserver(() => requestAnimationFrame(() => this.#layOut()));

  constructor(words, { goesDown = false } = {}) {
    super();
    this.#words = words;
    this.#goesDown = goesDown;
    this.#buttons = words.map((word) => wordButton(word, words));
    this.#buttons[0].tabIndex = 0;
    this.role = "toolbar";
    this.ariaLabel = say("tree");
    this.append(this.#drawing, ...this.#buttons);
    for (const index of words.keys()) this.#listen(index);
  }

  connectedCallback() {
    this.#layOut();
    this.#resizing.observe(this, { box: "border-box" });
  }

  disconnectedCallback() {
    this.#resizing.disconnect();
  }

  #send(name, index) {
    this.dispatchEvent(new CustomEvent(name, { detail: this.#words[index], bubbles: true }));
  }

  #listen(index) {
    const button = this.#buttons[index];
    button.addEventListener("pointermove", () => this.#pointAt(index));
    button.addEventListener("focus", () => {
      for (const other of this.#buttons) other.tabIndex = other === button ? 0 : -1;
      this.#pointAt(index);
      this.#send("word-focus", index);
    });
    button.addEventListener("click", () => {
      // Safari does not focus a button that is clicked.
      button.focus();
      this.#send("word-press", index);
    });
    button.addEventListener("keydown", (event) => {
      if (!(event.key in STEPS) || event.altKey) return;
      event.preventDefault();
      const last = this.#buttons.length - 1;
      this.#buttons[Math.max(0, Math.min(last, index + STEPS[event.key]))].focus();
    });
  }

  #pointAt(index) {
    const arc = this.#arcs[index];
    if (!arc || arc.classList.contains("lit")) return;
    for (const node of this.querySelectorAll(".lit, .is-head")) {
      node.classList.remove("lit", "is-head");
    }
    arc.classList.add("lit");
    this.#buttons[this.#words[index].head - 1]?.classList.add("is-head");
    this.#send("word-point", index);
  }

  #layOut() {
    if (this.offsetWidth === this.#width) return;
    this.#width = this.offsetWidth;
    this.className = "across";
    const isDown = this.#goesDown || this.scrollWidth > this.clientWidth;
    this.className = isDown ? "down" : "across";
    this.ariaOrientation = isDown ? "vertical" : "horizontal";
    const levels = arcLevels(this.#words);
    const top = Math.max(...levels) + 1;
    const step = isDown ? Math.min(LEVEL, (this.#width * WIDEST_MARGIN) / top) : LEVEL;
    const margin = Math.ceil(CLEARANCE + top * step);
    this.style.setProperty("--margin", `${margin}px`);
    const places = this.#buttons.map((button) =>
      isDown
        ? button.offsetTop + button.offsetHeight / 2
        : button.offsetLeft + button.offsetWidth / 2,
    );
    const point = (place, height) =>
      isDown ? `${margin - height},${place}` : `${place},${margin - height}`;
    this.#arcs = this.#words.map((word, index) => {
      const height = CLEARANCE + step * (levels[index] || top);
      const { line, tip } = arrow(places[word.head - 1], places[index], height, point);
      const arc = shape("g", { class: `arc ${arcState(word)}` });
      arc.append(shape("path", { d: line }), shape("path", { class: "tip", d: tip }));
      return arc;
    });
    // On a shared trunk, the surer arc is drawn over the doubtful one.
    const rank = (arc) => arc.classList.contains("fixed") - arc.classList.contains("doubtful");
    this.#drawing.replaceChildren(...this.#arcs.toSorted((a, b) => rank(a) - rank(b)));
  }
}

customElements.define("parse-tree", ParseTree);
