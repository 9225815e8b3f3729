// A batch that can be approved as a whole: its card, and the review of its rows.

import { get, isRefusal, listen, me, post } from "../api.js";
import { fill, h, show } from "../dom.js";
import { icon } from "../icons.js";
import { Live } from "../live.js";
import {
  ago,
  backLink,
  byline,
  capitalized,
  counted,
  figures,
  hasEnded,
  quoted,
  statusBadge,
  titleOf,
} from "../parts.js";
import { href } from "../route.js";
import { drawProgress } from "../runs/groups.js";
import { secretField, secretsIn } from "../secrets.js";
import { blank, button, callout, ignoreDoubleClicks, messageOf, whileBusy } from "../ui.js";
import { cardHeader, holdingHeight, reasons, rowsChanged, verdict } from "./decision.js";

/** @import { Batch, BatchOutcome, BatchReview } from "../types.js" */

const OUTCOME_MS = 1000;

export class BatchCard {
  isGone = false;
  #footer = h("footer");

  /** @param {Batch} batch */
  constructor(batch) {
    this.id = batch.id;
    const origin = byline(titleOf(batch), batch.started_at && ago(batch.started_at));
    const title = h(
      "h2",
      {},
      "Approve the rows of ",
      quoted(batch.rows ?? titleOf(batch)),
      " at once",
    );
    const story = h("div", { class: "story" }, title);
    const header = cardHeader("info", "batch", "Batch", origin);
    this.element = h("article", { class: "card question" }, header, story, this.#footer);
    this.update(batch);
  }

  /** @param {Batch | undefined} batch Nothing, once it has left the inbox. */
  update(batch) {
    this.isGone = !batch;
    const review = {
      class: "button large",
      href: href(`inbox/batches/${this.id}`),
      "data-focus": "review",
    };
    holdingHeight(this.element, () => {
      this.element.classList.toggle("settled", this.isGone);
      const state = { counts: batch?.counts, hasChanged: batch?.have_rows_changed };
      show(this.#footer, state, ({ counts, hasChanged }) => {
        if (hasChanged) return verdict("warn", "alert", rowsChanged());
        if (!counts) return verdict("skipped", "clock", "This no longer waits.");
        const done = `${counts.completed.toLocaleString()} of ${counted(counts.total, "row")} done`;
        const link = h("a", review, "Review the rows", icon("right"));
        return h("div", { class: "actions" }, h("span", { class: "muted" }, done), link);
      });
    });
  }
}

/**
 * Shows the rows that would run. They are loaded once, so what is approved is what was seen.
 * @param {HTMLElement} root
 * @param {string} id
 */
export function mountReview(root, id) {
  const path = `/api/inbox/batches/${encodeURIComponent(id)}`;
  const sheet = h("div", { class: "sheet inbox" });
  const sequel = h("div", { class: "slot", role: "status" });
  let isFollowing = false;
  const outcome = new Live(async () => {
    if (!isFollowing) return;
    /** @type {BatchOutcome} */
    const now = await get(`${path}/outcome`);
    isFollowing = !hasEnded(now.batch.status);
    show(sequel, now, drawSequel);
  });
  outcome.every(OUTCOME_MS);
  const follow = () => {
    isFollowing = true;
    outcome.refresh();
  };
  const stopListening = listen("connected", () => {
    sheet.querySelector(".problem[data-unanswered]")?.replaceChildren();
  });
  /** @param {string} [notice] */
  const load = async (notice) => {
    const back = backLink("Inbox", href("inbox"));
    try {
      const review = await get(path);
      const warning = notice && callout("warn", notice);
      const summary = drawSummary(review, path, load, follow);
      fill(sheet, back, warning, summary, outcome.problem, sequel, drawRows(review, path));
    } catch (error) {
      const title = notice ? "Nothing was approved" : "This batch cannot be reviewed";
      fill(sheet, back, blank("batch", title, `${capitalized(messageOf(error))}.`));
    }
  };
  fill(root, sheet);
  load();
  return () => {
    outcome.stop();
    stopListening();
  };
}

