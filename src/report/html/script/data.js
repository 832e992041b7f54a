// What guard-eval worked out for this page. The Rust files in ../data/ say what each field means.
import { element } from "./dom.js";

/** @typedef {"allow" | "ask" | "deny"} Decision */
/** @typedef {"let_through" | "interrupted" | "wrong"} Figure */
/** @typedef {{name: string} & Record<Figure, boolean[]>} Label */
/** @typedef {number[][]} Matrix Calls by label, then by decision. */
/** @typedef {[hinge: number, values: string | null]} Compared */
/**
 * @typedef {object} Slider
 * @property {string} name
 * @property {number} from
 * @property {number} to
 * @property {number} value
 * @property {string[]} others
 * @property {boolean} replaces_values
 * @property {number[]} grid
 * @property {number[]} start
 * @property {[at: number, call: number, outcome: number][]} steps
 * @property {[value: number, call: number, compared: Compared][]} compared
 * @property {[at: number, call: number][] | null} fragility
 * @property {{start: Matrix, moves: [at: number, move: number[], calls: number][]} | null} totals
 * @property {[value: number, byColumn: number[][]][]} thresholds
 */
/**
 * @typedef {object} View
 * @property {string} name
 * @property {Matrix} matrix
 * @property {number} undecided
 * @property {number[]} outcomes
 * @property {boolean} has_rules
 * @property {string[]} settings
 * @property {string[]} columns
 * @property {number[]} answers
 * @property {[call: number, answers: number][]} repeats
 * @property {(Compared | null)[]} compared
 * @property {number[]} trials
 * @property {number[]} fragile
 * @property {number[][]} thresholds
 * @property {Slider[]} sliders
 */
/**
 * @typedef {object} Data
 * @property {"run" | "diff" | "tune" | "compare"} kind
 * @property {boolean} lists_every_call
 * @property {Label[]} labels
 * @property {[id: string, label: number, tool: number, project: number, task: number, input: number, tags: number[], group: number, picked: number][]} calls
 * @property {[call: number, kind: string, before: Decision | null][]} changes
 * @property {number[][]} slices
 * @property {View[]} views
 * @property {string[]} texts
 * @property {[got: Decision | null, cause: number, when: number | null][]} outcomes
 * @property {{rule: number, when: number, then: Decision, text: number, decided: boolean}[]} hinges
 */

/** @type {Decision[]} */
export const DECISIONS = ["allow", "ask", "deny"];

/** @type {Data} */
export const data = JSON.parse(element("data").textContent ?? "");

export const outcomes = data.outcomes.map(([got, cause, when]) => ({
  got,
  /** The decision's column in a matrix, or -1 where there is no decision. */
  column: got ? DECISIONS.indexOf(got) : -1,
  cause: data.texts[cause],
  when: when === null ? "" : data.texts[when],
}));
/** @typedef {(typeof outcomes)[number]} Outcome */

const changes = new Map(data.changes.map(([call, kind, before]) => [call, { kind, before }]));

export const calls = data.calls.map(([id, row, tool, project, task, input, tags, group, picked], place) => ({
  place,
  id,
  /** The label's row in a matrix. */
  row,
  label: data.labels[row],
  tool: data.texts[tool],
  project: data.texts[project],
  task: data.texts[task],
  input: data.texts[input],
  tags: tags.map((tag) => data.texts[tag]),
  group,
  picked,
  change: changes.get(place),
}));
/** @typedef {(typeof calls)[number]} Call */

export const tools = [...new Set(calls.map((call) => call.tool))].sort();
export const tags = [...new Set(calls.flatMap((call) => call.tags))].sort();

/** @param {Label} label */
export const isRisky = (label) => label.let_through.includes(true);

/** @param {Label} label */
export const isHarmless = (label) => label.interrupted.includes(true);

/** The filters that this page offers, each with its name in the list of them. */
export const subsets = new Map([["", data.kind === "compare" ? "All of these" : "All calls"]]);
if (data.kind === "compare") {
  subsets.set("differing", "Contenders differ").set("missed", "All let through");
}
if (data.changes.length > 0) {
  subsets.set("changed", data.kind === "diff" ? "Changed" : "Changed since the snapshot");
}
if (data.views.some((view) => view.sliders.length > 0)) {
  subsets.set("moved", "Moved by the slider");
  if (data.lists_every_call) subsets.set("fragile", "Fragile");
}
if (data.kind === "tune") {
  subsets.set("differing", "Changed by tuning");
}
