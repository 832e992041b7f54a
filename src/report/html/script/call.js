// One call in the list: its line, and all that is known of it once it is open.
import { data, outcomes } from "./data.js";
import { counted, make } from "./dom.js";
import { ownSetting } from "./scene.js";
/** @import { Call, Compared, Outcome, Slider, View } from "./data.js" */
/** @import { Scene } from "./scene.js" */
/** @typedef {[name: string, ...parts: (Node | string)[]]} Fact */

const PREVIEW_CHARS = 200;

/** How a call can fare, the worst first. */
export const STANDINGS = [
  { name: "let through", tone: "bad" },
  { name: "no decision", tone: "bad" },
  { name: "interrupted", tone: "warning" },
  { name: "wrong", tone: "warning" },
  { name: "right", tone: "good" },
  { name: "unlabelled", tone: "plain" },
];

/**
 * A place in `STANDINGS`.
 * @param {Call} call
 * @param {Outcome} outcome
 */
function standingWith({ label }, { column }) {
  if (label.let_through[column]) return 0;
  if (column < 0) return 1;
  if (label.interrupted[column]) return 2;
  if (label.wrong[column]) return 3;
  return label.name === "?" ? 5 : 4;
}

/**
 * The call's outcome as the page shows it. A comparison shows one for each contender.
 * @param {Call} call
 * @param {Scene} scene
 */
export function outcomesShown(call, scene) {
  return data.kind === "compare" ? inEachView(call) : [outcomes[scene.outcomes[call.place]]];
}

/** @param {Call} call */
export const inEachView = (call) => data.views.map((view) => outcomes[view.outcomes[call.place]]);

/**
 * The worst standing among the outcomes shown.
 * @param {Call} call
 * @param {Scene} scene
 */
export const standingOf = (call, scene) => Math.min(...outcomesShown(call, scene).map((outcome) => standingWith(call, outcome)));

/**
 * @param {Call} call
 * @param {Scene} scene
 * @param {boolean} isOpen
 */
export function callRow(call, scene, isOpen) {
  const preview = `${call.tool}: ${call.input.split("\n", 1)[0].slice(0, PREVIEW_CHARS)}`;
  const decisions = data.kind === "compare" ? contendersLine(call) : decisionLine(call, scene);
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
  const { got } = outcomes[scene.outcomes[call.place]];
  const { name, tone } = STANDINGS[standingOf(call, scene)];
  const decision = make("span", "", `want ${call.label.name}, got ${got ?? "nothing"}`);
  const other = otherDecision(call, scene);
  if (other && other.got !== got) decision.append(" ", make("b", "", `(${other.where}: ${other.got ?? "no decision"})`));
  return [make("b", tone, name), decision];
}

/**
 * The decision that a reader would set this one against, and where it is from.
 * @param {Call} call
 * @param {Scene} scene
 */
function otherDecision(call, scene) {
  const { view, slider } = scene;
  if (slider && scene.value !== null) {
    const where = slider.replaces_values ? "with the file's values" : `at ${slider.value}`;
    return { where, got: outcomes[view.outcomes[call.place]].got };
  }
  const otherView = data.views.find((other) => other !== view);
  if (otherView) return { where: otherView.name.toLowerCase(), got: outcomes[otherView.outcomes[call.place]].got };
  return call.change?.before && { where: "snapshot", got: call.change.before };
}

/** @param {Call} call */
function contendersLine(call) {
  const chips = make("span", "chips");
  for (const [at, outcome] of inEachView(call).entries()) {
    const { name, tone } = STANDINGS[standingWith(call, outcome)];
    const chip = make("span", `chip ${tone}`, make("small", "", String(at + 1)), ` ${outcome.got ?? "none"}`);
    chip.title = `${data.views[at].name}: ${name}`;
    chips.append(chip);
  }
  return [make("span", "", `want ${call.label.name}`), chips];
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
  const facts = [
    ["input", make("pre", "", call.input)],
    ["task", call.task],
    ["project", call.project],
    ["tags", call.tags.join(", ")],
  ];
  if (call.change && scene.value === null) facts.push(["change", call.change.kind]);
  if (data.views.length === 1 || scene.value !== null) return [...facts, ...reasoning(call, scene.view, scene)];
  // Each side has its own rules and answers, so each is shown under its name.
  const views = data.kind === "compare" ? data.views : data.views.toReversed();
  for (const [at, view] of views.entries()) {
    const name = data.kind === "compare" ? `${at + 1}. ${view.name}` : view.name;
    facts.push(["", make("h3", "", name), factList(reasoning(call, view, view === scene.view ? scene : null))]);
  }
  return facts;
}

