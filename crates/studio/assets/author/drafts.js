// Unsaved text. Studio keeps it on disk, so it outlives a reload, a closed tab and Studio itself.

import { get, isRefusal, listen, post } from "../api.js";
import { messageOf, toast } from "../ui.js";

/** @import { Draft } from "./types.js" */

/**
 * What Studio has yet to hear, by file. Null removes the draft.
 * @type {Map<string, Omit<Draft, "file"> | null>}
 */
const unsent = new Map();
let sending = Promise.resolve();

/**
 * @param {string} file
 * @param {Omit<Draft, "file"> | null} draft
 */
export function keepDraft(file, draft) {
  unsent.set(file, draft);
  flushDrafts();
}

/** Sends one request at a time, so that an older text never lands after a newer one. */
function flushDrafts() {
  sending = sending.then(sendAll).catch((error) => {
    if (isRefusal(error, "unreachable", "unauthorized")) return;
    toast(`Unsaved work is only in this tab: ${messageOf(error)}`, "bad");
  });
  return sending;
}

async function sendAll() {
  for (const [file, draft] of Array.from(unsent)) {
    await post("/api/author/draft", { file, ...draft });
    if (unsent.get(file) === draft) unsent.delete(file);
  }
}

/**
 * The drafts of this folder, newest first.
 * @returns {Promise<Draft[]>}
 */
export async function listDrafts() {
  await flushDrafts();
  return (await get("/api/author/drafts")).drafts;
}

listen("connected", flushDrafts);
addEventListener("beforeunload", (event) => {
  if (Array.from(unsent.values()).some(Boolean)) event.preventDefault();
});
