// Requests to Studio's API, and its stream of events. The cookie that the link set lets them in.

/** @import { Me } from "./types.js" */

const RECONNECT_MS = 1000;
const LOOK_IN_MS = 15_000;

/** A refusal by Studio. With the code `unreachable`, no answer came. */
class ApiError extends Error {
  /** @param {{ code: string, message: string, secrets?: string[] }} details */
  constructor({ code, message, secrets = [] }) {
    super(message);
    this.code = code;
    this.secrets = secrets;
  }
}

/**
 * Sends `body` as JSON, and gives the JSON of the reply.
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body]
 * @returns {Promise<any>}
 */
async function request(method, path, body) {
  const headers = { "Content-Type": "application/json" };
  const content = body === undefined ? {} : { headers, body: JSON.stringify(body) };
  let response;
  let text;
  try {
    response = await fetch(path, { method, ...content });
    text = await response.text();
  } catch {
    throw new ApiError({ code: "unreachable", message: "Studio does not answer." });
  }
  const isJson = response.headers.get("Content-Type")?.includes("json");
  const reply = isJson ? JSON.parse(text) : null;
  if (response.ok) return reply;
  // A proxy in front of Studio answers in its own way.
  const foreign = { code: "unreachable", message: `Studio does not answer (${response.status}).` };
  throw new ApiError(reply?.error ?? foreign);
}

/** @param {string} path */
export function get(path) {
  return request("GET", path);
}

/**
 * @param {string} path
 * @param {unknown} [body]
 */
export function post(path, body = {}) {
  return request("POST", path, body);
}

/**
 * Whether `error` is a refusal with one of `codes`.
 * @param {unknown} error
 * @param {string[]} codes
 * @returns {error is ApiError}
 */
export function isRefusal(error, ...codes) {
  return error instanceof ApiError && codes.includes(error.code);
}

/**
 * Who uses this page. It is known before any screen is mounted.
 * @type {Me}
 */
export let me;

const events = new EventTarget();

/**
 * Hears the stream's `inbox` or `run` events, or these of the connection, until it is told to stop:
 * `connected` (events may have been missed), `unreachable` and `refused`.
 * @param {"inbox" | "run" | "connected" | "unreachable" | "refused"} name
 * @param {(data: any) => void} listener
 * @returns {() => void} Stops listening.
 */
export function listen(name, listener) {
  /** @param {Event} event */
  const hear = (event) => listener(event instanceof CustomEvent ? event.detail : null);
  events.addEventListener(name, hear);
  return () => events.removeEventListener(name, hear);
}

/**
 * @param {string} name
 * @param {unknown} [detail]
 */
function announce(name, detail) {
  events.dispatchEvent(new CustomEvent(name, { detail }));
}

/** Keeps the page connected for as long as it is open. */
export async function stayConnected() {
  for (;;) {
    try {
      me = await get("/api/me");
      await followStream();
    } catch (error) {
      announce(isRefusal(error, "unauthorized", "forbidden") ? "refused" : "unreachable", error);
    }
    await new Promise((resolve) => {
      const awake = new AbortController();
      const wake = () => resolve(awake.abort());
      setTimeout(wake, document.hidden ? LOOK_IN_MS : RECONNECT_MS);
      document.addEventListener("visibilitychange", wake, { signal: awake.signal });
    });
  }
}

/**
 * Passes events on until the stream breaks. A browser opens only six connections to a server, so a
 * hidden tab lets go of its stream as soon as it has the inbox's count.
 * @returns {Promise<void>}
 */
function followStream() {
  return new Promise((resolve) => {
    const stream = new EventSource("/api/events");
    const ended = new AbortController();
    const end = () => {
      stream.close();
      ended.abort();
      resolve();
    };
    const endIfHidden = () => document.hidden && end();
    // The first event says that Studio has begun to watch, so a load after it misses nothing.
    stream.addEventListener("inbox", () => announce("connected"), { once: true });
    for (const name of ["inbox", "run"]) {
      stream.addEventListener(name, ({ data }) => announce(name, JSON.parse(data)));
    }
    stream.addEventListener("inbox", endIfHidden);
    stream.addEventListener("error", end);
    document.addEventListener("visibilitychange", endIfHidden, { signal: ended.signal });
  });
}
