// What guard-eval worked out for this page. The Rust files in ../data/ say what each field means.
import { element } from "./dom.js";

/** @typedef {{text: string, decided: boolean, rule: string, when: string, then: string}} Hinge */
/** @typedef {{got: string | null, approved: boolean, rank: number, standing: string, tone: string, cause: string, when: string | null, hinge: Hinge | null}} Outcome */
/** @typedef {[outcome: number, numbers: string]} Judged */
/** @typedef {[from: number, other: [workedOutAt: number, judged: Judged] | null]} Stretch */
/** @typedef {{value: number, headline: string, fragile: number[], slots: Record<string, number[]>}} Stop */
/** @typedef {{name: string, range: number[], value: number, command: string, replaces_values: boolean, is_exact: boolean, stops: Stop[], stretches: Stretch[][]}} Slider */
/**
 * @typedef {object} View
 * @property {string} name
 * @property {string} headline
 * @property {number} undecided
 * @property {string} command
 * @property {Judged[]} judged
 * @property {boolean} has_rules
 * @property {string[]} columns
 * @property {string[]} answers
 * @property {Record<number, number>} repeats
 * @property {number[]} fragile
 * @property {Slider[]} sliders
 */
/**
 * @typedef {object} Data
 * @property {"run" | "diff" | "tune" | "compare"} kind
 * @property {[id: string, want: string, tool: string, tags: string[], texts: number[]][]} calls
 * @property {Record<number, [kind: string, got: string | null, approved: boolean | null] | undefined>} changes
 * @property {Record<string, number[]>} subsets
 * @property {View[]} views
 * @property {Outcome[]} outcomes
 * @property {string[]} pieces
 * @property {string[]} texts
 */

/** @type {Data} */
export const data = JSON.parse(element("data").textContent ?? "");

export const isComparison = data.kind === "compare";

export const calls = data.calls.map(([id, want, tool, tags, texts], place) => {
  const [project, task, input, otherFields] = texts.map((text) => data.texts[text]);
  return { place, id, want, tool, tags, project, task, input, otherFields, change: data.changes[place] };
});
/** @typedef {(typeof calls)[number]} Call */

export const tools = [...new Set(calls.map((call) => call.tool))].sort();
export const tags = [...new Set(calls.flatMap((call) => call.tags))].sort();

/**
 * A call's outcome at a view's own setting.
 * @param {Call} call
 * @param {View} view
 */
export const ownOutcome = (call, view) => data.outcomes[view.judged[call.place][0]];
