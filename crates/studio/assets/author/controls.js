// Controls that keep the number of Tab stops small: toolbars, popups and menus.

import { h } from "../dom.js";
import { icon } from "../icons.js";
import { button, showModal, toastError } from "../ui.js";

/** @import { Child } from "../dom.js" */
/** @import { IconName } from "../icons.js" */

/**
 * @typedef {object} MenuItem
 * @property {string} label
 * @property {IconName} icon
 * @property {() => unknown} action
 * @property {string} [keys] The shortcut that does the same.
 */

const MARGIN = 8;
/** The shortcuts that go on while their keys are held. Any other could pay or delete twice. */
const REPEATING = /^((Alt\+)?(Up|Down|Left|Right)|Ctrl\+(Shift\+)?[YZ])$/;

/**
 * Does `action` for a key or a gesture, and shows an error that it throws.
 * @param {() => unknown} action
 */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    toastError(error);
  }
}

/**
 * Buttons that share one Tab stop. The arrow keys move among them.
 * @param {string} label
 * @param {Child[]} children
 */
export function toolbar(label, ...children) {
  const bar = h("div", { class: "tools", role: "toolbar", "aria-label": label }, ...children);
  /** @param {Element | null} stop */
  const putStopOn = (stop) => {
    for (const it of bar.querySelectorAll("button")) it.tabIndex = it === stop ? 0 : -1;
  };
  putStopOn(bar.querySelector("button"));
  bar.addEventListener("click", ignoreIfUnavailable, { capture: true });
  bar.addEventListener("focusin", () => putStopOn(document.activeElement));
  bar.addEventListener("keydown", (event) => moveFocus(event, bar, "ArrowLeft", "ArrowRight"));
  return bar;
}

/**
 * A toolbar's button that shows only its icon.
 * @param {string} label
 * @param {IconName} picture
 * @param {() => unknown} action
 */
export function tool(label, picture, action) {
  return button(label, action, { icon: picture, iconOnly: true, kind: "quiet" });
}

/** @param {Event} event */
function ignoreIfUnavailable(event) {
  const { target } = event;
  if (target instanceof Element && target.closest("[aria-disabled]")) event.stopPropagation();
}

/**
 * Moves the focus among the buttons of `group`, if one of the two keys is pressed.
 * @param {KeyboardEvent} event
 * @param {HTMLElement} group
 * @param {string} previousKey
 * @param {string} nextKey
 */
export function moveFocus(event, group, previousKey, nextKey) {
  if (event.key !== previousKey && event.key !== nextKey) return;
  event.preventDefault();
  const buttons = Array.from(group.querySelectorAll("button")).filter((it) => it.offsetParent);
  const from = buttons.findIndex((it) => it.matches(":focus"));
  buttons.at((from + (event.key === nextKey ? 1 : -1)) % buttons.length)?.focus();
}

/**
 * Switches a toolbar's button on or off. Unlike a disabled button, it keeps the focus.
 * @param {HTMLElement} control
 * @param {boolean} isAvailable
 */
export function setAvailable(control, isAvailable) {
  control.ariaDisabled = isAvailable ? null : "true";
}

/**
 * Shows `content` under `anchor`, or over it if there is no room. Escape or a click outside closes it.
 * @param {string} label
 * @param {DOMRect} anchor
 * @param {Child} content
 */
export function popup(label, anchor, content) {
  const dialog = h("dialog", { class: "author-popup", "aria-label": label }, content);
  dialog.addEventListener("pointerdown", (event) => event.target === dialog && dialog.close());
  dialog.addEventListener("contextmenu", (event) => {
    if (!(event.target instanceof HTMLInputElement)) event.preventDefault();
  });
  showModal(dialog);
  const { width, height } = dialog.getBoundingClientRect();
  const fitsBelow = anchor.bottom + height + MARGIN <= innerHeight;
  const top = fitsBelow ? anchor.bottom + 4 : anchor.top - height - 4;
  const left = Math.min(anchor.left, innerWidth - width - MARGIN);
  dialog.style.top = `${Math.max(MARGIN, top)}px`;
  dialog.style.left = `${Math.max(MARGIN, left)}px`;
  return dialog;
}

/**
 * @param {string} label
 * @param {DOMRect} anchor
 * @param {MenuItem[]} items
 */
export function menu(label, anchor, items) {
  const entries = items.map((item) => {
    const onclick = () => {
      dialog.close();
      attempt(item.action);
    };
    const keys = item.keys && h("kbd", { "aria-hidden": "true" }, item.keys);
    return h("button", { role: "menuitem", onclick }, icon(item.icon), item.label, keys);
  });
  const list = h("div", { role: "menu" }, entries);
  list.addEventListener("keydown", (event) => moveFocus(event, list, "ArrowUp", "ArrowDown"));
  const dialog = popup(label, anchor, list);
}

/**
 * A key press as shortcuts are written: `Ctrl+Shift+Z`. Command counts as Ctrl.
 * @param {KeyboardEvent} event
 */
function shortcutOf({ ctrlKey, metaKey, altKey, shiftKey, key, code }) {
  // On a keyboard with no Latin letters, a key's place stands for its letter.
  const letter = /^[ -~]$/.test(key) ? key.toUpperCase() : code.replace(/^Key/, "");
  const name = key.length === 1 ? letter : key.replace(/^Arrow/, "");
  const held = [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && "Shift"];
  return [...held, key === " " ? "Space" : name].filter(Boolean).join("+");
}

/**
 * Does what `shortcuts` has for a key press, and says whether it had anything.
 * @param {KeyboardEvent} event
 * @param {Record<string, () => unknown>} shortcuts
 */
export function dispatch(event, shortcuts) {
  const shortcut = shortcutOf(event);
  const action = shortcuts[shortcut];
  if (!action) return false;
  event.preventDefault();
  if (!event.repeat || REPEATING.test(shortcut)) attempt(action);
  return true;
}
