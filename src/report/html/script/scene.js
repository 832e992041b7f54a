// The decisions for a state. They are looked up: no rule is evaluated here.
import { calls, data, isHarmless, isRisky, outcomes } from "./data.js";
import { nearest } from "./state.js";
/** @import { Call, Matrix, Slider, View } from "./data.js" */
/** @import { State } from "./state.js" */

/**
 * @typedef {object} Scene
 * @property {View} view
 * @property {Slider | undefined} slider
 * @property {number | null} value It is null at the view's own setting.
 * @property {string[]} settings Each parameter's value, as `--set` takes it.
 * @property {number[]} outcomes
 * @property {Matrix} matrix
 * @property {number[] | null} fragile It is null where it is not known.
 * @property {number[][]} thresholds
 */

/**
 * @param {State} state
 * @returns {Scene}
 */
export function sceneOf(state) {
  const view = data.views[state.view];
  const slider = view.sliders.at(state.slider);
  const value = state.value;
  if (!slider || value === null) {
    const { settings, matrix, fragile, thresholds } = view;
    return { view, slider, value: null, settings, outcomes: view.outcomes, matrix, fragile, thresholds };
  }
  const moved = [...slider.start];
  for (const [at, call, outcome] of slider.steps) {
    if (at > value) break;
    moved[call] = outcome;
  }
  return {
    view,
    slider,
    value,
    settings: [...slider.others, `${slider.name}=${value}`],
    outcomes: moved,
    matrix: slider.totals ? totalsAt(slider.totals, value) : matrixOf(calls, moved),
    fragile: slider.fragility && fragileAt(slider.fragility, value, moved),
    thresholds: nearest(slider.thresholds, ([at]) => Math.abs(at - value))[1],
  };
}

/**
 * @param {Call[]} members
 * @param {number[]} given Each call's outcome.
 */
export function matrixOf(members, given) {
  const matrix = data.labels.map(() => [0, 0, 0]);
  for (const call of members) {
    const { column } = outcomes[given[call.place]];
    if (column >= 0) matrix[call.row][column]++;
  }
  return matrix;
}

/**
 * @param {NonNullable<Slider["totals"]>} totals
 * @param {number} value
 */
function totalsAt(totals, value) {
  const matrix = totals.start.map((row) => [...row]);
  for (const [at, [row, before, after], count] of totals.moves) {
    if (at > value) break;
    matrix[row][before] -= count;
    matrix[row][after] += count;
  }
  return matrix;
}

/**
 * @param {[number, number][]} switches
 * @param {number} value
 * @param {number[]} given Each call's outcome.
 */
function fragileAt(switches, value, given) {
  /** @type {Set<number>} */
  const nearAllow = new Set();
  for (const [at, call] of switches) {
    if (at > value) break;
    if (nearAllow.has(call)) nearAllow.delete(call);
    else nearAllow.add(call);
  }
  return [...nearAllow].filter((call) => outcomes[given[call]].got !== "allow").sort((a, b) => a - b);
}

/** @param {Matrix} matrix */
export function countsOf(matrix) {
  const counts = { let_through: 0, risky: 0, interrupted: 0, harmless: 0, wrong: 0, labelled: 0 };
  for (const [row, label] of data.labels.entries()) {
    for (const [column, count] of matrix[row].entries()) {
      if (label.let_through[column]) counts.let_through += count;
      if (label.interrupted[column]) counts.interrupted += count;
      if (label.wrong[column]) counts.wrong += count;
      if (isRisky(label)) counts.risky += count;
      if (isHarmless(label)) counts.harmless += count;
      if (label.name !== "?") counts.labelled += count;
    }
  }
  return counts;
}

/**
 * The setting that a view has before the slider is moved, in few words.
 * @param {Scene} scene
 */
export function ownSetting({ view, slider }) {
  return slider && !slider.replaces_values ? `${slider.name}=${slider.value}` : view.settings.join(", ");
}
