// Running the open text, saved or not, and following that run.

import { get, isRefusal, listen, post } from "../api.js";
import { h } from "../dom.js";
import { hasEnded, runPath } from "../parts.js";
import { postWithSecrets } from "../secrets.js";
import { ask, callout } from "../ui.js";
import { checkSoon, inTurn, openDocument } from "./editor.js";
import { look, phone } from "./phone.js";
import { askForMissing, valuesFor } from "./values.js";
import { poll, redraw, view } from "./view.js";

/** @import { Question, RunDetail } from "../types.js" */
/** @import { Doc, Progress, StepState } from "./types.js" */

/** The steps to run. Without either end, all of them. @typedef {{ from?: string, until?: string }} Span */

const REFRESH_MS = 1000;

export const trial = {
  /** @type {string | null} */
  id: null,
  /** What was run. @type {Doc | null} */
  source: null,
  /** @type {Progress | null} */
  progress: null,
  /** @type {Question | null} */
  question: null,
};

let isStarting = false;
let isRefreshing = false;
let isStale = false;

/** Whether the run has yet to end. */
export function isLive() {
  return trial.id !== null && !hasEnded(trial.progress?.status);
}

export function canRun() {
  return Boolean(openDocument()?.can_run) && !isLive();
}

/** Whether the run was of the open file, and says something about its present text. */
export function isCurrent() {
  const doc = openDocument();
  return trial.source?.file === doc?.file && (isLive() || trial.source?.text === doc?.text);
}

/**
 * @param {string} step
 * @returns {StepState | null}
 */
export function stateOf(step) {
  const steps = trial.progress?.steps;
  return steps && Object.hasOwn(steps, step) && isCurrent() ? steps[step] : null;
}

/** @param {Span} [span] */
export async function run(span = {}) {
  if (!canRun() || isStarting) return;
  isStarting = true;
  try {
    const doc = await inTurn(openDocument);
    const id = doc && (await start(doc, span));
    if (!id) return;
    phone.outcome = null;
    follow(id, doc);
  } finally {
    isStarting = false;
  }
  // Studio may now hold secrets that it lacked.
  checkSoon();
}

/**
 * Asks for whatever the start lacks. Gives the run's id, or null if the person declines.
 * @param {Doc} doc
 * @param {Span} span
 * @returns {Promise<string | null>}
 */
async function start(doc, span) {
  const request = {
    file: doc.file,
    text: doc.text,
    device: phone.name,
    ...span,
    ...valuesFor(doc),
    anyway: false,
  };
  for (;;) {
    const { run_id, missing, guards } = await post("/api/author/run", request);
    if (run_id) return run_id;
    if (missing.length > 0) {
      const saved = trial.source?.file === doc.file ? trial.progress?.values : null;
      const given = await askForMissing(doc, missing, saved ?? {});
      if (!given) return null;
      Object.assign(request.parameters, given.parameters);
      Object.assign(request.secrets, given.secrets);
    } else {
      request.anyway = await askToSkip(guards);
      if (!request.anyway) return null;
    }
  }
}

/** @param {string[]} guards */
function askToSkip(guards) {
  const body = callout("warn", ...guards.map((guard) => h("p", {}, guard)));
  return ask({ title: "This start skips checks", body, confirm: "Run anyway", danger: true });
}

/**
 * @param {string | null} id
 * @param {Doc | null} source
 */
export function follow(id, source) {
  Object.assign(trial, { id, source, progress: null, question: null });
  if (id && view.pane === "phone") view.pane = "steps";
  redraw();
  refresh().catch(() => {});
}

/**
 * Keeps the run's state fresh until the screen is left.
 * @param {AbortSignal} signal
 */
export function watchTrial(signal) {
  const stop = listen("run", ({ id }) => id === trial.id && refresh().catch(() => {}));
  signal.addEventListener("abort", stop);
  poll(signal, REFRESH_MS, async () => isLive() && refresh());
}

/** Events come faster than replies, so those that come during a request share the next one. */
async function refresh() {
  isStale = true;
  if (isRefreshing) return;
  isRefreshing = true;
  try {
    while (isStale && trial.id) {
      isStale = false;
      await fetchProgress(trial.id);
    }
  } catch (error) {
    if (!isRefusal(error, "not_found")) throw error;
    follow(null, null);
  } finally {
    isRefreshing = false;
  }
}

/** @param {string} id */
async function fetchProgress(id) {
  /** @type {Progress} */
  const progress = await get(`/api/author/runs/${encodeURIComponent(id)}`);
  /** @type {RunDetail | null} */
  const detail = progress.status === "waiting" ? await get(runPath(id)) : null;
  if (id !== trial.id) return;
  const hasMoved = progress.status !== trial.progress?.status;
  Object.assign(trial, { progress, question: detail?.waiting ?? null });
  redraw();
  if (hasMoved) look();
}

/**
 * Stops the run, or goes on with an interrupted one.
 * @param {"cancel" | "resume"} command
 */
export async function tell(command) {
  if (!trial.id) return;
  try {
    await postWithSecrets(`${runPath(trial.id)}/${command}`);
  } finally {
    await refresh();
  }
}
