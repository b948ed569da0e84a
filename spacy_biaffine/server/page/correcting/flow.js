// From sentence to sentence: change, undo, accept and skip. A reload finds all as it was.

import { call, clearProblem, showProblem } from "../api.js";
import { byId } from "../dom.js";
import { onLanguageChange, say } from "../language.js";
import { recall, remember } from "../storage.js";
import { startEditor } from "./editor.js";
import { startShortcuts } from "./shortcuts.js";
import { focusChosen, redraw, showView, startWorkspace, tell } from "./workspace.js";

let progress;
let view = null;
// `current` has a sentence's name and its drafts, the latest last. `previous` is the one before.
let state;
let queue = Promise.resolve();
let failures = 0;

// The drafts hold text, so only this tab keeps them. The names of skipped sentences hold none.
const saveState = () => remember("sessionStorage", progress.file_key, state);
const skippedNames = () => recall("localStorage", progress.file_key, state.skipped);
const isEdited = () => state.current?.drafts.length > 1;

function setSkipped(names) {
  state.skipped = names;
  remember("localStorage", progress.file_key, names);
}

function showProgress() {
  const { done, left, file } = progress;
  byId("count").textContent = say("count", { done, left, file });
  Object.assign(byId("bar"), { max: done + left || 1, value: done });
  byId("undo").disabled = !isEdited();
  byId("back").disabled = isEdited() || !state.previous;
  byId("finished-text").textContent = say(left ? "onlySkipped" : "allDone", { left });
  byId("train-command").textContent = `spacy-biaffine train ${file} --output my_pipeline`;
  byId("unskip").hidden = !left;
}

/** Actions take turns, since each starts from the draft that the one before it made. */
function run(action) {
  byId("correcting").ariaBusy = true;
  const earlierFailures = failures;
  const turn = queue.then(async () => {
    try {
      // Or a sentence could be accepted without the change that was just refused.
      if (failures > earlierFailures) return;
      clearProblem();
      await action();
    } catch (error) {
      failures += 1;
      redraw();
      showProblem(error);
    } finally {
      saveState();
      showProgress();
      if (queue === ended) byId("correcting").ariaBusy = false;
    }
  });
  const ended = turn.catch(reportError);
  queue = ended;
}

/** What was meant for one sentence must not reach the next. */
function runOnCurrent(action) {
  const meant = state.current;
  run(() => meant && meant === state.current && action());
}

function display(next, options) {
  view = next;
  showView(view, options);
}

const parseDraft = (draft, edit) => call("corrections/change", { tab: state.tab, draft, edit });

async function offerNext() {
  state.current = null;
  const offer = await call("corrections/next", { tab: state.tab, skipped: skippedNames() });
  progress = await call("corrections");
  state.current = offer && { name: offer.name, drafts: [offer.view.draft] };
  display(offer?.view, { isNew: true });
}

async function resume() {
  try {
    display(await parseDraft(state.current.drafts.at(-1)), { isNew: true });
  } catch (error) {
    if (error.code === "not-in-input") await offerNext();
    throw error;
  }
}

/** With `amends`, the change takes the place of the last one. */
async function change(edit, amends) {
  const { drafts } = state.current;
  const kept = amends && drafts.length > 1 ? drafts.slice(0, -1) : drafts;
  const next = await parseDraft(kept.at(-1), edit);
  state.current.drafts = [...kept, next.draft];
  display(next);
}

async function undo() {
  const { drafts } = state.current;
  if (drafts.length < 2) return;
  const next = await parseDraft(drafts.at(-2));
  drafts.pop();
  display(next);
}

async function accept() {
  const accepted = { draft: view.draft, checksum: view.checksum };
  try {
    progress = await call("corrections/accept", accepted);
  } catch (error) {
    if (["parse-changed", "not-in-input"].includes(error.code)) await resume();
    throw error;
  }
  state.previous = { ...state.current, accepted };
  await offerNext();
  tell("saved");
}

async function skip() {
  setSkipped([...skippedNames(), state.current.name]);
  state.previous = state.current;
  await offerNext();
  tell("skipped");
}

async function goBack() {
  if (!state.previous) return;
  const { name, drafts, accepted } = state.previous;
  const earlier = await parseDraft(drafts.at(-1));
  if (accepted) progress = await call("corrections/take-back", accepted);
  setSkipped(skippedNames().filter((other) => other !== name));
  Object.assign(state, { current: { name, drafts }, previous: null });
  display(earlier, { isNew: true });
  if (accepted) tell("takenBack");
}

function onSingleClick(id, listener) {
  // The second half of a double click would decide on a sentence that nobody has seen.
  byId(id).addEventListener("click", (event) => event.detail < 2 && listener());
}

export async function startCorrecting(labels) {
  progress = await call("corrections");
  const fresh = { tab: String(Math.random()), current: null, previous: null, skipped: [] };
  state = recall("sessionStorage", progress.file_key, fresh);
  const edit = (made, amends = false) => runOnCurrent(() => change(made, amends));
  startWorkspace(edit, startEditor(labels, edit));
  startShortcuts(focusChosen);
  byId("undo").addEventListener("click", () => runOnCurrent(undo));
  // After a failure between two sentences there is no current one, and either button goes on.
  onSingleClick("accept", () => (state.current ? runOnCurrent(accept) : run(offerNext)));
  onSingleClick("skip", () => (state.current ? runOnCurrent(skip) : run(offerNext)));
  onSingleClick("back", () => run(goBack));
  onSingleClick("unskip", () => {
    setSkipped([]);
    run(offerNext);
  });
  onLanguageChange(showProgress);
  run(isEdited() ? resume : offerNext);
}
