// The open file: its text, its edits, and undo. It outlives a visit to another screen.

import { post } from "../api.js";
import { toast } from "../ui.js";
import { keepDraft } from "./drafts.js";
import { redraw, view } from "./view.js";

/** @import { Doc, Edit } from "./types.js" */

/**
 * The file as it was last read or written. Both values are null if there was none.
 * @typedef {{ version: string | null, text: string | null }} Base
 */

/**
 * A point in the history. It remembers its base, so that undoing to a text from before an outside
 * change brings the conflict back, and cannot overwrite that change.
 * @typedef {{ doc: Doc, base: Base }} Revision
 */

const HISTORY_LIMIT = 200;
/** Keys that are pressed closer together than this are undone as one. */
const TYPING_BURST_MS = 1000;
const CHECK_DELAY_MS = 250;

export const editor = {
  /** @type {Revision | null} */
  current: null,
  /** @type {Revision[]} */
  past: [],
  /** @type {Revision[]} */
  future: [],
  /** How many changes are under way. Meanwhile the text cannot be typed in. */
  pending: 0,
};

/** @type {Promise<unknown>} */
let lastChange = Promise.resolve();
let lastTypedAt = 0;
let checkTimer = 0;

/** @returns {Doc | null} */
export function openDocument() {
  return editor.current?.doc ?? null;
}

export function isUnsaved() {
  return editor.current !== null && editor.current.doc.text !== editor.current.base.text;
}

/**
 * Does `work` once the earlier changes have ended, so that each starts from the latest text.
 * @template Result
 * @param {() => Promise<Result> | Result} work
 * @returns {Promise<Result>}
 */
export async function inTurn(work) {
  const change = lastChange.then(work);
  lastChange = change.catch(() => {});
  editor.pending += 1;
  redraw();
  try {
    return await change;
  } finally {
    editor.pending -= 1;
    redraw();
  }
}

/**
 * Shows a text that has no history.
 * @param {Revision} revision
 */
export function begin(revision) {
  forgetHistory();
  moveTo(revision);
}

/** Undo must not bring back the plain text of what is now a secret. */
export function forgetHistory() {
  editor.past = [];
  editor.future = [];
}

/**
 * Shows a changed text, which can be undone.
 * @param {Doc} doc
 * @param {Base} [base]
 */
export function commit(doc, base) {
  if (!editor.current) return;
  editor.past = [...editor.past, editor.current].slice(-HISTORY_LIMIT);
  editor.future = [];
  lastTypedAt = 0;
  moveTo({ doc, base: base ?? editor.current.base });
}

/** @param {Revision} revision */
function moveTo(revision) {
  editor.current = revision;
  if (!revision.doc.steps.some((step) => step.id === view.insertAfter)) view.insertAfter = null;
  updateDraft();
  redraw();
}

/** Has Studio keep the text for as long as it is not saved. */
export function updateDraft() {
  if (!editor.current) return;
  const { doc, base } = editor.current;
  keepDraft(doc.file, isUnsaved() ? { version: base.version, text: doc.text } : null);
}

/**
 * Has Studio make an edit, which keeps the text's comments and layout.
 * @param {Edit} change
 */
export function edit(change) {
  return inTurn(async () => {
    const doc = openDocument();
    if (!doc) return;
    const reply = await post("/api/author/edit", { file: doc.file, text: doc.text, edit: change });
    view.step = reply.step ?? view.step;
    view.warnings = reply.warnings;
    commit(reply.document);
    for (const note of reply.notes) toast(note);
  });
}

/**
 * Takes what was typed in the source at once. Its steps and errors follow after a pause.
 * @param {string} text
 */
export function typeText(text) {
  if (!editor.current) return;
  const doc = { ...editor.current.doc, text };
  if (Date.now() - lastTypedAt > TYPING_BURST_MS) commit(doc);
  else moveTo({ ...editor.current, doc });
  lastTypedAt = Date.now();
  checkSoon();
}

export function checkSoon() {
  clearTimeout(checkTimer);
  // If Studio is away, the text is checked when it is back.
  checkTimer = setTimeout(() => check().catch(() => {}), CHECK_DELAY_MS);
}

/** Brings the steps and errors up to date with the text. */
async function check() {
  const revision = editor.current;
  if (!revision) return;
  const { file, text } = revision.doc;
  revision.doc = await post("/api/author/check", { file, text });
  redraw();
}

export function undo() {
  return inTurn(() => travel(editor.past, editor.future));
}

export function redo() {
  return inTurn(() => travel(editor.future, editor.past));
}

/**
 * @param {Revision[]} from
 * @param {Revision[]} to
 */
function travel(from, to) {
  const revision = from.pop();
  if (!revision || !editor.current) return;
  to.push(editor.current);
  view.warnings = [];
  lastTypedAt = 0;
  moveTo(revision);
  checkSoon();
}
