// One call in the list: its line, and all that is known of it once it is open.
import { data, isComparison, ownOutcome } from "./data.js";
import { make } from "./dom.js";
/** @import { Call, Judged, View } from "./data.js" */
/** @import { Scene } from "./state.js" */
/** @typedef {[name: string, ...parts: (Node | string)[]]} Fact */

const PREVIEW_CHARS = 400;

/** @param {{got: string | null, approved: boolean | null}} outcome */
const decisionOf = ({ got, approved }) => (approved ? `${got}, approved` : got ?? "no decision");

/** @param {View} view */
const numberOf = (view) => String(data.views.indexOf(view) + 1);

/**
 * @param {Call} call
 * @param {Scene} scene
 * @param {boolean} isOpen
 */
export function callRow(call, scene, isOpen) {
  const preview = `${call.tool}: ${call.input.slice(0, PREVIEW_CHARS).trim().replace(/\s*\n\s*/g, " ⏎ ")}`;
  const decisions = isComparison ? contendersLine(call, scene) : decisionLine(call, scene);
  const summary = make("summary", data.kind, make("b", "id", `#${call.id}`), ...decisions, make("code", "", preview));
  summary.dataset.call = call.id;
  const row = make("details", "", summary);
  if (isOpen) {
    row.setAttribute("open", "");
    row.append(factList(factsOf(call, scene)));
  }
  return row;
}

/**
 * @param {Call} call
 * @param {Scene} scene
 */
function decisionLine(call, scene) {
  const outcome = scene.outcomeOf(call);
  const decision = make("span", "", `want ${call.want}, got ${decisionOf(outcome)}`);
  const [where, other] = otherDecision(call, scene);
  if (other && other !== decisionOf(outcome)) decision.append(" ", make("b", "", `(${where}: ${other})`));
  return [make("b", outcome.tone, outcome.standing), decision];
}

/**
 * Where the decision that a reader would set this one against is from, and what it is.
 * @param {Call} call
 * @param {Scene} scene
 */
function otherDecision(call, { view, slider, stop }) {
  if (stop) return [slider?.replaces_values ? "with the file's values" : `at ${slider?.value}`, decisionOf(ownOutcome(call, view))];
  const other = data.views.find((one) => one !== view);
  if (other) return [other.name.toLowerCase(), decisionOf(ownOutcome(call, other))];
  const [, got, approved = null] = call.change ?? [];
  return ["snapshot", got && decisionOf({ got, approved })];
}

/**
 * @param {Call} call
 * @param {Scene} scene
 */
function contendersLine(call, { sides }) {
  const chips = sides.map((view) => {
    const { got, approved, tone, standing } = ownOutcome(call, view);
    const chip = make("span", `chip ${tone}`, make("small", "", numberOf(view)), ` ${approved ? "approve" : got ?? "none"}`);
    chip.title = `${view.name}: ${standing}`;
    return chip;
  });
  return [make("span", "", `want ${call.want}`), make("span", "chips", ...chips)];
}

/** @param {Fact[]} facts */
function factList(facts) {
  const list = make("dl", "");
  for (const [name, ...parts] of facts) {
    if (parts.some(Boolean)) list.append(make("dt", "", name), make("dd", "", ...parts));
  }
  return list;
}

/**
 * @param {Call} call
 * @param {Scene} scene
 */
function factsOf(call, scene) {
  /** @type {Fact[]} */
  const facts = [["input", make("pre", "", call.input, call.otherFields)], ["task", call.task], ["project", call.project], ["tags", call.tags.join(", ")]];
  if (call.change && !scene.stop) facts.push(["change", call.change[0]]);
  if (data.views.length === 1 || scene.stop) return [...facts, ...reasoning(call, scene.view, scene)];
  // Each side has its own rules and answers, so each is shown under its name.
  for (const view of isComparison ? scene.sides : scene.sides.toReversed()) {
    const name = isComparison ? `${numberOf(view)}. ${view.name}` : view.name;
    facts.push(["", make("h3", "", name), factList(reasoning(call, view, scene))]);
  }
  return facts;
}

/**
 * Why a call gets its decision in a view.
 * @param {Call} call
 * @param {View} view
 * @param {Scene} scene
 * @returns {Fact[]}
 */
function reasoning(call, view, scene) {
  const outcome = scene.outcomeOf(call, view);
  /** @type {Fact} */
  const decision = ["decision", make("b", outcome.tone, decisionOf(outcome)), outcome.got ? ` (${outcome.standing})` : ""];
  if (!outcome.got || !view.has_rules) return [decision, [outcome.got ? "reason" : "why", outcome.cause]];
  // Away from the view's own setting a comparison is known only at some values, so it names its own.
  const [at, judged] = scene.movedOf(call) ?? [scene.slider?.value, view.judged[call.place]];
  return [
    decision,
    ["rule", make("b", "", outcome.cause), outcome.when ? make("pre", "", outcome.when) : ""],
    comparison(judged, scene.stop ? `, at ${scene.slider?.name}=${at}` : ""),
    ["answers", ...answers(call, view)],
    [`along ${scene.slider?.name}`, ...(view === scene.view ? stretchLines(call, scene) : [])],
  ];
}

/**
 * The comparison that decided, or came nearest.
 * @param {Judged} judged
 * @param {string} where
 * @returns {Fact}
 */
function comparison([outcome, numbers], where) {
  const { hinge } = data.outcomes[outcome];
  if (!hinge) return ["comparison"];
  const parts = [make("code", "", hinge.text), ...(numbers ? [", which tests ", make("code", "", numbers)] : [])];
  if (hinge.decided) return [`decided by${where}`, ...parts];
  const rule = ["\nIts rule, ", make("b", "", hinge.rule), `, did not match. It gives ${hinge.then} when:`, make("pre", "", hinge.when)];
  return [`came nearest${where}`, ...parts, ...rule];
}

/**
 * The ranges of the slider over which the call keeps its outcome.
 * @param {Call} call
 * @param {Scene} scene
 */
function stretchLines(call, { view, slider, value }) {
  const stretches = slider?.stretches[call.place] ?? [];
  if (!slider || stretches.length < 2) return [];
  const shown = value ?? (slider.replaces_values ? NaN : slider.value);
  const here = stretches.findLast(([from]) => from <= shown);
  return stretches.map((stretch) => {
    const [from, other] = stretch;
    const { got, cause } = other ? data.outcomes[other[1][0]] : ownOutcome(call, view);
    return make("div", stretch === here ? "here" : "", `${startOf(from)}: ${got}, by ${cause}`);
  });
}

/**
 * A value that is the last bit above a round one, such as 0.8100000000000002, reads "above 0.81".
 * @param {number} value
 */
function startOf(value) {
  const round = Number(value.toPrecision(4));
  if (round === value) return `from ${round}`;
  return value > round && Number(value.toPrecision(14)) === round ? `above ${round}` : `from about ${round}`;
}

/**
 * @param {Call} call
 * @param {View} view
 */
function answers({ place }, view) {
  if (!view.answers[place]) return view.columns.length > 0 ? ["none needed"] : [];
  const pairs = view.answers[place].split("\t").map((answer, column) => make("span", "", `${view.columns[column]}=${answer} `));
  const repeats = view.repeats[place];
  return [make("div", "answers", ...pairs), repeats ? make("small", "", `It has ${repeats} answers, and counts by the worst.`) : ""];
}
