// The shapes of the replies under /api/author. No page loads this file.

/**
 * A file's text, with what Studio makes of it.
 * @typedef {object} Doc
 * @property {string} file
 * @property {"workflow" | "flow"} format
 * @property {string} text
 * @property {string} title
 * @property {DocStep[]} steps
 * @property {Parameter[]} parameters
 * @property {Diagnostic[]} diagnostics
 * @property {boolean} can_run
 * @property {boolean} can_edit
 */

/**
 * @typedef {object} DocStep
 * @property {string} id
 * @property {string} kind
 * @property {string | null} tool
 * @property {string} words
 * @property {string | null} check
 * @property {string | null} require
 * @property {string | null} save_as
 * @property {string} description
 * @property {number} depth
 * @property {string | null} parent
 * @property {"steps" | "finally" | "interrupts"} section
 * @property {number | null} line
 * @property {number | null} end_line
 * @property {string | null} source
 * @property {string | null} comment
 * @property {string | null} typed
 * @property {string | null} typed_parameter
 * @property {string | null} suggested_name
 * @property {string | null} class
 * @property {boolean} asks
 * @property {string | null} inferred_class
 * @property {boolean} is_fragile
 * @property {boolean} can_move_up
 * @property {boolean} can_move_down
 */

/**
 * @typedef {object} Parameter
 * @property {string} name
 * @property {string} description
 * @property {string | null} default
 * @property {boolean} is_secret
 * @property {boolean} is_needed
 * @property {boolean} is_known
 */

/**
 * @typedef {object} Diagnostic
 * @property {"error" | "warning"} severity
 * @property {string} message
 * @property {string | null} help
 * @property {number} line
 * @property {number} column
 * @property {string | null} step
 * @property {string | null} file Set only if the mistake is in another file.
 */

/** @typedef {{ file: string, format: string, title: string | null }} ListedFile */
/** @typedef {{ file: string, version: string | null, text: string }} Draft */

/**
 * @typedef {object} PhoneScreen
 * @property {string} id
 * @property {string} device
 * @property {string} app
 * @property {number} width
 * @property {number} height
 * @property {string | null} image
 * @property {string | null} note
 * @property {PhoneElement[]} elements Largest first.
 * @property {{ run_id: string, workflow: string | null, is_waiting: boolean } | null} holder
 */

/** @typedef {"tap" | "long_press" | "type" | "scroll" | "assert" | "read"} Verb */

/**
 * @typedef {object} PhoneElement
 * @property {number} index
 * @property {[number, number, number, number]} bounds Left, top, right and bottom.
 * @property {string} label
 * @property {"field" | "password" | "switch" | "button" | "list" | "text"} role
 * @property {boolean | null} checked
 * @property {boolean} enabled
 * @property {boolean} focused
 * @property {Record<string, string>} selector
 * @property {boolean} is_fragile
 * @property {Verb[]} actions The first is what a click does.
 */

/** @typedef {{ type: string } & Record<string, string | number | boolean | undefined>} Action */
/** @typedef {{ op: string } & Record<string, unknown>} Edit */

/**
 * @typedef {object} Acted
 * @property {"done" | "failed" | "waiting"} status
 * @property {string} run_id
 * @property {string} words
 * @property {string | null} message
 * @property {string | null} value
 * @property {{ number: number, kind: string, message: string } | null} question
 * @property {Doc | null} document
 * @property {string | null} step
 * @property {PhoneScreen | null} screen
 */

/** @typedef {{ name: string, is_secret: boolean, why: string }} Missing */
/** @typedef {{ state: string, detail: string | null, milliseconds: number | null }} StepState */

/**
 * @typedef {object} Progress
 * @property {"running" | "waiting" | "interrupted" | "completed" | "failed" | "cancelled"} status
 * @property {string | null} error
 * @property {Record<string, StepState>} steps
 * @property {Record<string, string>} values
 */

export {};
