// Small pieces that the screens share.

import { h } from "./dom.js";
import { icon } from "./icons.js";
import { href } from "./route.js";

/** @import { Child } from "./dom.js" */
/** @import { Value } from "./types.js" */

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

/** @param {string} text */
export function capitalized(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * Such as "1 row" or "1,200 rows".
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} milliseconds */
export function duration(milliseconds) {
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  if (milliseconds < MINUTE) return `${(milliseconds / 1000).toFixed(1)} s`;
  if (milliseconds < HOUR) return `${Math.floor(milliseconds / MINUTE)} min`;
  return `${(milliseconds / HOUR).toFixed(1)} h`;
}

/** @param {string} time */
export function fullTime(time) {
  return new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
}

/** @param {string} time */
function agoInWords(time) {
  const age = Date.now() - Date.parse(time);
  if (age < MINUTE) return "just now";
  if (age < HOUR) return `${Math.floor(age / MINUTE)} min ago`;
  if (age < DAY) return `${Math.floor(age / HOUR)} h ago`;
  return new Date(time).toLocaleDateString([], { dateStyle: "medium" });
}

/**
 * How long ago `time` was. It stays true while the page is open.
 * @param {string} time
 */
export function ago(time) {
  return h("time", { class: "ago", datetime: time, title: fullTime(time) }, agoInWords(time));
}

setInterval(() => {
  for (const element of document.querySelectorAll("time.ago")) {
    element.textContent = agoInWords(element.getAttribute("datetime") ?? "");
  }
}, MINUTE / 2);

/** @param {{ title: string | null, workflow: string }} batch */
export function titleOf({ title, workflow }) {
  return title || workflow;
}

/** @param {string | undefined} status That of a run or a batch, if it is known. */
export function hasEnded(status) {
  return status === "completed" || status === "failed" || status === "cancelled";
}

/** @param {string} status */
export function statusBadge(status) {
  const tone = status === "stopped" ? "interrupted" : status;
  return h("span", { class: `status ${tone}` }, capitalized(status));
}

/**
 * Text from a phone or a user. Its direction marks cannot reorder what stands around it.
 * @param {string} text
 */
export function quoted(text) {
  return h("bdi", {}, text);
}

/**
 * A line of small facts, parted by dots.
 * @param {Child[]} facts
 */
export function byline(...facts) {
  const shown = facts.filter(Boolean).map((fact) => h("span", {}, fact));
  return h("p", { class: "byline" }, shown);
}

/**
 * Names beside their values. A row with no value is left out.
 * @param {[string, Child][]} rows
 */
export function facts(rows) {
  const shown = rows.filter(([, value]) => value);
  const terms = shown.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]);
  return h("dl", { class: "facts" }, terms);
}

/**
 * The values that a decision turns on, in large type.
 * @param {Value[]} values
 */
export function figures(values) {
  const tiles = values.map(({ name, value }) => {
    const size = value.length > 40 ? "long" : null;
    return h("div", { class: size }, h("dt", {}, name), h("dd", {}, quoted(value || "–")));
  });
  return values.length > 0 && h("dl", { class: "figures" }, tiles);
}

/**
 * The texts of a phone's screen.
 * @param {string[]} texts
 */
export function labels(texts) {
  return h("div", { class: "labels" }, texts.map(quoted));
}

/**
 * @param {string} label
 * @param {string} address
 */
export function backLink(label, address) {
  return h("a", { class: "back", href: address }, icon("back"), label);
}

/** @param {string} id */
export function runAddress(id) {
  return href(`runs/${encodeURIComponent(id)}`);
}

/**
 * The path of a run in the API.
 * @param {string} id
 */
export function runPath(id) {
  return `/api/runs/${encodeURIComponent(id)}`;
}
