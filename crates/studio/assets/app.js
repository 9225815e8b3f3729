// The frame around the screens: the tabs, the router and the state of the connection.

import { listen, me, stayConnected } from "./api.js";
import { fill, h, show } from "./dom.js";
import { icon } from "./icons.js";
import { currentRoute } from "./route.js";
import { blank, button, callout, ignoreHeldKeys, messageOf } from "./ui.js";

/** @import { IconName } from "./icons.js" */

/**
 * @typedef {object} Screen
 * @property {string} name
 * @property {string} label
 * @property {IconName} picture
 * @property {string} module Its `mount(root)` fills `root`, and gives a function that unmounts.
 */

/** @type {Screen} */
const INBOX = { name: "inbox", label: "Inbox", picture: "inbox", module: "./inbox/page.js" };
/** @type {Screen[]} */
const SCREENS = [
  { name: "author", label: "Author", picture: "edit", module: "./author/page.js" },
  INBOX,
  { name: "runs", label: "Runs", picture: "runs", module: "./runs/page.js" },
  { name: "phones", label: "Phones", picture: "phone", module: "./phones.js" },
];

const page = part("page");
const count = h("span", { class: "count" });
/** The role that the frame is drawn for, or nothing while no screen is shown. */
let role = "";
let label = "";
let visits = 0;
let unmount = () => {};

/** @param {string} id */
function part(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

function screens() {
  return role === "owner" ? SCREENS : [INBOX];
}

function drawTabs() {
  const tabs = screens().map((screen) => {
    const link = { href: `#/${screen.name}`, "data-screen": screen.name };
    return h("a", link, icon(screen.picture), screen.label, screen === INBOX && count);
  });
  fill(part("tabs"), tabs);
}

function drawTitle() {
  const waiting = count.textContent ? `(${count.textContent}) ` : "";
  document.title = `${waiting}${label ? `${label} · ` : ""}Tapline Studio`;
}

function leaveScreen() {
  visits += 1;
  unmount();
  unmount = () => {};
  fill(page);
  page.scrollTop = 0;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

async function enterScreen() {
  if (!role) return;
  const [name] = currentRoute().path;
  const screen = screens().find((it) => it.name === name) ?? screens()[0] ?? INBOX;
  if (screen.name !== name) history.replaceState(null, "", `#/${screen.name}`);
  for (const tab of part("tabs").children) {
    tab.ariaCurrent = tab.getAttribute("data-screen") === screen.name ? "page" : null;
  }
  label = screen.label;
  drawTitle();

  leaveScreen();
  const visit = visits;
  try {
    const { mount } = await import(screen.module);
    if (visit !== visits) return;
    // On the first visit the focus stays at the top, so that Tab reaches the tabs.
    if (visit > 1) page.focus();
    unmount = mount(page);
  } catch (error) {
    const reload = button("Reload", () => location.reload());
    if (visit === visits)
      fill(page, blank("alert", "This screen did not load", messageOf(error), reload));
  }
}

/** @param {string | null} text */
function warn(text) {
  show(part("connection"), text, (words) => callout("warn", words));
}

function onConnected() {
  warn(null);
  const name = h("span", { class: "clipped", title: me.folder }, me.name);
  fill(part("identity"), icon("person"), name);
  if (role === me.role) return;
  role = me.role;
  drawTabs();
  enterScreen();
}

function onRefused() {
  // The owner's screen may hold work that is not saved, and the new link's cookie revives it.
  if (role === "owner") {
    warn("This link no longer works. Open Studio's new link in another tab, and this one goes on.");
    return;
  }
  warn(null);
  if (page.querySelector("#refused")) return;
  role = "";
  leaveScreen();
  fill(part("tabs"));
  fill(part("identity"));
  fill(count);
  drawTitle();
  const advice = [
    h("p", {}, "If you were invited, it may have been revoked. Ask for a new one."),
    h("p", {}, "If you started Studio, open the link that it printed."),
  ];
  fill(page, h("div", { id: "refused" }, blank("lock", "This link does not work", advice)));
}

listen("connected", onConnected);
listen("refused", onRefused);
listen("unreachable", () => warn("Studio does not answer. This page goes on when it is back."));
listen("inbox", (inbox) => {
  fill(count, inbox.count > 0 && inbox.count);
  drawTitle();
});
addEventListener("hashchange", enterScreen);
ignoreHeldKeys();
stayConnected();
