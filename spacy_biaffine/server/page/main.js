import { call, clearProblem, showProblem } from "./api.js";
import { startCorrecting } from "./correcting/flow.js";
import { byId } from "./dom.js";
import { setEnglishMeanings, startLanguage } from "./language.js";
import { startTrying } from "./trying.js";

function showMode(canCorrect) {
  const isCorrecting = canCorrect && location.hash !== "#try";
  byId("trying").hidden = isCorrecting;
  byId("correcting").hidden = !isCorrecting;
  byId("key-fixed").hidden = !isCorrecting;
  for (const link of byId("modes").children) {
    link.ariaCurrent = (link.hash === "#correct") === isCorrecting ? "page" : null;
  }
  clearProblem();
  if (!isCorrecting) byId("text").focus();
}

async function start() {
  const [health, labels] = await Promise.all([call("health"), call("labels")]);
  setEnglishMeanings(labels.meanings);
  byId("model").textContent = `${health.model} ${health.model_version}`;
  byId("modes").hidden = !health.correcting;
  startTrying();
  showMode(health.correcting);
  window.addEventListener("hashchange", () => showMode(health.correcting));
  if (health.correcting) await startCorrecting(labels);
}

startLanguage();
start().catch(showProblem);
