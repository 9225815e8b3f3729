// One script step of a flow: it restores `output`, evaluates the flow's code, and gives the state
// for the next step.

/** @typedef {{ output: unknown, values: Record<string, unknown>, slept: number, errors: number, error: string }} State */

const SECRET = Symbol("secret");
const NOT_VARIABLES = ["this", "arguments", "true", "false", "null"];

// `with` needs sloppy code, and the flow's own code is strict. Its declarations end with `eval`.
const evaluator = new Function(`with (this.globals) with (this.variables)
  return function (__code, __keep) { "use strict"; return eval(__code); };`);
/** @type {(globals: object, variables: object) => (code: string, keep?: Function) => any} */
const evaluateIn = (globals, variables) => evaluator.call({ globals, variables });

/** What the steps of a flow make of the text of an expression. */
const conversions = {
  secret: SECRET,
  fake: (/** @type {string} */ name, /** @type {number} */ length) => String(fake(name, length)),
  /** @type {(text?: string) => string | undefined} */
  given: (text) => (text === "undefined" ? undefined : text),
  /** @type {(text: string) => number} */
  truth: (text) => Number(!/^(undefined|null)$/.test(text) && !/^false$/i.test(text) && Number(text) !== 0),
  /** @type {(text: string) => number} */
  integer(text) {
    const number = Number(text.replaceAll("_", ""));
    if (text.trim() === "" || !Number.isFinite(number)) throw new Error(`"${text}" is not a number`);
    return Math.trunc(number);
  },
  /** @type {(speed: string) => number} */
  duration: (speed) => (100 - Math.min(Math.max(conversions.integer(speed), 0), 100)) * 10 + 1,
  /** @type {(path: string) => number} */
  staysBelow: (path) => (/^([\\/]|[a-z]:)|(^|[\\/])\.\.[\\/]/i.test(path) ? 0 : 1),
  /** @type {(path: string) => string} */
  picture: (path) => (/\.png$/i.test(path) ? path : `${path}.png`),
  /** @type {(name: string) => string} */
  orientation: (name) => name.toLowerCase().replace(/^(landscape|upside)_?/, "$1_"),
  /** @type {(wishes: [string, string][], allowed: boolean) => string} */
  permissions: (wishes, allowed) =>
    wishes.filter(([, wish]) => (wish === "allow") === allowed).map(([names]) => names).join(),
};

/**
 * A script's clock stands still, so a loop that waits for it would never end. This `Date` runs
 * ahead once it is read again and again.
 * @returns {{ Date: DateConstructor, secondsAhead: () => number }}
 */
function clockForSleeping() {
  const FREE_READINGS = 200;
  const MS_PER_READING = 5;
  let readings = 0;
  const msAhead = () => Math.max(readings - FREE_READINGS, 0) * MS_PER_READING;
  const now = () => {
    readings += 1;
    return Date.now() + msAhead();
  };
  const running = new Proxy(Date, {
    get: (real, key) => (key === "now" ? now : real[key]),
    construct: (real, args) => (args.length === 0 ? new real(now()) : new real(...args)),
  });
  return { Date: running, secondsAhead: () => msAhead() / 1000 };
}

/**
 * Runs the statements of one step.
 * @param {Record<string, any>} vars
 * @param {(flow: object) => void} statements
 * @returns {State}
 */
function run(vars, statements) {
  const clock = clockForSleeping();
  /** @type {Record<string, unknown>} */
  const env = Object.create(null);
  /** @type {Record<string, unknown>} */
  const provided = Object.assign(Object.create(null), {
    http,
    faker,
    Date: clock.Date,
    maestro: {
      platform: "android",
      // Reading a text in which a secret is masked fails the step, so it is read only on demand.
      get copiedText() {
        return vars.maestro__copied || null;
      },
      set copiedText(value) {
        Object.defineProperty(this, "copiedText", { value, writable: true });
      },
    },
    json: (/** @type {string} */ text) => JSON.parse(text),
    relativePoint: (/** @type {number} */ x, /** @type {number} */ y) =>
      `${Math.ceil(x * 100)}%,${Math.ceil(y * 100)}%`,
  });

  // A name that nothing declares reads as `undefined`, so that `${NAME || "default"}` works.
  let globalLookUps = 0;
  const globals = new Proxy(env, {
    has(_, name) {
      if (name !== "eval") globalLookUps += 1;
      return name in env || name in provided || name === "vars" || name === "tools" || !(name in globalThis);
    },
    get(_, name) {
      if (env[name] === SECRET) throw new Error(`${String(name)} holds a secret, and scripts never see secrets`);
      return name in provided ? provided[name] : env[name];
    },
  });

  /** @type {WeakMap<Function, Home>} */
  const homes = new WeakMap();
  /** @type {Map<object, Home>} */
  const restoredHomes = new Map();
  /** @type {Home} */
  let latestHome = { lookUp: () => [] };

  /** @type {(source: string, variables: Record<string, unknown>) => Function} */
  function makeFunction(source, variables) {
    const evaluate = evaluateIn(globals, variables);
    let fn;
    try {
      fn = evaluate(`(${source})`);
    } catch {
      // A method, such as `greet() {}`, is no expression by itself.
      [fn] = Object.values(evaluate(`({ ${source} })`));
    }
    if (!restoredHomes.has(variables)) {
      restoredHomes.set(variables, { lookUp: (name) => (name in variables ? [variables[name]] : []) });
    }
    homes.set(fn, restoredHomes.get(variables));
    return fn;
  }

  /** @type {(read: (name: string) => unknown) => void} */
  function keepVariables(read) {
    latestHome = {
      lookUp(name) {
        const before = globalLookUps;
        try {
          const value = read(name);
          return globalLookUps === before && !NOT_VARIABLES.includes(name) ? [value] : [];
        } catch {
          // The word is a keyword.
          return [];
        }
      },
    };
  }

  /** @type {(code: string) => unknown} */
  function evaluate(code) {
    // The opening shares the code's first line, and hands out a way to read its variables.
    const opening = "__keep((__name) => eval(__name));";
    return evaluateIn(globals, Object.create(null))(opening + code, keepVariables);
  }

  provided.output = restore(vars.maestro__state?.output ?? {}, makeFunction);
  const values = { ...vars.maestro__state?.values };
  const flow = {
    ...conversions,
    env,
    values,
    evaluate: (/** @type {string} */ code) => String(evaluate(code)),
    run(/** @type {string} */ file, /** @type {string} */ code) {
      try {
        evaluate(code);
      } catch (error) {
        throw new Error(`${file}: ${error}`);
      }
    },
  };
  try {
    statements(flow);
  } catch (error) {
    // The engine would take a line and column from the stack, and they would be the step's own.
    if (error instanceof Error) Reflect.defineProperty(error, "stack", { value: "" });
    throw error;
  }
  const output = snapshot(provided.output, (fn) => homes.get(fn) ?? latestHome);
  return { output, values, slept: clock.secondsAhead(), errors: 0, error: "" };
}

/**
 * The same, but an error is given in the state, for the next step to end the run with.
 * @type {typeof run}
 */
function attempt(vars, statements) {
  try {
    return run(vars, statements);
  } catch (error) {
    return { ...vars.maestro__state, slept: 0, errors: 1, error: String(error) };
  }
}
