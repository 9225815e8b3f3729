// The bar over the workflow: its name, whether it is saved, and the commands for the whole file.

import { fill, h } from "../dom.js";
import { ask, button, field, ignoreDoubleClicks, showModal } from "../ui.js";
import { menu, setAvailable, tool, toolbar } from "./controls.js";
import { edit, editor, isUnsaved, openDocument, redo, undo } from "./editor.js";
import { askForFile, askForNewFile } from "./file-picker.js";
import { revert, save } from "./files.js";
import { canRun, run } from "./trial.js";
import { onRedraw } from "./view.js";

/** @import { MenuItem } from "./controls.js" */

/** @param {AbortSignal} signal */
export function fileBar(signal) {
  const title = h("h1", { class: "clipped" });
  const file = h("span", { class: "clipped" });
  const state = h("span", { class: "saved", role: "status", "aria-label": "File" });

  const more = tool("File menu", "more", () => menu("File", more.getBoundingClientRect(), items()));
  const back = tool("Undo", "undo", undo);
  const forward = tool("Redo", "redo", redo);
  const saving = button("Save", save, { attributes: { title: "Save (Ctrl+S)" } });
  const running = button("Run all", run, {
    icon: "play",
    kind: "primary",
    attributes: { title: "Run all (Ctrl+Enter)" },
  });
  ignoreDoubleClicks(running);
  const tools = [tool("Open", "folder", askForFile), tool("New", "plus", askForNewFile)];

  onRedraw(signal, () => {
    const doc = openDocument();
    setText(title, doc?.title || (doc?.file ?? ""));
    setText(file, doc?.format === "flow" ? `${doc.file} · Maestro flow` : (doc?.file ?? ""));
    setText(state, isUnsaved() ? "Unsaved" : "Saved");
    state.classList.toggle("warn", isUnsaved());
    setAvailable(back, editor.past.length > 0);
    setAvailable(forward, editor.future.length > 0);
    setAvailable(saving, isUnsaved());
    setAvailable(running, canRun());
  });
  const name = h("div", { class: "name" }, title, h("p", {}, file, state));
  const bar = toolbar("Workflow", tools, more, back, forward, saving, running);
  return h("header", { class: "file-bar" }, name, bar);
}

/**
 * A screen reader announces a status whenever its text is set, even to the same.
 * @param {HTMLElement} element
 * @param {string} text
 */
function setText(element, text) {
  if (element.textContent !== text) fill(element, text);
}

function items() {
  /** @type {MenuItem[]} */
  const all = [{ label: "Keyboard shortcuts", icon: "question", action: showShortcuts }];
  if (isUnsaved()) all.unshift({ label: "Discard unsaved work", icon: "trash", action: discard });
  if (openDocument()?.can_edit)
    all.unshift({ label: "Change the title", icon: "edit", action: retitle });
  return all;
}

function retitle() {
  const title = h("input", { value: openDocument()?.title, required: true });
  const submit = () => edit({ op: "title", title: title.value });
  return ask({ title: "Change the title", body: field("Title", title), confirm: "Apply", submit });
}

function discard() {
  const body = h("p", {}, `What is not saved in ${openDocument()?.file} is thrown away.`);
  return ask({
    title: "Discard unsaved work?",
    body,
    confirm: "Discard",
    danger: true,
    submit: revert,
  });
}

const SHORTCUTS = [
  ["Ctrl+S, Ctrl+O", "Save, open"],
  ["Ctrl+Z, Ctrl+Shift+Z", "Undo, redo"],
  ["Ctrl+Enter", "Run all"],
  ["F6, Shift+F6", "Move among the phone, the steps and the source"],
  ["Arrows", "Move among elements, steps or buttons"],
  ["Enter", "Use the element, or edit the step"],
  ["Space", "Show all that can be done to it"],
  ["PageDown, PageUp", "Scroll the phone"],
  ["Backspace", "Press Back on the phone"],
];

function showShortcuts() {
  const rows = SHORTCUTS.map(([keys, effect]) => [h("dt", {}, keys), h("dd", {}, effect)]);
  const close = h("button", { class: "button" }, "Close");
  const content = [h("h2", {}, "Keyboard shortcuts"), h("dl", { class: "facts" }, rows), close];
  const form = h("form", { method: "dialog" }, content);
  return showModal(h("dialog", { class: "dialog", "aria-label": "Keyboard shortcuts" }, form));
}
