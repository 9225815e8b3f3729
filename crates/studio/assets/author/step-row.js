// One step in the list: its words, its checks, its mistakes and how its last run went.

import { h } from "../dom.js";
import { icon } from "../icons.js";
import { duration } from "../parts.js";
import { button, ignoreDoubleClicks } from "../ui.js";
import { menu, toolbar } from "./controls.js";
import { actionsFor, recordAfter } from "./step-actions.js";
import { drawQuestion } from "./trial-bar.js";

/** @import { IconName } from "../icons.js" */
/** @import { Question } from "../types.js" */
/** @import { Diagnostic, DocStep, StepState } from "./types.js" */

/**
 * All that a row shows. It is drawn again only when this changes.
 * @typedef {object} Row
 * @property {DocStep} step
 * @property {number} number
 * @property {string | null} heading Set on the first step of a section.
 * @property {Diagnostic[]} diagnostics
 * @property {StepState | null} result
 * @property {Question | null} question
 * @property {string[] | null} actions The labels of what can be done, if it is selected.
 * @property {boolean} isInsertionPoint
 */

const UNCHECKED_PAYMENT = {
  severity: "warning",
  message: "It does not check the payee or the total as it pays",
  help: "it has no require",
};

/** @param {Row} row */
export function drawRow(row) {
  const { step, result, question } = row;
  const milliseconds = result?.milliseconds ?? null;
  const main = h(
    "div",
    { class: "body" },
    h("p", { class: "words" }, withValues(step.words), tags(step)),
    step.comment && h("p", { class: "comment" }, step.comment),
    step.description && h("p", { class: "comment" }, step.description),
    step.require && note("shield", "Only if ", step.require),
    step.class === "payment" && step.tool && !step.require && drawDiagnostic(UNCHECKED_PAYMENT),
    step.check && note("check", "Then ", step.check),
    row.diagnostics.map(drawDiagnostic),
    result?.state === "failed" && h("p", { class: "problem" }, result.detail),
    row.actions && row.actions.length > 0 && actionBar(step),
  );
  const element = h(
    "div",
    {
      class: "step",
      role: "group",
      "aria-label": `${row.number}. ${step.words}`,
      "aria-current": row.actions && "step",
      "data-step": step.id,
      "data-state": result?.state,
      "data-focus": "step",
      tabindex: -1,
      draggable: (step.can_move_up || step.can_move_down) && !question && "true",
    },
    result ? stateMark(result.state) : h("span", { class: "number" }, row.number),
    main,
    h("span", { class: "time" }, milliseconds !== null && duration(milliseconds)),
    question && drawQuestion(question),
  );
  element.style.setProperty("--depth", String(step.depth));
  const heading = row.heading && h("h3", {}, row.heading);
  return h("li", {}, heading, element, row.isInsertionPoint && insertionPoint());
}

/**
 * Sets placeholders apart from the words around them.
 * @param {string} words
 */
function withValues(words) {
  const parts = words.split(/(\{[a-z][\w.]*\})/);
  return parts.map((part, at) => (at % 2 === 1 ? h("var", {}, part) : part));
}

/** @param {DocStep} step */
function tags(step) {
  const risk = step.class?.replaceAll("_", " ") ?? "approval";
  const guess = step.inferred_class?.replaceAll("_", " ");
  const fragile = "It finds its element by position, which another screen size may change.";
  return [
    step.save_as && h("span", { class: "tag" }, `saves ${step.save_as}`),
    step.asks && h("span", { class: "status running" }, icon("shield"), risk),
    guess && !step.asks && h("span", { class: "status waiting" }, `${guess}?`),
    step.is_fragile && h("span", { class: "status waiting", title: fragile }, "fragile"),
  ];
}

/**
 * @param {IconName} picture
 * @param {string} lead
 * @param {string} words
 */
function note(picture, lead, words) {
  return h("p", { class: "note" }, icon(picture), h("span", {}, lead, withValues(words)));
}

/** @param {{ severity: string, message: string, help: string | null }} diagnostic */
export function drawDiagnostic({ severity, message, help }) {
  const text = h("span", {}, message, help && h("span", { class: "muted" }, ` (${help})`));
  return h("p", { class: `note ${severity}` }, icon("alert"), text);
}

/** @param {string} state */
function stateMark(state) {
  return h("span", { class: `mark ${state}`, role: "img", "aria-label": state });
}

/** @param {DocStep} step */
function actionBar(step) {
  const actions = actionsFor(step);
  const buttons = actions
    .filter((it) => it.prominent)
    .map(({ label, action, keys, icon }) =>
      button(label, action, { icon, kind: "small", attributes: { title: `${label} (${keys})` } }),
    );
  const showRest = () => menu("Step", more.getBoundingClientRect(), actionsFor(step));
  const more = button("More", showRest, { icon: "more", iconOnly: true, kind: "small" });
  const bar = toolbar("Step", buttons, buttons.length < actions.length && more);
  ignoreDoubleClicks(bar);
  return bar;
}

function insertionPoint() {
  const atEnd = button("Add at the end instead", () => recordAfter(null), { kind: "small quiet" });
  return h("div", { class: "insertion" }, icon("record"), "New steps go here", atEnd);
}
