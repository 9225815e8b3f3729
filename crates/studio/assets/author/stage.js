// The phone's picture, with a box over each element, under the mouse and the keyboard.

import { fill, h } from "../dom.js";
import { attempt, dispatch } from "./controls.js";
import { askForText, clickVerb, showElementMenu, use } from "./element-actions.js";
import { onSwipe, onWheelTurn } from "./gestures.js";
import { act, canAct, phone } from "./phone.js";
import { onRedraw, redraw } from "./view.js";

/** @import { Target } from "./element-actions.js" */
/** @import { PhoneElement, PhoneScreen } from "./types.js" */

/** One Tab stop, in which the arrow keys move among the elements. */
export class Stage {
  /** The element that is outlined. @type {PhoneElement | undefined} */
  pointed;
  /** @type {PhoneScreen | null} */
  #screen = null;
  /** The boxes, in the order of the screen's elements. @type {HTMLElement[]} */
  #boxes = [];
  #picture = h("img", { alt: "", draggable: "false" });
  element = h("div", {
    class: "stage",
    role: "listbox",
    tabindex: 0,
    "aria-label": "Phone screen",
  });

  /** @param {AbortSignal} signal */
  constructor(signal) {
    const stage = this.element;
    onSwipe(stage, (direction) => canAct() && act({ type: "swipe", direction }));
    onWheelTurn(stage, (direction) => this.#scroll(direction));
    stage.addEventListener("pointermove", (event) => this.#point(this.#elementOf(event)));
    stage.addEventListener("pointerleave", () => {
      if (!stage.matches(":focus-visible") && !document.querySelector("dialog")) this.#point();
    });
    stage.addEventListener("click", (event) => {
      this.#point(this.#elementOf(event));
      // The second click of a double click may land on the next screen.
      if (event.detail < 2) attempt(() => this.#click());
    });
    stage.addEventListener("contextmenu", (event) => {
      event.preventDefault();
      if (event.target !== stage) this.#point(this.#elementOf(event));
      this.#showMenu();
    });
    stage.addEventListener("keydown", (event) => this.#onKey(event));
    onRedraw(signal, () => this.#draw());
  }

  #draw() {
    const { screen } = phone;
    this.element.hidden = !screen;
    this.element.ariaBusy = String(phone.isActing);
    this.element.dataset.picking = phone.picking ?? "";
    if (screen && screen !== this.#screen) this.#drawScreen(screen);
    for (const [at, box] of this.#boxes.entries()) {
      box.ariaSelected = String(this.#screen?.elements[at] === this.pointed);
    }
    const outlined = this.#boxes.find((box) => box.ariaSelected === "true");
    this.element.ariaActiveDescendantElement = outlined ?? null;
  }

  /** @param {PhoneScreen} screen */
  #drawScreen(screen) {
    const before = JSON.stringify(this.pointed?.selector);
    this.pointed = screen.elements.find((it) => JSON.stringify(it.selector) === before);
    this.#screen = screen;
    // The smallest boxes come last and so lie on top, where the mouse finds them.
    this.#boxes = screen.elements.map((element) => elementBox(element, screen));
    // While a run holds the phone its size may be unknown, and the frame keeps its shape.
    const ratio = screen.width / screen.height;
    if (ratio > 0) this.element.style.setProperty("--ratio", String(ratio));
    if (screen.image) this.#picture.src = screen.image;
    fill(this.element, screen.image && this.#picture, this.#boxes);
  }

  /** @param {Event} event */
  #elementOf(event) {
    return this.#screen?.elements[this.#boxes.findIndex((box) => box.contains(nodeOf(event)))];
  }

  /** @param {PhoneElement} [element] */
  #point(element) {
    if (element === this.pointed) return;
    this.pointed = element;
    redraw();
  }

  /**
   * @param {PhoneElement | undefined} element
   * @returns {Target | null}
   */
  #target(element) {
    const screen = this.#screen;
    if (!element || !screen || !canAct()) return null;
    const box = this.#boxes[screen.elements.indexOf(element)].getBoundingClientRect();
    return { element, screen, box };
  }

  #click() {
    const target = this.#target(this.pointed);
    const verb = target && clickVerb(target.element);
    return verb && use(verb, target);
  }

  #showMenu() {
    const target = this.#target(this.pointed);
    if (target) showElementMenu(target);
  }

  /**
   * Scrolls the innermost list around the outlined element, or else the largest list.
   * @param {"forward" | "backward"} direction
   */
  #scroll(direction) {
    const lists = this.#screen?.elements.filter((it) => it.actions.includes("scroll")) ?? [];
    const list = lists.findLast((it) => this.pointed && holds(it, this.pointed)) ?? lists[0];
    if (list && canAct()) act({ type: "scroll", direction, element: list.index });
  }

  /** @param {number} by How far to move in reading order. */
  #move(by) {
    const order = (this.#screen?.elements ?? []).toSorted(
      (a, b) => a.bounds[1] - b.bounds[1] || a.bounds[0] - b.bounds[0],
    );
    const from = this.pointed ? order.indexOf(this.pointed) : by > 0 ? -1 : order.length;
    this.#point(order[Math.max(0, Math.min(from + by, order.length - 1))]);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const isShortcut = dispatch(event, {
      Down: () => this.#move(1),
      Right: () => this.#move(1),
      Up: () => this.#move(-1),
      Left: () => this.#move(-1),
      Home: () => this.#move(-Infinity),
      End: () => this.#move(Infinity),
      Enter: () => this.#click(),
      Space: () => this.#showMenu(),
      PageDown: () => this.#scroll("forward"),
      PageUp: () => this.#scroll("backward"),
      Backspace: () => canAct() && act({ type: "key", key: "back" }),
    });
    if (isShortcut || event.key.length > 1 || event.ctrlKey || event.metaKey) return;

    const candidates = [this.pointed, this.#screen?.elements.find((it) => it.focused)];
    const target = this.#target(candidates.find((it) => it?.actions.includes("type")));
    if (!target) return;
    event.preventDefault();
    askForText(target, event.key);
  }
}

/** @param {Event} event */
function nodeOf({ target }) {
  return target instanceof Node ? target : null;
}

/**
 * @param {PhoneElement} element
 * @param {PhoneScreen} screen
 */
function elementBox({ bounds, label, role }, { width, height }) {
  const box = h("div", { role: "option", "aria-label": label || role, "data-role": role });
  const [left, top, right, bottom] = bounds;
  const insets = [top / height, 1 - right / width, 1 - bottom / height, left / width];
  box.style.inset = insets.map((share) => `${share * 100}%`).join(" ");
  return box;
}

/**
 * Whether the middle of `inner` is in `outer`.
 * @param {PhoneElement} outer
 * @param {PhoneElement} inner
 */
function holds(outer, inner) {
  const [left, top, right, bottom] = outer.bounds;
  const x = (inner.bounds[0] + inner.bounds[2]) / 2;
  const y = (inner.bounds[1] + inner.bounds[3]) / 2;
  return left <= x && x <= right && top <= y && y <= bottom;
}
