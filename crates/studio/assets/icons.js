import { svg } from "./dom.js";

const RING = "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0";

/** Strokes on a grid of 24 by 24. */
const PATHS = {
  alert: "M12 4 21.5 20h-19zM12 10v4.5M12 17.2v.1",
  apps: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z",
  back: "M19 12H5M11 6l-6 6 6 6",
  batch: "M12 4l9 4.5-9 4.5-9-4.5zM3 12.5l9 4.5 9-4.5M3 16.5l9 4.5 9-4.5",
  braces:
    "M9 4Q6 4 6 7v2q0 3-2.5 3Q6 12 6 15v2q0 3 3 3M15 4q3 0 3 3v2q0 3 2.5 3Q18 12 18 15v2q0 3-3 3",
  check: "M5 12.5l4.5 4.5L19 7.5",
  clock: `${RING}M12 7v5l3 2`,
  close: "M6 6l12 12M18 6 6 18",
  code: "M8 7l-5 5 5 5M16 7l5 5-5 5",
  down: "M6 9l6 6 6-6",
  edit: "M4 20l1-5L16 4l4 4L9 19zM13.5 6.5l4 4",
  enlarge: "M14 4h6v6M10 20H4v-6M20 4l-6 6M4 20l6-6",
  enter: "M20 5v6q0 3-3 3H4M9 9l-5 5 5 5",
  eye: "M2 12q4-7 10-7t10 7q-4 7-10 7T2 12M9 12a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
  file: "M6 3h8l5 5v13H6zM13 3v6h6",
  folder: "M3 5h6l2 3h10v11H3z",
  home: "M4 11l8-7 8 7v9h-5v-6H9v6H4z",
  inbox: "M3 13l3-8h12l3 8v6H3zM3 13h5l1.5 3h5l1.5-3h5",
  left: "M15 6l-6 6 6 6",
  lock: "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
  more: "M4 12a1 1 0 1 0 0-.1M11 12a1 1 0 1 0 0-.1M18 12a1 1 0 1 0 0-.1",
  person: "M8 8a4 4 0 1 0 8 0a4 4 0 1 0-8 0M4 21q1-6 8-6t8 6",
  phone: "M8 2.5h8q2 0 2 2v15q0 2-2 2H8q-2 0-2-2v-15q0-2 2-2M11 18h2",
  play: "M7 4.5v15L19 12z",
  plus: "M12 5v14M5 12h14",
  pointer: "M5 4l14 6.5-6 2.5-2.5 6z",
  question: `${RING}M9.5 9.5a2.5 2.5 0 1 1 3.5 2.3q-1 .5-1 1.7M12 16.7v.1`,
  record: "M7 12a5 5 0 1 0 10 0a5 5 0 1 0-10 0",
  redo: "M15 5l5 5-5 5M20 10H9a5 5 0 0 0 0 10h3",
  retry: "M20 4v5h-5M19.5 9A8 8 0 1 0 20 13",
  right: "M9 6l6 6-6 6",
  runs: "M9 6h12M9 12h12M9 18h12M4 6h.5M4 12h.5M4 18h.5",
  search: "M4 11a7 7 0 1 0 14 0a7 7 0 1 0-14 0M16 16l5 5",
  shield: "M12 3l8 3v6q0 6-8 9-8-3-8-9V6zM9 12l2 2 4-4",
  stop: "M6 6h12v12H6z",
  swipe: "M12 3v18M3 12h18M9 6l3-3 3 3M9 18l3 3 3-3M6 9l-3 3 3 3M18 9l3 3-3 3",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  undo: "M9 5l-5 5 5 5M4 10h11a5 5 0 0 1 0 10h-3",
  up: "M6 15l6-6 6 6",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  const attributes = { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: PATHS[name] }));
}