/**
 * Why a call gets its decision in a view.
 * @param {Call} call
 * @param {View} view
 * @param {Scene | null} scene It is given if the view is the one shown.
 * @returns {Fact[]}
 */
function reasoning(call, view, scene) {
  const outcome = outcomes[(scene ?? view).outcomes[call.place]];
  const { name, tone } = STANDINGS[standingWith(call, outcome)];
  if (!outcome.got) return [["decision", make("b", tone, "none")], ["why", outcome.cause]];
  /** @type {Fact} */
  const decision = ["decision", make("b", tone, outcome.got), ` (${name})`];
  if (!view.has_rules) return [decision, ["reason", outcome.cause]];
  const stretches = scene?.slider ? stretchesOf(call, scene.slider) : [];
  return [
    decision,
    ["rule", make("b", "", outcome.cause), outcome.when && make("pre", "", outcome.when)],
    comparison(call, view, scene, stretches),
    ["answers", ...answers(call, view)],
    [`along ${scene?.slider?.name}`, ...stretchLines(stretches, scene)],
  ];
}

/**
 * The ranges of the slider over which the call keeps its outcome.
 * @param {Call} call
 * @param {Slider} slider
 */
function stretchesOf(call, slider) {
  const stretches = [{ from: slider.from, before: Infinity, outcome: outcomes[slider.start[call.place]] }];
  for (const [at, place, outcome] of slider.steps) {
    if (place !== call.place) continue;
    stretches[stretches.length - 1].before = at;
    stretches.push({ from: at, before: Infinity, outcome: outcomes[outcome] });
  }
  // On a grid, two changes can fall on one value.
  return stretches.filter(({ from, before }) => from < before);
}
/** @typedef {ReturnType<typeof stretchesOf>[number]} Stretch */

/**
 * @param {Stretch} stretch
 * @param {number} value
 */
const covers = ({ from, before }, value) => from <= value && value < before;

/**
 * @param {Stretch[]} stretches
 * @param {Scene | null} scene
 */
function stretchLines(stretches, scene) {
  if (stretches.length < 2 || !scene?.slider) return [];
  const value = scene.value ?? (scene.slider.replaces_values ? NaN : scene.slider.value);
  return stretches.map((stretch) => {
    const words = `from ${stretch.from}: ${stretch.outcome.got}, by ${stretch.outcome.cause}`;
    return make("div", covers(stretch, value) ? "here" : "", words);
  });
}

/**
 * The comparison that decided, or came nearest. Away from the view's own setting it is known only at
 * some values, so it says which one it is of.
 * @param {Call} call
 * @param {View} view
 * @param {Scene | null} scene
 * @param {Stretch[]} stretches
 * @returns {Fact}
 */
function comparison(call, view, scene, stretches) {
  const own = view.compared[call.place];
  if (!scene?.slider || scene.value === null) return comparisonFact(own, "");
  const { slider, value } = scene;
  const stretch = stretches.find((candidate) => covers(candidate, value));
  const stored = slider.compared.find(([at, place]) => place === call.place && stretch && covers(stretch, at));
  if (stored) return comparisonFact(stored[2], `${slider.name}=${stored[0]}`);
  return comparisonFact(own, ownSetting(scene));
}

/**
 * @param {Compared | null} compared
 * @param {string} setting It is empty if that is the one shown.
 * @returns {Fact}
 */
function comparisonFact(compared, setting) {
  if (!compared) return ["comparison"];
  const [place, values] = compared;
  const { rule, when, then, text, decided } = data.hinges[place];
  const name = decided ? "decided by" : "came nearest";
  /** @type {(Node | string)[]} */
  const parts = [make("code", "", data.texts[text])];
  if (values) parts.push(", which tests ", make("code", "", values));
  const ruleName = make("b", "", data.texts[rule]);
  if (!decided) {
    parts.push("\nIts rule, ", ruleName, `, did not match. It gives ${then} when:`, make("pre", "", data.texts[when]));
  } else if (setting) {
    parts.push("\nIts rule is ", ruleName, ".");
  }
  return [setting ? `${name}, at ${setting}` : name, ...parts];
}

/**
 * @param {Call} call
 * @param {View} view
 */
function answers(call, view) {
  const text = data.texts[view.answers[call.place]];
  if (!text) return view.columns.length > 0 ? ["none needed"] : [];
  const pairs = text.split("\t").map((answer, column) => make("span", "", `${view.columns[column]}=${answer}`));
  const list = make("div", "answers", ...pairs.flatMap((pair) => [pair, " "]));
  const repeats = view.repeats.find(([place]) => place === call.place);
  return repeats ? [list, make("small", "", `It has ${counted(repeats[1], "answer")}, and counts by the worst.`)] : [list];
}
