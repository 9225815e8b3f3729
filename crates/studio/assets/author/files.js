// Opening and saving, and noticing what another program does to the open file.

import { get, isRefusal, post } from "../api.js";
import { queryString } from "../route.js";
import { toast } from "../ui.js";
import { keepDraft, listDrafts } from "./drafts.js";
import { begin, commit, editor, inTurn, isUnsaved, updateDraft } from "./editor.js";
import { redraw, view } from "./view.js";

/** @import { Base, Revision } from "./editor.js" */

/** The last base that the file was found to differ from. @type {Base | null} */
let outdated = null;

/** Whether both this page and another program have changed the file. */
export function isInConflict() {
  return editor.current?.base === outdated && outdated !== null && isUnsaved();
}

/**
 * The file as it is on disk.
 * @param {string} file
 * @returns {Promise<Revision>}
 */
export async function readFile(file) {
  const { version, document: doc } = await get(`/api/author/file${queryString({ file })}`);
  return { doc, base: { version, text: doc.text } };
}

/**
 * @param {string} file
 * @returns {Promise<string | null>} Null if there is no such file.
 */
async function versionOf(file) {
  return (await get(`/api/author/version${queryString({ file })}`)).version;
}

/**
 * Opens a file, with its unsaved work if it has any.
 * @param {string} file
 */
export async function openFile(file) {
  await inTurn(async () => {
    const saved = (await versionOf(file)) === null ? null : await readFile(file);
    // `./pay.json` and a link to it are one file, whose draft goes by Studio's name for it.
    const name = saved?.doc.file ?? file;
    const draft = (await listDrafts()).find((it) => it.file === name);
    if (!draft) return switchTo(saved ?? (await readFile(file)));
    if (saved?.doc.text === draft.text) return switchTo(saved);
    const doc = await post("/api/author/check", { file, text: draft.text });
    const isUntouched = saved && saved.base.version === draft.version;
    switchTo({ doc, base: isUntouched ? saved.base : { version: draft.version, text: null } });
  });
  await noticeOutsideChange();
}

/**
 * Starts a workflow. No file is written until it is saved.
 * @param {string} file
 * @param {string} title
 */
export function newFile(file, title) {
  return inTurn(async () => {
    const doc = await post("/api/author/new", { file, title });
    if ((await listDrafts()).some((draft) => draft.file === doc.file)) {
      throw new Error(`${doc.file} has unsaved work. Open it, or choose another name.`);
    }
    switchTo({ doc, base: { version: null, text: null } });
  });
}

/** @param {Revision} revision */
function switchTo(revision) {
  view.step = null;
  view.insertAfter = null;
  view.warnings = [];
  begin(revision);
}

/** Saves, unless another program has changed the file. */
export function save() {
  return inTurn(async () => {
    if (!editor.current || !isUnsaved()) return;
    const { doc, base } = editor.current;
    try {
      const body = { file: doc.file, text: doc.text, version: base.version };
      base.version = (await post("/api/author/save", body)).version;
    } catch (error) {
      if (!isRefusal(error, "conflict")) throw error;
      outdated = base;
      throw new Error(`Not saved: another program has changed ${doc.file}.`);
    }
    base.text = doc.text;
    outdated = null;
    updateDraft();
  });
}

/** Ends a conflict by saving this page's text under a free name, and opens that file. */
export function saveAsCopy() {
  return inTurn(async () => {
    if (!editor.current) return;
    const { doc, base } = editor.current;
    const body = { file: doc.file, text: doc.text, version: base.version, or_copy: true };
    const { file } = await post("/api/author/save", body);
    keepDraft(doc.file, null);
    begin(await readFile(file));
    toast(`Saved as ${file}.`);
  });
}

/**
 * Ends a conflict by saving over the version that the person has seen, and no later one.
 * @param {Revision} theirs
 */
export function saveOver(theirs) {
  return inTurn(async () => {
    if (!editor.current) return;
    const { doc } = editor.current;
    const body = { file: doc.file, text: doc.text, version: theirs.base.version };
    const { version } = await post("/api/author/save", body).catch((error) => {
      if (!isRefusal(error, "conflict")) throw error;
      throw new Error(`Not saved: ${doc.file} has changed again. Compare once more.`);
    });
    const base = { version, text: doc.text };
    commit(doc, base);
    editor.past.push({ doc: theirs.doc, base });
    toast("Saved. Undo brings their version back.");
  });
}

/** Goes back to the file on disk, or closes a file that has none. */
export function revert() {
  return inTurn(async () => {
    if (!editor.current) return;
    const { doc, base } = editor.current;
    if (base.version === null && !isInConflict()) {
      keepDraft(doc.file, null);
      editor.current = null;
      return;
    }
    const saved = await readFile(doc.file);
    commit(saved.doc, saved.base);
    toast("This is the file on disk. Undo brings your changes back.");
  });
}

/** Follows a change on disk if nothing here is unsaved, and otherwise shows the conflict. */
export async function noticeOutsideChange() {
  const revision = editor.current;
  if (!revision || editor.pending > 0) return;
  const { file } = revision.doc;
  const known = revision.base.version;
  const hasMovedOn = () =>
    editor.current !== revision || editor.pending > 0 || revision.base.version !== known;

  const version = await versionOf(file);
  if (hasMovedOn()) return;
  if (version === known) {
    outdated = null;
  } else if (version === null) {
    Object.assign(revision.base, { version: null, text: null });
    outdated = null;
    updateDraft();
    toast(`${file} is no longer on disk. Save writes it again.`, "bad");
  } else if (isUnsaved()) {
    outdated = revision.base;
  } else {
    const saved = await readFile(file);
    if (!hasMovedOn()) begin(saved);
  }
  redraw();
}
