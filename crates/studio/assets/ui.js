// The controls that every screen uses.

import { h } from "./dom.js";
import { icon } from "./icons.js";

/** @import { Attributes, Child } from "./dom.js" */
/** @import { IconName } from "./icons.js" */

const TOAST_MS = 6000;

/**
 * @typedef {object} ButtonOptions
 * @property {IconName} [icon]
 * @property {string} [kind] Any of `primary`, `danger`, `quiet`, `small` and `large`.
 * @property {boolean} [iconOnly] The label is then only a tooltip and a name for screen readers.
 * @property {Attributes} [attributes]
 */

/**
 * A button. It ignores clicks while `action` is under way, and shows an error that it throws.
 * @param {string} label
 * @param {() => unknown} action
 * @param {ButtonOptions} [options]
 */
export function button(label, action, options = {}) {
  const naming = options.iconOnly ? { title: label, "aria-label": label } : {};
  const element = h(
    "button",
    {
      type: "button",
      class: `button ${options.kind ?? ""} ${options.iconOnly ? "square" : ""}`,
      "data-focus": label,
      ...naming,
      ...options.attributes,
    },
    options.icon && icon(options.icon),
    !options.iconOnly && label,
  );
  element.addEventListener("click", () => whileBusy(element, action).catch(toastError));
  return element;
}

/**
 * Does `action` unless `element` is busy. A busy control is not disabled, so it keeps the focus.
 * @param {Element} element
 * @param {() => unknown} action
 */
export async function whileBusy(element, action) {
  if (element.ariaBusy === "true") return;
  element.ariaBusy = "true";
  try {
    await action();
  } finally {
    element.ariaBusy = null;
  }
}

/**
 * Has `area` ignore the second click of a double click. The first may have changed the dialog or
 * the screen, and so have brought a button under the pointer that nobody meant to press.
 * @param {HTMLElement} area
 */
export function ignoreDoubleClicks(area) {
  /** @param {MouseEvent} click */
  const swallow = (click) => {
    if (click.detail < 2) return;
    click.preventDefault();
    click.stopPropagation();
  };
  area.addEventListener("click", swallow, { capture: true });
}

/** Has a held key press no button, since a browser would press it once for each repeat. */
export function ignoreHeldKeys() {
  addEventListener("keydown", (event) => {
    const isPress = event.target instanceof HTMLButtonElement && ["Enter", " "].includes(event.key);
    if (isPress && event.repeat) event.preventDefault();
  });
}

/**
 * A control under its label.
 * @param {string} label
 * @param {HTMLElement} control
 * @param {Child} [hint]
 */
export function field(label, control, hint) {
  const note = hint && h("small", {}, hint);
  return h("label", { class: "labelled" }, h("span", {}, label), control, note);
}

/**
 * What was typed into the fields whose names begin with `prefix`, by the rest of each name.
 * @param {FormData} form
 * @param {string} prefix
 * @returns {Record<string, string>}
 */
export function filledIn(form, prefix) {
  const typed = Array.from(form).filter(([name, value]) => name.startsWith(prefix) && value !== "");
  return Object.fromEntries(typed.map(([name, value]) => [name.slice(prefix.length), `${value}`]));
}

/**
 * What a screen shows when it has nothing to list.
 * @param {IconName} picture
 * @param {string} title
 * @param {Child[]} advice
 */
export function blank(picture, title, ...advice) {
  return h("div", { class: "blank" }, icon(picture), h("h2", {}, title), ...advice);
}

/**
 * A message inside a page.
 * @param {"info" | "good" | "warn" | "bad"} tone
 * @param {Child[]} content
 */
export function callout(tone, ...content) {
  const picture = icon(tone === "good" ? "check" : "alert");
  return h("div", { class: `callout ${tone}` }, picture, h("div", {}, ...content));
}

/**
 * A passing message.
 * @param {string} text
 * @param {"good" | "bad"} [tone]
 */
export function toast(text, tone = "good") {
  const element = h("div", { class: `toast ${tone}` }, icon(tone === "good" ? "check" : "alert"));
  element.append(text);
  document.getElementById("toasts")?.append(element);
  setTimeout(() => element.remove(), TOAST_MS);
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {unknown} error */
export function toastError(error) {
  toast(messageOf(error), "bad");
}

/**
 * Shows `dialog` until it is closed, which gives the focus back to where it was.
 * @param {HTMLDialogElement} dialog
 * @returns {Promise<void>}
 */
export function showModal(dialog) {
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve();
    });
  });
}

/**
 * @typedef {object} Question
 * @property {string} title
 * @property {Child} [body]
 * @property {string} confirm The label of the button that agrees.
 * @property {string} [dismiss] The label of the other button.
 * @property {boolean} [danger]
 * @property {(form: FormData) => unknown} [submit] If it throws, the dialog stays and shows why.
 */

/**
 * Asks in a dialog, and says whether the person agreed.
 * @param {Question} question
 */
export async function ask({ title, body, confirm, dismiss = "Cancel", danger, submit }) {
  let agreed = false;
  const problem = h("p", { class: "problem", role: "alert" });
  const kind = danger ? "danger primary" : "primary";
  const agree = h("button", { class: `button ${kind}` }, confirm);
  const leave = button(dismiss, () => dialog.close());
  const actions = h("div", { class: "actions" }, leave, agree);
  ignoreDoubleClicks(actions);
  const form = h("form", {}, h("h2", {}, title), body, problem, actions);
  const dialog = h("dialog", { class: "dialog", "aria-label": title }, form);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    whileBusy(agree, async () => {
      await submit?.(new FormData(form));
      agreed = true;
      dialog.close();
    }).catch((error) => problem.replaceChildren(messageOf(error)));
  });
  await showModal(dialog);
  return agreed;
}
