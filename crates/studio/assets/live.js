// Keeps a screen in step with Studio.

import { isRefusal, listen } from "./api.js";
import { h, show } from "./dom.js";
import { callout, messageOf } from "./ui.js";

/** The least time between two loads, however many events come. */
const PAUSE_MS = 250;

/**
 * Calls `load` now, on `refresh()`, and when the connection is back. Loads never overlap, so an
 * older reply cannot overwrite a newer one. A load's error is shown in `problem`.
 */
export class Live {
  problem = h("div", { class: "slot", role: "alert" });
  #isStopped = false;
  #isLoading = false;
  #isStale = false;
  #load;
  /** @type {(() => void)[]} */
  #stops = [];

  /** @param {() => Promise<void>} load */
  constructor(load) {
    this.#load = load;
    this.on("connected");
    queueMicrotask(() => this.refresh());
  }

  /**
   * Hears an event until the screen is left. By default it loads again.
   * @param {Parameters<typeof listen>[0]} name
   * @param {(data: any) => void} [listener]
   */
  on(name, listener = () => this.refresh()) {
    this.#stops.push(listen(name, listener));
  }

  /**
   * Also loads by the clock, for what no event tells of.
   * @param {number} milliseconds
   */
  every(milliseconds) {
    const timer = setInterval(() => document.hidden || this.refresh(), milliseconds);
    this.#stops.push(() => clearInterval(timer));
  }

  async refresh() {
    this.#isStale = true;
    if (this.#isLoading) return;
    this.#isLoading = true;
    while (this.#isStale && !this.#isStopped) {
      this.#isStale = false;
      const error = await this.#load().then(() => null, describe);
      show(this.problem, error, (text) => callout("bad", text));
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    }
    this.#isLoading = false;
  }

  stop = () => {
    this.#isStopped = true;
    for (const stop of this.#stops) stop();
  };
}

/** @param {unknown} error */
function describe(error) {
  // The frame already tells of these.
  return isRefusal(error, "unreachable", "unauthorized") ? null : messageOf(error);
}
