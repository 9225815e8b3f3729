// The values that runs from this page give to parameters. They are kept only in memory.

import { h, show } from "../dom.js";
import { icon } from "../icons.js";
import { secretField, secretsIn } from "../secrets.js";
import { ask, button, field, filledIn } from "../ui.js";
import { openDocument } from "./editor.js";
import { onRedraw, redraw } from "./view.js";

/** @import { Doc, Missing, Parameter } from "./types.js" */
/** @typedef {{ parameters: Record<string, string>, secrets: Record<string, string> }} Values */

const PREFIX = "value:";

/** By file. @type {Map<string, Values>} */
const chosen = new Map();

/** @param {Doc} doc */
function chosenFor({ file }) {
  const values = chosen.get(file) ?? { parameters: {}, secrets: {} };
  chosen.set(file, values);
  return values;
}

/**
 * The chosen values of the parameters that the text still has.
 * @param {Doc} doc
 * @returns {Values}
 */
export function valuesFor(doc) {
  /** @type {(values: Record<string, string>, allowed: Parameter[]) => Record<string, string>} */
  const only = (values, allowed) => {
    const names = allowed.map((it) => it.name);
    return Object.fromEntries(Object.entries(values).filter(([name]) => names.includes(name)));
  };
  const { parameters, secrets } = chosenFor(doc);
  const plain = doc.parameters.filter((it) => !it.is_secret);
  const hidden = doc.parameters.filter((it) => it.is_secret || doc.format === "flow");
  return { parameters: only(parameters, plain), secrets: only(secrets, hidden) };
}

/**
 * Asks for what a run lacks. Gives null if the person declines.
 * @param {Doc} doc
 * @param {Missing[]} missing
 * @param {Record<string, string>} saved What the last run saved, as suggestions.
 * @returns {Promise<Values | null>}
 */
export async function askForMissing(doc, missing, saved) {
  const suggestions = new Map(Object.entries(saved));
  const body = missing.map(({ name, is_secret, why }) => {
    if (is_secret) return secretField(name, true);
    const value = suggestions.get(name);
    return valueField(doc, name, h("input", { name: PREFIX + name, value, required: true }), why);
  });
  /** @type {Values | null} */
  let given = null;
  await ask({
    title: "The run needs these",
    body,
    confirm: "Run",
    submit: (form) => {
      given = { parameters: filledIn(form, PREFIX), secrets: secretsIn(form) };
      Object.assign(chosenFor(doc).parameters, given.parameters);
    },
  });
  return given;
}

/**
 * A parameter's field. A Maestro flow declares no secrets, so there any value can be made one.
 * @param {Doc} doc
 * @param {string} name
 * @param {HTMLInputElement} input
 * @param {string} hint
 */
function valueField(doc, name, input, hint) {
  const plain = field(name, input, hint);
  if (doc.format !== "flow") return plain;
  const makeSecret = () => {
    const secret = secretField(name, input.required);
    group.replaceWith(secret);
    secret.focus();
  };
  const group = h("div", {}, plain);
  group.append(button(`Make ${name} a secret`, makeSecret, { icon: "lock", kind: "small quiet" }));
  return group;
}

/** @param {Doc} doc */
async function askForValues(doc) {
  const values = chosenFor(doc);
  const earlier = new Map(Object.entries(values.parameters));
  const fields = doc.parameters.map(({ name, is_secret, description, default: placeholder }) => {
    if (is_secret || Object.hasOwn(values.secrets, name)) return secretField(name, false);
    const input = h("input", { name: PREFIX + name, value: earlier.get(name), placeholder });
    return valueField(doc, name, input, description);
  });
  const note = "These are for runs from this page. The file does not change.";
  await ask({
    title: "Parameters",
    body: [h("p", { class: "muted" }, note), ...fields],
    confirm: "Use these",
    submit: (form) => {
      values.parameters = filledIn(form, PREFIX);
      Object.assign(values.secrets, secretsIn(form));
    },
  });
  redraw();
}

/**
 * The parameters with their values, as one button that changes them.
 * @param {AbortSignal} signal
 */
export function parameterBar(signal) {
  const bar = h("div");
  const onclick = () => {
    const doc = openDocument();
    if (doc) askForValues(doc);
  };
  onRedraw(signal, () => {
    const doc = openDocument();
    const chips = doc?.parameters.length ? doc.parameters.map((it) => chipFor(doc, it)) : null;
    show(bar, chips, (all) => {
      const attributes = { class: "parameters", "data-focus": "parameters", onclick };
      return h(
        "button",
        attributes,
        h("span", { class: "muted" }, "Parameters"),
        all.map(drawChip),
      );
    });
  });
  return bar;
}

/**
 * @param {Doc} doc
 * @param {Parameter} parameter
 */
function chipFor(doc, { name, is_secret, default: usual }) {
  const isSecret = is_secret || Object.hasOwn(chosenFor(doc).secrets, name);
  const value = new Map(Object.entries(chosenFor(doc).parameters)).get(name) ?? usual;
  return { name, isSecret, value: isSecret ? null : value };
}

/** @param {ReturnType<typeof chipFor>} chip */
function drawChip({ name, isSecret, value }) {
  const shown = value && h("span", { class: "clipped" }, value);
  return h("span", { class: "chip" }, isSecret && icon("lock"), h("code", {}, name), shown);
}
