// The pane with the phone: which phone, what a click does, its keys, and what just happened.

import { get, post } from "../api.js";
import { h, reconcile, show } from "../dom.js";
import { icon } from "../icons.js";
import { runAddress, runPath } from "../parts.js";
import { queryString } from "../route.js";
import { blank, button, callout, ignoreDoubleClicks } from "../ui.js";
import { menu, setAvailable, tool, toolbar } from "./controls.js";
import { openDocument } from "./editor.js";
import { clickVerb, labelOf } from "./element-actions.js";
import { act, canAct, choosePhone, isRecording, look, phone } from "./phone.js";
import { Stage } from "./stage.js";
import { trial } from "./trial.js";
import { onRedraw, poll, redraw } from "./view.js";

/** @import { IconName } from "../icons.js" */
/** @import { Acted, PhoneElement, PhoneScreen } from "./types.js" */

const LOOK_MS = 700;
const LIST_PHONES_MS = 5000;

/** @param {AbortSignal} signal */
export function phonePane(signal) {
  const stage = new Stage(signal);
  const absence = h("div", { class: "absence" });
  const overlay = h("div", { class: "overlay", role: "status" });
  const pointed = h("div", { class: "pointed" });
  const outcome = h("div", { class: "last-action", role: "status" });
  ignoreDoubleClicks(overlay);

  onRedraw(signal, () => {
    show(absence, phone.screen ? null : { problem: phone.problem }, drawAbsence);
    if (phone.waiting) show(overlay, phone.waiting, drawApproval);
    else show(overlay, otherHolder(), drawHolder);
    const advice = phone.screen && adviceFor(phone.screen);
    if (stage.pointed && canAct()) show(pointed, describe(stage.pointed), drawPointed);
    else show(pointed, advice, (text) => h("div", { class: "muted clipped", title: text }, text));
    show(outcome, phone.outcome, ({ tone, text }) =>
      h("p", { class: tone }, icon(tone === "good" ? "check" : "alert"), h("span", {}, text)),
    );
  });
  poll(signal, LOOK_MS, look);

  return h(
    "section",
    { class: "pane phone-pane", "aria-label": "Phone" },
    h("header", {}, phoneChooser(signal), modes(signal, stage)),
    h("div", { class: "stand" }, stage.element, absence, overlay),
    h("footer", {}, phoneKeys(signal), pointed, outcome),
  );
}

/** @param {AbortSignal} signal */
function phoneChooser(signal) {
  const chooser = h("select", { "aria-label": "Phone" });
  chooser.addEventListener("change", () => choosePhone(chooser.value));
  /** @type {string[]} */
  let listed = [];
  onRedraw(signal, () => {
    const chosen = phone.name ?? phone.screen?.device ?? "";
    const names = Array.from(new Set([...listed, chosen, "sim"]));
    reconcile(chooser, names, String, (name) =>
      h("option", { value: name, disabled: !name }, name || "None"),
    );
    chooser.value = chosen;
    chooser.disabled = phone.isActing;
  });
  poll(signal, LIST_PHONES_MS, async () => {
    /** @type {{ phones: { name: string }[] }} */
    const { phones } = await get("/api/phones");
    listed = phones.map((it) => it.name);
    redraw();
  });
  return chooser;
}

/**
 * @param {AbortSignal} signal
 * @param {Stage} stage
 */
function modes(signal, stage) {
  const pause = () => {
    phone.isPaused = isRecording();
    phone.picking = null;
    redraw();
  };
  /** @param {"assert" | "read"} verb */
  const pick = (verb) => {
    phone.picking = phone.picking === verb ? null : verb;
    redraw();
    if (phone.picking) stage.element.focus();
  };
  const record = button("Record", pause, { icon: "record", kind: "quiet record" });
  const assert = button("Assert", () => pick("assert"), { icon: "check", kind: "quiet" });
  const read = button("Read", () => pick("read"), { icon: "eye", kind: "quiet" });
  onRedraw(signal, () => {
    record.ariaPressed = String(isRecording());
    assert.ariaPressed = String(phone.picking === "assert");
    read.ariaPressed = String(phone.picking === "read");
    setAvailable(record, Boolean(openDocument()?.can_edit));
    setAvailable(assert, isRecording());
    setAvailable(read, isRecording());
  });
  return toolbar("What a click does", record, assert, read);
}

