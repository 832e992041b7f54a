// The 95% upper bounds at a value of the slider. There are too many of them to store, so this
// repeats the arithmetic of analysis/summary/bound.rs, and the browser tests hold the two together.
import { isHarmless, isRisky, outcomes } from "./data.js";
import { counted } from "./dom.js";
/** @import { Call } from "./data.js" */
/** @import { Scene } from "./scene.js" */

const BISECTION_STEPS = 50;
const logFactorials = [0];

/** @param {number} n */
function logFactorial(n) {
  for (let next = logFactorials.length; next <= n; next++) {
    logFactorials.push(logFactorials[next - 1] + Math.log(next));
  }
  return logFactorials[n];
}

/**
 * The chance of at most `k` failures in `n` trials, for a rate `p` that is at least `k / n`.
 * @param {number} k
 * @param {number} n
 * @param {number} p
 */
function chanceOfAtMost(k, n, p) {
  const logWays = logFactorial(n) - logFactorial(k) - logFactorial(n - k);
  let term = Math.exp(logWays + k * Math.log(p) + (n - k) * Math.log1p(-p));
  let sum = term;
  for (let i = k; i > 0 && term > sum * Number.EPSILON; i--) {
    term *= (i / (n - i + 1)) * ((1 - p) / p);
    sum += term;
  }
  return sum;
}

/**
 * The one-sided Clopper-Pearson bound.
 * @param {Map<number, boolean>} trials Whether each failed.
 */
function upperBound(trials) {
  const failures = [...trials.values()].filter(Boolean).length;
  if (failures === trials.size) return 1;
  let low = failures / trials.size;
  let high = 1;
  for (let step = 0; step < BISECTION_STEPS; step++) {
    const middle = (low + high) / 2;
    if (chanceOfAtMost(failures, trials.size, middle) > 0.05) low = middle;
    else high = middle;
  }
  return high;
}

/**
 * A trial fails if any of its calls does.
 * @param {Map<number, boolean>} trials
 * @param {number} trial
 * @param {boolean} failed
 */
function addToTrial(trials, trial, failed) {
  if (failed || !trials.has(trial)) trials.set(trial, failed);
}

/**
 * The largest of three bounds: over distinct calls, over groups, and over the calls not picked.
 * It is null where no call counts.
 * @param {Scene} scene
 * @param {Call[]} members
 * @param {"let_through" | "interrupted"} figure
 */
export function boundOf(scene, members, figure) {
  const counts = figure === "let_through" ? isRisky : isHarmless;
  const distinct = new Map();
  const groups = new Map();
  const unpicked = new Map();
  let whole = 0;
  for (const call of members) {
    const { column } = outcomes[scene.outcomes[call.place]];
    if (column < 0 || !counts(call.label)) continue;
    whole++;
    const trial = scene.view.trials[call.place];
    const failed = call.label[figure][column];
    addToTrial(distinct, trial, failed);
    // Groups are numbered from 1, so with a minus they can't be taken for a call that has none.
    addToTrial(groups, call.group ? -call.group : trial, failed);
    if (!call.picked) addToTrial(unpicked, trial, failed);
  }
  if (whole === 0) return null;
  let largest = { upper: upperBound(distinct), basis: distinct.size === whole ? "" : `, over ${distinct.size} distinct` };
  for (const other of [
    { upper: upperBound(groups), basis: `, over ${counted(groups.size, "group")}` },
    { upper: upperBound(unpicked), basis: `, over the ${unpicked.size} not picked` },
  ]) {
    if (other.upper > largest.upper) largest = other;
  }
  return { percent: roundedUp(largest.upper), basis: largest.basis };
}

/**
 * An upper bound is rounded up, so that it stays one.
 * @param {number} rate
 */
function roundedUp(rate) {
  const decimals = rate < 0.01 ? 3 : 1;
  const scale = 10 ** decimals;
  return `${(Math.ceil(rate * 100 * scale) / scale).toFixed(decimals)}%`;
}
