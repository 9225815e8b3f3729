// Asking for secrets. They are typed into password fields, and are never stored.

import { isRefusal, post } from "./api.js";
import { h } from "./dom.js";
import { ask, field, filledIn } from "./ui.js";

const PREFIX = "secret:";

/**
 * A password field for the secret `name`.
 * @param {string} name
 * @param {boolean} required
 */
export function secretField(name, required) {
  const attributes = { type: "password", name: PREFIX + name, autocomplete: "off", required };
  return field(name, h("input", { ...attributes, placeholder: "Secret, never stored" }));
}

/**
 * The secrets that were typed into a form's `secretField`s.
 * @param {FormData} form
 * @returns {Record<string, string>}
 */
export function secretsIn(form) {
  return filledIn(form, PREFIX);
}

/**
 * Posts `body`. If Studio lacks secrets for it, asks for them and posts again. Gives the reply, or
 * null if the person declines. Secrets that were given are added to `body`, for a further attempt.
 * @param {string} path
 * @param {Record<string, unknown> & { secrets?: Record<string, string> }} [body]
 * @returns {Promise<any>}
 */
export async function postWithSecrets(path, body = {}) {
  for (;;) {
    try {
      return await post(path, body);
    } catch (error) {
      if (!isRefusal(error, "secrets_needed")) throw error;
      const names = error.secrets;
      const why = "Secrets are never stored, so Studio needs them again to go on.";
      const agreed = await ask({
        title: names.length === 1 ? "Enter the secret" : "Enter the secrets",
        body: [h("p", { class: "muted" }, why), ...names.map((name) => secretField(name, true))],
        confirm: "Go on",
        submit: (form) => {
          body.secrets = { ...body.secrets, ...secretsIn(form) };
        },
      });
      if (!agreed) return null;
    }
  }
}