/** @param {AbortSignal} signal */
function phoneKeys(signal) {
  /** @type {(label: string, picture: IconName, key: string) => HTMLElement} */
  const press = (label, picture, name) =>
    tool(label, picture, () => act({ type: "key", key: name }));
  const apps = tool("Open an app", "apps", () => showApps(apps));
  const swipes = tool("Swipe", "swipe", () => showSwipes(swipes));
  const keys = [
    press("Press Back", "back", "back"),
    press("Press Home", "home", "home"),
    press("Press Enter", "enter", "enter"),
    swipes,
    apps,
  ];
  onRedraw(signal, () => {
    for (const it of keys) setAvailable(it, canAct());
  });
  const bar = toolbar("Phone keys", keys);
  ignoreDoubleClicks(bar);
  return bar;
}

/** @param {HTMLElement} anchor */
async function showApps(anchor) {
  /** @type {{ apps: { package: string, label: string | null }[] }} */
  const { apps } = await get(`/api/author/apps${queryString({ device: phone.screen?.device })}`);
  if (apps.length === 0) throw new Error("The phone lists no apps.");
  const items = apps.map((app) => ({
    label: app.label ?? app.package,
    icon: /** @type {const} */ ("apps"),
    action: () => act({ type: "open_app", package: app.package }),
  }));
  menu("Apps", anchor.getBoundingClientRect(), items);
}

/** @param {HTMLElement} anchor */
function showSwipes(anchor) {
  const items = /** @type {const} */ (["up", "down", "left", "right"]).map((direction) => ({
    label: `Swipe ${direction}`,
    icon: direction,
    action: () => act({ type: "swipe", direction }),
  }));
  menu("Swipe", anchor.getBoundingClientRect(), items);
}

/** @param {{ problem: string | null }} state */
function drawAbsence({ problem }) {
  if (!problem) return blank("phone", "Looking for the phone…");
  const simulate = button("Use the simulated phone", () => choosePhone("sim"));
  return blank("phone", "No phone", h("p", {}, problem), phone.name !== "sim" && simulate);
}

/** The run that holds the phone. This page's own run is shown beside its steps instead. */
function otherHolder() {
  const holder = phone.screen?.holder;
  return holder?.run_id === trial.id ? null : holder;
}

/** @param {NonNullable<PhoneScreen["holder"]>} holder */
function drawHolder({ run_id, workflow, is_waiting }) {
  const verb = is_waiting ? "waits on" : "is using";
  return callout("info", `${workflow ?? "A run"} ${verb} this phone. `, runLink(run_id));
}

/** @param {string} id */
function runLink(id) {
  return h("a", { href: runAddress(id) }, "See the run");
}

/** @param {Acted} acted */
function drawApproval({ run_id, words, question }) {
  if (!question) return callout("info", `${words}… `, runLink(run_id));
  // An action that is in doubt is settled on its run's page.
  if (question.kind !== "approval") return callout("warn", `${question.message} `, runLink(run_id));
  /** @param {string} decision */
  const decide = (decision) =>
    post(`${runPath(run_id)}/${decision}`, { question: question.number });
  const choices = [
    button("Approve", () => decide("approve"), { kind: "small primary" }),
    button("Deny", () => decide("deny"), { kind: "small" }),
  ];
  return callout("warn", h("p", {}, question.message), h("div", { class: "actions" }, choices));
}

/** @param {PhoneScreen} screen */
function adviceFor({ holder, note }) {
  if (holder) return "A run holds the phone.";
  if (phone.picking) return `Click what to ${phone.picking}. Escape cancels.`;
  return note ?? "Click, type, scroll or drag. Right-click for more.";
}

/**
 * What a click on an element would do, and how a step would name it.
 * @param {PhoneElement} element
 */
function describe(element) {
  const verb = clickVerb(element);
  const fields = Object.entries(element.selector)
    .filter(([key]) => key !== "match")
    .map(([key, value]) => `${key}=${JSON.stringify(value)}`);
  const action = verb ? labelOf(verb) : "";
  return { action, selector: fields.join(" "), isFragile: element.is_fragile };
}

/** @param {ReturnType<typeof describe>} pointed */
function drawPointed({ action, selector, isFragile }) {
  const warning = isFragile && h("span", { class: "status waiting" }, "fragile");
  return h("p", {}, h("b", {}, action), h("code", { class: "clipped" }, selector), warning);
}
