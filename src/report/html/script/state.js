// The one state that the page is drawn from, and its form in the address.
import { DECISIONS, data, subsets, tags, tools } from "./data.js";
/** @import { Slider } from "./data.js" */

/**
 * @typedef {object} State
 * @property {number} view
 * @property {number} slider Which of the view's sliders is shown.
 * @property {number | null} value It is null at the view's own setting.
 * @property {string} want With `got`, the chosen cell of the matrix.
 * @property {string} got
 * @property {string} only One of `subsets`.
 * @property {string} tool
 * @property {string} tag
 * @property {string} search
 * @property {string[]} open The ids of the open calls.
 * @property {number} page Which page of the list is shown, from 1.
 */

const FILTERS = /** @type {const} */ (["want", "got", "only", "tool", "tag", "search"]);

/**
 * Whatever this page does not have is left out, so that no filter looks set without being applied.
 * @param {string} address The part from `#` on.
 * @returns {State}
 */
export function stateOf(address) {
  const fields = new URLSearchParams(address.slice(1));
  /** @type {(name: string, known: string[]) => string} */
  const oneOf = (name, known) => known.find((value) => value === fields.get(name)) ?? "";
  const view = Math.max(0, data.views.findIndex(({ name }) => name.toLowerCase() === fields.get("view")));
  const sliders = data.views[view].sliders;
  const slider = sliders.findIndex(({ name }) => name === fields.get("param"));
  const want = data.kind === "compare" ? "" : oneOf("want", data.labels.map(({ name }) => name));
  const got = oneOf("got", DECISIONS);
  return {
    view,
    slider: Math.max(0, slider),
    value: slider < 0 ? null : knownValue(sliders[slider], numberIn(fields.get("value") ?? "")),
    want: got && want,
    got: want && got,
    only: oneOf("only", [...subsets.keys()]),
    tool: oneOf("tool", tools),
    tag: oneOf("tag", tags),
    search: fields.get("search") ?? "",
    open: fields.getAll("call"),
    page: Math.max(1, Math.floor(Number(fields.get("page"))) || 1),
  };
}

/** @param {State} state */
export function addressOf(state) {
  const view = data.views[state.view];
  const fields = new URLSearchParams();
  if (state.view > 0) fields.set("view", view.name.toLowerCase());
  if (state.slider > 0 || state.value !== null) fields.set("param", view.sliders[state.slider].name);
  if (state.value !== null) fields.set("value", String(state.value));
  for (const filter of FILTERS) {
    if (state[filter]) fields.set(filter, state[filter]);
  }
  for (const id of state.open) fields.append("call", id);
  if (state.page > 1) fields.set("page", String(state.page));
  return `#${fields}`;
}

/**
 * A typed number, or NaN. A phone's keypad may offer only a decimal comma.
 * @param {string} text
 */
export const numberIn = (text) => (text.trim() ? Number(text.replace(",", ".")) : NaN);

/**
 * @param {Slider} slider
 * @param {number} value
 */
export const isInRange = (slider, value) => value >= slider.from && value <= slider.to;

/**
 * The nearest value whose decisions the page knows. It is null for the view's own, and out of range.
 * @param {Slider} slider
 * @param {number} wanted
 */
export function knownValue(slider, wanted) {
  if (!isInRange(slider, wanted)) return null;
  /** @param {number} value */
  const isOwn = (value) => value === slider.value && !slider.replaces_values;
  if (isOwn(wanted)) return null;
  const value = slider.grid.length > 0 ? nearest(slider.grid, (stop) => Math.abs(stop - wanted)) : wanted;
  return isOwn(value) ? null : value;
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} distance
 */
export const nearest = (items, distance) => items.reduce((best, item) => (distance(item) < distance(best) ? item : best));
