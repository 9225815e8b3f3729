// One run: where it stands, what it asks, and each of its steps.

import { get, isRefusal } from "../api.js";
import { fill, h, show } from "../dom.js";
import { QuestionCard } from "../inbox/card.js";
import { Live } from "../live.js";
import {
  backLink,
  capitalized,
  duration,
  facts,
  fullTime,
  hasEnded,
  quoted,
  runAddress,
  runPath,
  statusBadge,
} from "../parts.js";
import { currentRoute, href } from "../route.js";
import { blank, button, callout } from "../ui.js";
import { drawActions } from "./actions.js";
import { listAddress } from "./list.js";
import { drawFilmstrip, drawTimeline } from "./timeline.js";

/** @import { RunDetail } from "../types.js" */

/** How many steps Studio sends at once. */
const STEPS = 500;

/**
 * @param {HTMLElement} sheet
 * @param {string} id
 */
export function mountDetail(sheet, id) {
  const from = Math.max(0, Number.parseInt(currentRoute().query.get("from") ?? "", 10) || 0);
  const view = new RunView(from, () => {
    live.refresh();
  });
  const content = h("div", { class: "slot" });
  const live = new Live(async () => {
    try {
      view.draw(await get(`${runPath(id)}?from=${from}`));
      if (!view.element.isConnected) fill(content, view.element);
    } catch (error) {
      if (!isRefusal(error, "not_found")) throw error;
      fill(
        content,
        blank("search", "There is no such run", "It may have been pruned, or be in another store."),
      );
    }
  });
  live.on(
    "run",
    (run) => [run.id, run.retry_of].some((it) => it?.startsWith(id)) && live.refresh(),
  );
  live.on("inbox");
  sheet.append(backLink("Runs", listAddress), live.problem, content);
  return live.stop;
}

class RunView {
  #title = h("h1");
  #status = h("span", { role: "status" });
  #actions = h("div", { class: "actions" });
  #warnings = h("div", { class: "slot" });
  #notices = h("div", { class: "slot" });
  #question = h("div", { class: "slot" });
  #steps = h("ol", { class: "timeline" });
  #strip = h("div", { class: "slot filmstrip" });
  #pager = h("div", { class: "slot" });
  #side = h("aside", { class: "run-detail-side" });
  /** @type {{ number: number, card: QuestionCard } | null} */
  #asked = null;
  /** @type {RunDetail | null} */
  #run = null;
  #from;
  #onChange;

  /**
   * @param {number} from
   * @param {() => unknown} onChange
   */
  constructor(from, onChange) {
    this.#from = from;
    this.#onChange = onChange;
    const head = h("div", { class: "sheet-head" }, this.#title, this.#status, this.#actions);
    const steps = h(
      "section",
      { class: "card" },
      h("h2", {}, "Steps"),
      this.#pager,
      this.#strip,
      this.#steps,
    );
    const main = h("div", { class: "stack" }, this.#warnings, this.#notices, this.#question, steps);
    this.element = h("div", { class: "run-detail" }, head, main, this.#side);
  }

  /** @param {RunDetail} run */
  draw(run) {
    this.#run = run;
    const current = () => this.#run ?? run;
    fill(this.#title, run.title || run.workflow);
    show(this.#status, run.status, statusBadge);
    show(this.#actions, run.status, (status) => drawActions(status, current, this.#onChange));
    show(this.#warnings, run.warnings.length > 0 ? run.warnings : null, drawWarnings);
    show(this.#notices, noticeOf(run), ([tone, text]) => callout(tone, quoted(text)));
    this.#drawQuestion(run);
    drawFilmstrip(this.#strip, current);
    drawTimeline(this.#steps, current, this.#from);
    const paging = { id: run.id, from: this.#from, count: run.step_count };
    show(this.#pager, run.step_count > STEPS ? paging : null, drawPager);
    show(this.#side, { ...run, steps: [], events: [] }, drawSide);
  }

  /**
   * The run's next question never takes the place of one that is shown, since a click that was
   * meant for the first would decide it. The person is offered it instead.
   * @param {RunDetail} run
   */
  #drawQuestion({ waiting }) {
    if (waiting && !this.#asked) {
      this.#asked = { number: waiting.number, card: new QuestionCard(waiting) };
      fill(this.#question, this.#asked.card.element);
    }
    if (!this.#asked) return;
    const isSame = waiting?.number === this.#asked.number;
    this.#asked.card.update(isSame && waiting ? waiting : undefined);
    if (!waiting || isSame || this.#question.childElementCount > 1) return;
    const showNext = () => {
      this.#asked = null;
      if (this.#run) this.draw(this.#run);
      this.#question.querySelector("a")?.focus();
    };
    this.#question.append(button("Show the next question", showNext, { icon: "question" }));
  }
}

/** @param {string[]} warnings */
function drawWarnings(warnings) {
  return callout(
    "warn",
    warnings.map((text) => h("p", {}, h("b", {}, capitalized(text)))),
  );
}

/**
 * @param {RunDetail} run
 * @returns {["bad" | "warn", string] | null}
 */
function noticeOf({ status, error, problem, waiting }) {
  if (error) return [status === "cancelled" ? "warn" : "bad", error];
  if (problem && !waiting) return ["warn", problem];
  if (status !== "interrupted") return null;
  return [
    "warn",
    "No process drives this run. Resume goes on from its last step, and repeats nothing.",
  ];
}

/** @param {{ id: string, from: number, count: number }} paging */
function drawPager({ id, from, count }) {
  /**
   * @param {string} label
   * @param {number} start
   */
  const link = (label, start) => {
    const attributes = {
      class: "button small",
      href: `${runAddress(id)}?from=${start}`,
      "data-focus": label,
    };
    return h("a", attributes, label);
  };
  const end = Math.min(from + STEPS, count);
  return h(
    "div",
    { class: "toolbar pager" },
    h("span", { class: "muted" }, `${from + 1} to ${end} of ${count.toLocaleString()}`),
    from > 0 && link("Earlier", Math.max(0, from - STEPS)),
    end < count && [link("Later", end), link("Last", count - STEPS)],
  );
}

/** @param {RunDetail} run */
function drawSide(run) {
  /**
   * @param {string} label
   * @param {string} address
   */
  const link = (label, address) => h("a", { href: address, "data-focus": address }, label);
  const took = Date.parse(run.updated_at) - Date.parse(run.created_at);
  const about = facts([
    ["Id", h("code", {}, run.id)],
    ["Workflow", run.workflow],
    ["Phone", link(run.device, href("runs", { device: run.device }))],
    [
      "Batch",
      run.batch && link(`row ${run.batch.row}`, href("runs", { batch: `${run.batch.id}` })),
    ],
    ["Suite", run.suite && link("its other tests", href("runs", { suite: run.suite }))],
    ["Retry of", run.retry_of && link(run.retry_of, runAddress(run.retry_of))],
    [
      "Retried by",
      run.retried_by.length > 0 && run.retried_by.map((id) => h("p", {}, link(id, runAddress(id)))),
    ],
    ["Began", fullTime(run.created_at)],
    ["Took", hasEnded(run.status) && duration(took)],
  ]);
  const values = facts(run.values.map(({ name, value }) => [name, quoted(value)]));
  return h(
    "div",
    { class: "stack" },
    run.values.length > 0 && h("section", { class: "card" }, h("h2", {}, "Values"), values),
    h("section", { class: "card" }, h("h2", {}, "Run"), about),
  );
}
