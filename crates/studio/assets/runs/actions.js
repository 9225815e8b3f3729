// Resuming, retrying and cancelling a run.

import { isRefusal, post } from "../api.js";
import { h } from "../dom.js";
import { icon } from "../icons.js";
import { capitalized, hasEnded, runAddress, runPath } from "../parts.js";
import { postWithSecrets } from "../secrets.js";
import { ask, button, field } from "../ui.js";

/** @import { RunDetail } from "../types.js" */

/**
 * The buttons for a run in `status`.
 * @param {string} status
 * @param {() => RunDetail} current
 * @param {() => unknown} onChange
 */
export function drawActions(status, current, onChange) {
  /** @param {(run: RunDetail) => Promise<void>} action */
  const doing = (action) => () => action(current()).finally(onChange);
  const canResume = ["interrupted", "pending"].includes(status);
  const canRetry = ["failed", "cancelled"].includes(status);
  const report = {
    class: "button",
    href: `${runPath(current().id)}/report`,
    download: true,
    "data-focus": "report",
  };
  return h(
    "div",
    { class: "actions" },
    canResume && button("Resume", doing(resume), { icon: "play", kind: "primary" }),
    canRetry && button("Retry", doing(retry), { icon: "retry", kind: "primary" }),
    !hasEnded(status) && button("Cancel run", doing(cancel), { icon: "stop", kind: "danger" }),
    h("a", report, icon("file"), "Report"),
  );
}

/** @typedef {{ code: string, flag: string, title: string, confirm: string }} Warning */

/**
 * @param {string} confirm
 * @returns {Warning}
 */
function phoneUsed(confirm) {
  return { code: "phone_used", flag: "anyway", title: "The phone was used since", confirm };
}

/** @param {RunDetail} run */
async function resume(run) {
  await postPastWarnings(`${runPath(run.id)}/resume`, {}, [phoneUsed("Resume anyway")]);
}

/** @param {RunDetail} run */
async function retry(run) {
  const steps = [...new Set(run.steps.map(({ id }) => id))].map((id) => new Option(id, id));
  const from = h("select", {}, new Option("Where it stopped", ""), steps);
  const what = "A new run takes over from this one, with its parameters and saved values.";
  const body = [h("p", { class: "muted" }, what), field("Start from", from)];
  if (!(await ask({ title: "Retry this run?", body, confirm: "Retry" }))) return;

  const wouldRepeat = {
    code: "would_repeat",
    flag: "redo",
    title: "This would repeat an action",
    confirm: "Do it again",
  };
  const warnings = [phoneUsed("Retry anyway"), wouldRepeat];
  const request = { from: from.value || undefined };
  const next = await postPastWarnings(`${runPath(run.id)}/retry`, request, warnings);
  if (next) location.hash = runAddress(next.id);
}

/** @param {RunDetail} run */
async function cancel(run) {
  await ask({
    title: "Cancel this run?",
    body: h("p", { class: "muted" }, "It ends for good. What it has done on the phone stays done."),
    confirm: "Cancel run",
    dismiss: "Keep it",
    danger: true,
    submit: () => post(`${runPath(run.id)}/cancel`),
  });
}

/**
 * Posts `body`. If Studio refuses with a warning's code and the person insists, it posts again
 * with the flag that overrides that refusal.
 * @param {string} path
 * @param {Record<string, unknown>} body
 * @param {Warning[]} warnings
 * @returns {ReturnType<typeof postWithSecrets>}
 */
async function postPastWarnings(path, body, warnings) {
  try {
    return await postWithSecrets(path, body);
  } catch (error) {
    const warning = warnings.find(({ code }) => isRefusal(error, code));
    if (!warning || !(error instanceof Error)) throw error;
    const { flag, title, confirm } = warning;
    const insists = await ask({
      title,
      body: h("p", {}, capitalized(error.message)),
      confirm,
      danger: true,
    });
    return insists ? postPastWarnings(path, { ...body, [flag]: true }, warnings) : null;
  }
}