/**
 * How the approved rows are going.
 * @param {BatchOutcome} outcome
 */
function drawSequel({ batch, failed_rows }) {
  const failures = failed_rows.map((it) =>
    callout("bad", h("b", {}, `Row ${it.row} did not complete`), reasons(it)),
  );
  const problem = batch.problem && callout("warn", `The batch has stopped: ${batch.problem}`);
  const header = h("header", {}, statusBadge(batch.status));
  const progress = h("section", { class: "group" }, header, drawProgress(batch.counts));
  return h("div", { class: "sequel" }, h("div", { class: "card" }, progress), problem, failures);
}

/**
 * @param {BatchReview} review
 * @param {string} path
 * @param {(notice: string) => Promise<void>} reload
 * @param {() => void} onApproved
 */
function drawSummary(review, path, reload, onApproved) {
  const { batch, title, digest, count, sums, missing_sums, secrets_needed } = review;
  const problem = h("p", { class: "problem", role: "alert" });
  const fields = secrets_needed.map((name) => secretField(name, true));
  const label = `Approve ${counted(count, "row")}`;
  const approve = h(
    "button",
    { class: "button primary large", disabled: count === 0 },
    icon("check"),
    label,
  );
  const actions = h("div", { class: "actions" }, approve);
  const form = h(
    "form",
    { tabindex: -1 },
    problem,
    h("div", { class: "slot fields" }, fields),
    actions,
  );
  ignoreDoubleClicks(actions);

  const send = async () => {
    try {
      await post(`${path}/approve`, {
        digest,
        secrets: secretsIn(new FormData(form)),
      });
      fill(
        form,
        h("div", { class: "outcome" }, verdict("good", "check", "Approved by ", quoted(me.name))),
      );
      form.focus();
      onApproved();
    } catch (error) {
      problem.toggleAttribute("data-unanswered", isRefusal(error, "unreachable"));
      if (isRefusal(error, "stale")) await reload(`Nothing was approved: ${error.message}`);
      else fill(problem, messageOf(error));
    }
  };
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    whileBusy(form, send);
  });

  const totals = sums.map(({ name, value }) => ({ name: `sum of ${name}`, value }));
  const numbers = figures([{ name: "rows to run", value: count.toLocaleString() }, ...totals]);
  const header = cardHeader("info", "batch", "Batch", byline(batch.rows));
  const gaps = missing_sums.map(({ name, row }) =>
    callout("warn", `There is no sum of ${name}, because row ${row} has no plain number there.`),
  );
  const story = h("div", { class: "story" }, h("h2", {}, title), numbers, gaps);
  return h("article", { class: "card question" }, header, story, form);
}

/**
 * @param {BatchReview} review
 * @param {string} path
 */
function drawRows({ columns, rows, count, digest }, path) {
  const body = h("tbody");
  const more = button("Show more rows", async () => {
    /** @type {BatchReview} */
    const next = await get(`${path}?from=${body.rows.length}`);
    if (next.digest !== digest) throw new Error("The rows have changed. Reload the page.");
    add(next.rows);
  });
  /** @param {BatchReview["rows"]} added */
  const add = (added) => {
    for (const { row, values } of added) {
      const cells = values.map((value) => h("td", {}, quoted(value)));
      body.append(h("tr", {}, h("th", { scope: "row" }, row), cells));
    }
    more.hidden = body.rows.length >= count;
  };
  add(rows);
  const head = h(
    "thead",
    {},
    h(
      "tr",
      {},
      ["row", ...columns].map((name) => h("th", {}, name)),
    ),
  );
  const scroller = { class: "card rows", tabindex: 0, role: "region", "aria-label": "Rows to run" };
  return [h("div", scroller, h("table", {}, head, body)), more];
}
