// Calls to the server, and what the user is told when one fails.

import { byId } from "./dom.js";
import { hasText, say } from "./language.js";

export class Refusal extends Error {
  constructor(detail, code) {
    super(detail);
    this.code = code;
  }
}

/** A POST if there is a body. Paths are relative, so the page also works behind a proxy. */
export async function call(path, body) {
  const options = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  let response;
  let answer;
  try {
    response = await fetch(path, options);
    answer = await response.json();
  } catch {
    throw new Refusal("", "no-answer");
  }
  if (!response.ok) throw new Refusal(answer.detail, answer.code);
  return answer;
}

export function showProblem(error) {
  if (!(error instanceof Refusal)) throw error;
  byId("problem").textContent = hasText(error.code)
    ? say(error.code)
    : say("refused", { detail: error.message });
}

export function clearProblem() {
  byId("problem").textContent = "";
}
