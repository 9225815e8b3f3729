// One question, with the controls that answer it. A card belongs to that question for good.

import { get, isRefusal, me, post } from "../api.js";
import { fill, h, reconcile, show } from "../dom.js";
import { icon } from "../icons.js";
import { capitalized, hasEnded, quoted, runPath, statusBadge } from "../parts.js";
import { secretField, secretsIn } from "../secrets.js";
import { ask, button, callout, field, ignoreDoubleClicks, messageOf, whileBusy } from "../ui.js";
import { holdingHeight, reasons, verdict } from "./decision.js";
import { describeQuestion } from "./question.js";

/** @import { IconName } from "../icons.js" */
/** @import { Decided, Question, RunOutcome } from "../types.js" */

/** @type {Record<Decided["decision"], [string, IconName, string]>} */
const DECISIONS = {
  approve: ["good", "check", "Approved"],
  deny: ["bad", "close", "Denied"],
  answer: ["good", "check", "Answered"],
  done: ["good", "check", "Marked as done"],
  not_done: ["warn", "retry", "Marked as not done"],
};

export class QuestionCard {
  /** Whether the run no longer waits on this question. */
  isGone = false;
  #question;
  /** @type {Decided | null} The decision, from when this page learnt of it. */
  #decided = null;
  /** @type {Decided | null} What this page sent, which an older reply may not know of yet. */
  #sent = null;
  #isRefused = false;
  #isUnanswered = false;
  #hasActed = false;
  /** @type {RunOutcome | null} How the run has gone since. */
  #sequel = null;
  #failure = h("div", { class: "slot failure", role: "status" });
  #outcome = h("div", { class: "slot", tabindex: -1 });
  #problem = h("p", { class: "problem", role: "alert" });
  #fields = h("div", { class: "slot fields" });
  #actions = h("div", { class: "slot" });
  #form = h("form", { tabindex: -1 }, this.#outcome, this.#problem, this.#fields, this.#actions);

  /** @param {Question} question */
  constructor(question) {
    this.#question = question;
    const attributes = {
      class: "card question",
      "data-run": question.run_id,
      "aria-label": question.words,
    };
    this.element = h("article", attributes, describeQuestion(question), this.#failure, this.#form);
    ignoreDoubleClicks(this.#actions);
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#submit();
    });
    this.update(question);
  }

