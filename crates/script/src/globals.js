/**
 * What `globals.rs` gives.
 * @typedef {object} Host
 * @property {Record<string, unknown>} vars
 * @property {[name: string, reason: string][]} unusable
 * @property {[mask: string, reason: string][]} masks
 * @property {(reason: string) => void} refuse
 * @property {string[]} tools
 * @property {number} now
 * @property {number} maxDepth
 * @property {number} maxSize
 * @property {(name: string) => string} tooLarge
 * @property {(text: string, mark?: string) => number} number
 * @property {() => number} random
 * @property {(line: string) => void} log
 * @property {(tool: string, args: string) => unknown} call
 */

/**
 * Sets up a script's globals, and returns the function that writes its value as JSON.
 * @param {Host} host
 * @returns {(value: unknown) => string}
 */
(function (host) {
  // A script may give these names to things of its own.
  const { Array, Date, Error, JSON, Number, Object, Reflect, String, TypeError } = globalThis;

  /** @type {(value: unknown) => string} Gives `Object`, `Array`, `Map`, `Null` and so on. */
  const classOf = (value) => Object.prototype.toString.call(value).slice(8, -1);

  /** @type {(value: unknown) => string} */
  function describe(value) {
    if (value === null || value === undefined || typeof value === "number") return String(value);
    const name = typeof value === "object" ? classOf(value) : typeof value;
    return `${/^[aeio]/i.test(name) ? "an" : "a"} ${name}`;
  }

  /**
   * Like `JSON.stringify`, but it throws where that would write null or `{}` for something else.
   * @param {unknown} root
   * @param {string} name What to call `root` in a message.
   * @returns {string}
   */
  function toJson(root, name) {
    /** @type {object[]} The objects that are being written, the outermost first. */
    const holders = [];
    let size = 0;

    /** @type {(what: string, path: string) => never} */
    function refuse(what, path) {
      const place = path === "" ? `is ${what}` : `has ${what} at \`${path.slice(1)}\``;
      throw new Error(`${name} ${place}, which JSON cannot hold`);
    }

    /** @type {(json: string) => string} */
    function counted(json) {
      size += json.length;
      if (size > host.maxSize) throw new Error(host.tooLarge(name));
      return json;
    }

    /** @type {(value: any, path: string) => string} */
    function write(value, path) {
      if (value instanceof Date && Number.isNaN(value.getTime())) refuse("an invalid date", path);
      if (typeof value?.toJSON === "function") value = value.toJSON();
      if (typeof value === "string") {
        if (!value.isWellFormed()) refuse("text with half a character", path);
        return counted(JSON.stringify(value));
      }
      if (value === null || typeof value === "boolean" || Number.isFinite(value)) {
        return counted(JSON.stringify(value));
      }
      if (!Array.isArray(value) && classOf(value) !== "Object") refuse(describe(value), path);
      if (holders.includes(value)) refuse("a cycle", path);
      if (holders.length === host.maxDepth) {
        throw new Error(`${name} is nested past the limit of ${host.maxDepth} levels`);
      }
      holders.push(value);
      const json = Array.isArray(value) ? writeList(value, path) : writeObject(value, path);
      holders.pop();
      return json;
    }

    /** @type {(list: unknown[], path: string) => string} */
    function writeList(list, path) {
      const items = [];
      for (let index = 0; index < list.length; index++) {
        items.push(write(list[index], `${path}.${index}`));
      }
      return counted("[") + items.join(",") + counted("]");
    }

    /** @type {(object: object, path: string) => string} */
    function writeObject(object, path) {
      const fields = [];
      for (const [key, value] of Object.entries(object)) {
        if (value !== undefined) fields.push(`${write(key, path)}:${write(value, `${path}.${key}`)}`);
      }
      return counted("{") + fields.join(",") + counted("}");
    }

    return write(root, "");
  }

  /** @type {(value: unknown) => string} */
  function logText(value) {
    if (typeof value !== "object") return String(value);
    try {
      return toJson(value, "");
    } catch {
      return value instanceof Error ? String(value) : `[${describe(value)}]`;
    }
  }

  /** @type {(...values: unknown[]) => void} */
  function log(...values) {
    host.log(values.map(logText).join(" ").toWellFormed());
  }

  /** @type {(text: unknown, mark?: unknown) => number} */
  function number(text, mark) {
    if (Number.isFinite(text)) return Number(text);
    if (typeof text !== "string") throw new TypeError(`number() takes text, not ${describe(text)}`);
    // In `texts.map(number)`, the second argument is an index.
    if (typeof mark !== "string") return host.number(text.toWellFormed(), undefined);
    if (mark !== "." && mark !== ",") throw new TypeError('the decimal mark must be "." or ","');
    return host.number(text.toWellFormed(), mark);
  }

  /**
   * Makes a read of `holder[key]` fail the script, even if it catches the error.
   * @type {(holder: object, key: string, reason: string) => void}
   */
  function forbid(holder, key, reason) {
    Object.defineProperty(holder, key, {
      enumerable: true,
      get() {
        host.refuse(reason);
        throw new Error(reason);
      },
    });
  }

  /**
   * Forbids each text in `holder` that has a mask, and each object that has one in a key.
   * @type {<T extends object>(holder: T) => T}
   */
  function forbidMasked(holder) {
    for (const [key, value] of Object.entries(holder)) {
      const hasParts = typeof value === "object" && value !== null;
      const text = hasParts ? Object.keys(value).join() : String(value);
      const found = host.masks.find(([mask]) => text.includes(mask));
      if (found) forbid(holder, key, found[1]);
      else if (hasParts) forbidMasked(value);
    }
    return holder;
  }

  /** @type {(name: string) => (args?: unknown) => unknown} */
  const tool = (name) => (args = {}) => {
    if (!host.tools.includes(name)) {
      throw new Error(`the script may not call \`${name}\`, which is not in its step's \`tools\``);
    }
    if (classOf(args) !== "Object") {
      throw new TypeError(`tools.${name}() takes an object of arguments, not ${describe(args)}`);
    }
    const reply = host.call(name, toJson(args, `the argument of tools.${name}()`));
    return host.masks.length === 0 ? reply : forbidMasked({ reply }).reply;
  };

  for (const [name, reason] of host.unusable) forbid(host.vars, name, reason);

  globalThis.vars = host.vars;
  globalThis.number = number;
  globalThis.console = { log, debug: log, info: log, warn: log, error: log };
  globalThis.tools = new Proxy(Object.fromEntries(host.tools.map((name) => [name, tool(name)])), {
    get: (listed, name) => (name in listed || typeof name !== "string" ? listed[name] : tool(name)),
  });

  // A script that is run again must take the same path, so nothing in it may vary.
  Math.random = host.random;
  Date.now = () => host.now;
  globalThis.Date = Date.prototype.constructor = new Proxy(Date, {
    apply: () => new Date(host.now).toString(),
    construct: (_, args, type) => Reflect.construct(Date, args.length ? args : [host.now], type),
  });
  delete globalThis.performance;
  delete globalThis.WeakRef;
  delete globalThis.FinalizationRegistry;

  return (value) => toJson(value ?? null, "the value");
});
