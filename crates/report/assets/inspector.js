// @ts-check

/**
 * The number of the element that an event in the picture or the tree is about.
 * @param {Event} event
 * @returns {string | undefined}
 */
function elementOf(event) {
  if (!(event.target instanceof Element)) return undefined;
  return event.target.closest("[data-element]")?.getAttribute("data-element") ?? undefined;
}

/**
 * Gives a class to one element alone, in both the picture and the tree.
 * @param {"pointed" | "selected"} name
 * @param {string | undefined} number
 */
function mark(name, number) {
  for (const old of document.querySelectorAll(`.${name}`)) old.classList.remove(name);
  for (const now of document.querySelectorAll(`[data-element="${number}"]`)) {
    now.classList.add(name);
  }
}

/** @param {string} number */
function select(number) {
  const steps = document.getElementById(`element-${number}`);
  if (!(steps instanceof HTMLTemplateElement)) return;
  mark("selected", number);
  document.getElementById("panel")?.replaceChildren(steps.content.cloneNode(true));
  document.querySelector(".element.selected")?.scrollIntoView({ block: "nearest" });
}

/**
 * Copies a step, or selects it where the browser withholds the clipboard.
 * @param {Element} button
 */
async function copy(button) {
  const step = button.parentElement?.querySelector("pre");
  if (!step) return;
  for (const other of document.querySelectorAll(".copy")) other.textContent = "Copy";
  try {
    await navigator.clipboard.writeText(step.textContent ?? "");
    button.textContent = "Copied";
  } catch {
    getSelection()?.selectAllChildren(step);
    button.textContent = "Selected: copy it with the keyboard";
  }
}

/** @param {string} query */
function filter(query) {
  /** @type {NodeListOf<HTMLElement>} */
  const rows = document.querySelectorAll(".element");
  const sought = query.trim().toLowerCase();
  for (const row of rows) row.hidden = !row.textContent?.toLowerCase().includes(sought);
}

addEventListener("pointerover", (event) => mark("pointed", elementOf(event)));
addEventListener("click", (event) => {
  const number = elementOf(event);
  if (number) select(number);
  if (event.target instanceof Element && event.target.matches(".copy")) void copy(event.target);
});
addEventListener("input", ({ target }) => {
  if (target instanceof HTMLInputElement) filter(target.value);
});
