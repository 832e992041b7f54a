// The one state that the page is drawn from, its form in the address, and what it selects.
import { data, isComparison, ownOutcome, tags, tools } from "./data.js";
import { all } from "./dom.js";
/** @import { Call, Slider, View } from "./data.js" */

/**
 * @typedef {object} State
 * @property {number} view
 * @property {number} slider Which of the view's sliders is shown.
 * @property {number | null} value It is null at the view's own setting.
 * @property {number[]} pair The numbers of the contenders that are picked, from 1.
 * @property {string} want With `got`, the chosen cell of the matrix.
 * @property {string} got
 * @property {string} only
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
  const want = isComparison ? "" : fields.get("want") ?? "";
  const got = oneOf("got", ["allow", "ask", "deny"]);
  const picked = new Set(fields.get("pair")?.split(",").map(Number));
  return {
    view,
    slider: Math.max(0, slider),
    value: slider < 0 ? null : knownValue(sliders[slider], numberIn(fields.get("value") ?? "")),
    pair: [...picked].filter((number) => isComparison && data.views[number - 1]).slice(0, 2),
    want: got && want,
    got: want && got,
    only: oneOf("only", all("#only option").map(({ value }) => value)),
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
  if (state.pair.length > 0) fields.set("pair", state.pair.join());
  for (const filter of FILTERS) {
    if (state[filter]) fields.set(filter, state[filter]);
  }
  for (const id of state.open) fields.append("call", id);
  if (state.page > 1) fields.set("page", String(state.page));
  return `#${fields}`.replaceAll("%2C", ",");
}

/**
 * A typed number, or NaN. A phone's keypad may offer only a decimal comma.
 * @param {string} text
 */
export const numberIn = (text) => (text.trim() ? Number(text.replace(",", ".")) : NaN);

/** @type {(slider: Slider, value: number) => boolean} */
export const isInRange = ({ range }, value) => value >= range[0] && value <= range[1];

/**
 * The nearest value whose figures the page knows. It is null for the view's own, and out of range.
 * @param {Slider} slider
 * @param {number} wanted
 */
export function knownValue(slider, wanted) {
  if (!isInRange(slider, wanted)) return null;
  /** @param {number} value */
  const isOwn = (value) => value === slider.value && !slider.replaces_values;
  if (isOwn(wanted)) return null;
  if (slider.is_exact) return wanted;
  const { value } = slider.stops.reduce((best, stop) => (Math.abs(stop.value - wanted) < Math.abs(best.value - wanted) ? stop : best));
  return isOwn(value) ? null : value;
}

/**
 * What a state selects. It is all looked up: no rule is evaluated here.
 * @param {State} state
 */
export function sceneOf({ view: shown, slider: sliding, value, pair }) {
  const view = data.views[shown];
  const slider = view.sliders.at(sliding);
  /** @param {Call} call */
  const movedOf = (call) => (value === null ? undefined : slider?.stretches[call.place].findLast(([from]) => from <= value)?.[1]);
  return {
    view,
    slider,
    value,
    stop: value === null ? undefined : slider?.stops.findLast((stop) => stop.value <= value),
    /** The views that are set side by side. */
    sides: data.views.filter((_, at) => pair.length < 2 || pair.includes(at + 1)),
    /** A call's outcome and the value that it was worked out at, if that is not the view's own. */
    movedOf,
    /** @type {(call: Call, side?: View) => import("./data.js").Outcome} */
    outcomeOf(call, side = view) {
      const moved = side === view && movedOf(call);
      return moved ? data.outcomes[moved[1][0]] : ownOutcome(call, side);
    },
  };
}
/** @typedef {ReturnType<typeof sceneOf>} Scene */