  /** @param {Question | undefined} question Nothing, once it has left the inbox. */
  update(question) {
    this.isGone = !question;
    // This news came from Studio, so it answers again.
    if (this.#isUnanswered) holdingHeight(this.element, () => fill(this.#problem));
    this.#isUnanswered = false;
    if (question) {
      this.#question = question;
      this.#decided = question.decided ?? null;
    } else {
      this.#decided = this.#sent ?? this.#decided;
    }
    this.#draw();
  }

  /** Asks how the run has gone since, until it has ended. An invitee is told only of their own. */
  async follow() {
    const mayKnow = me.role === "owner" || this.#hasActed || this.#decided?.by === me.name;
    if (!this.isGone || !mayKnow || hasEnded(this.#sequel?.status)) return;
    const id = encodeURIComponent(this.#question.run_id);
    this.#sequel = await get(`/api/inbox/runs/${id}/outcome`);
    this.#draw();
  }

  #draw() {
    const { kind, secrets_needed } = this.#question;
    const decided = this.#decided;
    const isOpen = !this.isGone && !decided;
    const isHeldUp = !this.isGone && Boolean(this.#question.decided);
    const secrets = isOpen || isHeldUp ? secrets_needed : [];
    // No secret has an empty name, so that stands for the answer's field.
    const fields = isOpen && kind === "input" ? ["", ...secrets] : secrets;
    const hadFocus = this.#form.matches(":focus-within");
    const sequel = this.isGone ? this.#sequel : null;
    const change = () => {
      this.element.classList.toggle("settled", this.isGone);
      const outcome = { decided, isGone: this.isGone, isHeldUp, status: sequel?.status, secrets };
      show(this.#failure, sequel?.error ? sequel : null, (it) => callout("bad", reasons(it)));
      show(this.#outcome, isOpen ? null : outcome, drawOutcome);
      reconcile(this.#fields, fields, String, (name) => this.#drawField(name));
      show(this.#actions, isOpen || isHeldUp ? { kind, isHeldUp } : null, () =>
        this.#drawActions(),
      );
      if (this.isGone && !this.#isRefused) fill(this.#problem);
    };
    holdingHeight(this.element, change, !sequel);
    // The focus stays in this card, so that one more Enter cannot decide the next.
    if (hadFocus && !this.#form.matches(":focus-within"))
      this.#outcome.focus({ preventScroll: true });
  }

  /** @param {string} name */
  #drawField(name) {
    if (name) return secretField(name, false);
    const type = this.#question.is_secret ? "password" : "text";
    return field(
      "Answer",
      h("input", { type, name: "answer", autocomplete: "off", required: true }),
    );
  }

  #drawActions() {
    const kind = this.#question.decided ? "proceed" : this.#question.kind;
    const submit = { class: "button primary large" };
    const buttons = {
      approval: () => [
        button("Deny", () => this.#deny(), { kind: "danger large" }),
        h("button", submit, icon("check"), "Approve"),
      ],
      input: () => [h("button", submit, "Send")],
      doubt: () => [
        button("It did not happen", () => this.#sendAgain(), { kind: "large" }),
        button("It happened", () => this.#send("resolve", "done", { done: true }), {
          kind: "large",
        }),
      ],
      proceed: () => [h("button", submit, icon("play"), "Go on")],
    };
    return h("div", { class: "actions" }, buttons[kind]());
  }

  #submit() {
    const { kind, decided } = this.#question;
    if (decided) this.#send("proceed", null, {});
    else if (kind === "approval") this.#send("approve", "approve", {});
    else if (kind === "input") {
      this.#send("answer", "answer", { value: new FormData(this.#form).get("answer") });
    }
  }

  async #deny() {
    const reason = h("input", { autocomplete: "off" });
    const body = [this.#reminder(), field("Reason", reason, "Optional. It is kept with the run.")];
    if (await ask({ title: "Deny this action?", body, confirm: "Deny", danger: true })) {
      await this.#send("deny", "deny", { reason: reason.value.trim() || undefined });
    }
  }

  async #sendAgain() {
    const warning = h("p", {}, "If it did happen after all, it will then have happened twice.");
    const body = [this.#reminder(), warning];
    if (await ask({ title: "Send it again?", body, confirm: "Send again", danger: true })) {
      await this.#send("resolve", "not_done", { done: false });
    }
  }

  /** Says in a dialog which question it is about. */
  #reminder() {
    const values = this.#question.values.slice(0, 3).map(({ value }) => [" · ", quoted(value)]);
    return h("p", { class: "muted" }, quoted(this.#question.words), values);
  }

  /**
   * @param {string} verb
   * @param {Decided["decision"] | null} decision
   * @param {Record<string, unknown>} details
   */
  #send(verb, decision, details) {
    return whileBusy(this.#form, async () => {
      const { run_id, number } = this.#question;
      const secrets = secretsIn(new FormData(this.#form));
      let problem = "";
      // Safari gives a pressed button no focus.
      if (!this.#form.matches(":focus-within")) this.#form.focus({ preventScroll: true });
      try {
        await post(`${runPath(run_id)}/${verb}`, { question: number, secrets, ...details });
        this.#hasActed = true;
        if (decision) this.#sent = { by: me.name, decision, problem: null };
        this.#decided ??= this.#sent;
        this.#form.reset();
      } catch (error) {
        this.#isRefused = isRefusal(error, "stale");
        this.#isUnanswered = isRefusal(error, "unreachable");
        problem = capitalized(messageOf(error));
      }
      holdingHeight(this.element, () => fill(this.#problem, problem));
      this.#draw();
    });
  }
}

/**
 * @param {{ decided: Decided | null, isHeldUp: boolean, status?: string, secrets: string[] }} outcome
 */
function drawOutcome({ decided, isHeldUp, status, secrets }) {
  const end = status && statusBadge(status);
  if (!decided) {
    return h(
      "div",
      { class: "outcome" },
      verdict("skipped", "clock", "This no longer waits."),
      end,
    );
  }
  const [tone, picture, words] = DECISIONS[decided.decision];
  const lack =
    secrets.length > 0 ? "The run needs a secret to go on." : "The run has not gone on yet.";
  return h(
    "div",
    { class: "outcome" },
    verdict(tone, picture, `${words} by `, quoted(decided.by)),
    end,
    isHeldUp && h("p", { class: "muted" }, decided.problem ?? lack),
  );
}
