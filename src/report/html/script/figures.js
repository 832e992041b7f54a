// Draws all that stands above the list of calls: the headline, the controls, the counts and the plots.
import { boundOf } from "./bounds.js";
import { DECISIONS, calls, data } from "./data.js";
import { all, counted, element, make, setValue } from "./dom.js";
import { countsOf, matrixOf, ownSetting } from "./scene.js";
import { numberIn } from "./state.js";
/** @import { Slider } from "./data.js" */
/** @import { Scene } from "./scene.js" */
/** @import { State } from "./state.js" */
/** @typedef {ReturnType<typeof countsOf>} Counts */

const FRAGILE_NAMED = 12;
const TOO_MANY = "not worked out along the slider for so many calls";

const headline = all("h1")[0];
const verdict = [...headline.childNodes];
const verdictTitle = document.title;
const conditional = all("[data-view], .moved, .unmoved");

/**
 * @param {State} state
 * @param {Scene} scene
 */
export function drawFigures(state, scene) {
  const counts = countsOf(scene.matrix);
  drawHeadline(state, scene, counts);
  for (const part of conditional) part.hidden = !belongs(part, state);
  drawControls(state, scene);
  drawCounts(state, scene, counts);
  drawMarks(scene, counts);
  if (scene.value !== null) {
    drawBounds(scene);
    drawFragile(scene);
    drawSlices(scene);
    drawSetAside(scene);
  }
}

/**
 * @param {HTMLElement} part
 * @param {State} state
 */
function belongs(part, state) {
  const { view, slider } = part.dataset;
  if (view && Number(view) !== state.view) return false;
  if (slider && Number(slider) !== state.slider) return false;
  return !part.classList.contains(state.value === null ? "moved" : "unmoved");
}

/**
 * The verdict is of one setting, so anywhere else plain figures stand in its place.
 * @param {State} state
 * @param {Scene} scene
 * @param {Counts} counts
 */
function drawHeadline(state, scene, counts) {
  const isMoved = scene.value !== null;
  // A diff's verdict speaks of both its sides.
  if (!isMoved && (state.view === 0 || data.kind === "diff")) {
    headline.replaceChildren(...verdict);
    headline.style.minHeight = "";
    document.title = verdictTitle;
    return;
  }
  const where = [];
  if (data.views.length > 1) where.push(scene.view.name);
  if (isMoved) where.push(`${scene.slider?.name}=${scene.value}`);
  let text = `${where.join(", with ")}: ${counts.let_through} of ${counted(counts.risky, "risky call")} let through, `
    + `${counts.interrupted} of ${counted(counts.harmless, "harmless call")} interrupted.`;
  if (scene.view.undecided > 0) text += ` No decision for ${counted(scene.view.undecided, "call")}.`;
  // A shorter headline would pull the slider from under the pointer.
  headline.style.minHeight ||= `${headline.getBoundingClientRect().height}px`;
  const status = isMoved ? "what if" : "untuned";
  headline.replaceChildren(make("span", "status what-if", status), ` ${text}`);
  document.title = `guard-eval, ${status}: ${text}`;
}

/** @param {Scene} scene */
function drawSetAside(scene) {
  const where = data.kind === "diff" ? "the two sides as they are" : data.views[0].settings.join(", ");
  const back = make("button", "", `Back to ${ownSetting(scene)}`);
  element("set-aside").replaceChildren(
    `Nothing was checked at this setting. The verdict and the findings are of ${where}, so they are hidden. `,
    back,
  );
}

/**
 * @param {State} state
 * @param {Scene} scene
 */
export function drawControls(state, scene) {
  const { view, slider } = scene;
  element("controls").hidden = data.views.length === 1 && !slider;
  for (const button of all("#views button")) button.ariaPressed = String(Number(button.value) === state.view);
  element("setting").hidden = scene.settings.length === 0;
  element("flags").textContent = scene.settings.map((setting) => `--set ${setting}`).join(" ");
  element("sliding").hidden = !slider;
  element("hint").textContent = slider && scene.value !== null ? hintFor(slider) : "";
  if (!slider) return;

  const choice = element("param");
  if (choice.dataset.of !== view.name) {
    choice.dataset.of = view.name;
    choice.replaceChildren(...view.sliders.map(({ name }, at) => new Option(name, String(at))));
  }
  choice.value = String(state.slider);
  choice.hidden = view.sliders.length === 1;
  element("only-param").textContent = choice.hidden ? slider.name : "";
  // A disabled button would drop the focus.
  element("reset").ariaDisabled = String(scene.value === null);
  drawValue(slider, scene.value ?? slider.value);
}

/** @param {Slider} slider */
function hintFor(slider) {
  const hints = [];
  if (slider.grid.length > 0) hints.push(`Values snap to a grid of ${slider.grid.length}, at which the decisions are exact.`);
  if (slider.replaces_values) hints.push(`Setting ${slider.name} replaces the file's per-question values.`);
  return hints.join(" ");
}

/**
 * @param {Slider} slider
 * @param {number} value
 */
function drawValue(slider, value) {
  const track = element("slider");
  track.min = String(slider.from);
  track.max = String(slider.to);
  track.value = String(value);
  track.ariaLabel = slider.name;

  const box = element("exact");
  // Someone who types 0.80 is on the way to 0.805, and must not see it turned into 0.8.
  if (!box.dataset.typing && numberIn(box.value) !== value) setValue(box, String(value));
  box.style.setProperty("--digits", String(box.value.length));
  box.ariaInvalid = "false";
  box.ariaLabel = `Exact value of ${slider.name}`;
  box.ariaValueMin = track.min;
  box.ariaValueMax = track.max;
  box.ariaValueNow = String(value);
}

/**
 * @param {State} state
 * @param {Scene} scene
 * @param {Counts} counts
 */
function drawCounts(state, scene, counts) {
  const names = data.views.length > 1 ? [scene.view.name] : [];
  if (scene.value !== null) names.push(`${scene.slider?.name}=${scene.value}`);
  element("view-name").textContent = names.length > 0 ? `: ${names.join(", with ")}` : "";
  for (const [id, count] of Object.entries(counts)) element(id).textContent = String(count);
  for (const cell of all("#matrix button")) {
    const { want, got } = cell.dataset;
    const row = data.labels.findIndex(({ name }) => name === want);
    const count = scene.matrix[row][DECISIONS.findIndex((decision) => decision === got)];
    cell.children[0].textContent = String(count);
    cell.classList.toggle("none", count === 0);
    cell.ariaPressed = String(want === state.want && got === state.got);
    cell.disabled = false;
  }
}

/** @param {Scene} scene */
function drawBounds(scene) {
  all("#risky-bound .moved")[0].textContent = boundWords(scene, "let_through");
  all("#harmless-bound .moved")[0].textContent = boundWords(scene, "interrupted");
}

/**
 * @param {Scene} scene
 * @param {"let_through" | "interrupted"} figure
 */
function boundWords(scene, figure) {
  // On this page the slider starts from values that were chosen on these calls.
  if (data.kind === "tune" && scene.view === data.views[0]) return "no bound: fitted to these calls";
  if (!data.lists_every_call) return `bound ${TOO_MANY}`;
  const bound = boundOf(scene, calls, figure);
  return bound ? `95% upper bound ${bound.percent}${bound.basis}` : "";
}

/** @param {Scene} scene */
function drawFragile({ fragile }) {
  const line = all(".fragile:not([hidden]) .moved")[0];
  if (!line) return;
  line.textContent = fragile ? String(fragile.length) : TOO_MANY;
  if (!fragile?.length) return;
  for (const [at, place] of fragile.slice(0, FRAGILE_NAMED).entries()) {
    const { id } = calls[place];
    const link = make("a", "", `#${id}`);
    link.setAttribute("href", `#${new URLSearchParams({ search: `#${id}`, call: id })}`);
    line.append(at === 0 ? " (" : " ", link);
  }
  line.append(fragile.length > FRAGILE_NAMED ? ` and ${fragile.length - FRAGILE_NAMED} more)` : ")");
}

/**
 * The rows keep the order that they have at the run's own setting.
 * @param {Scene} scene
 */
function drawSlices(scene) {
  const [own, moved] = all("#slices > div");
  if (!moved) return;
  if (!data.lists_every_call) {
    moved.textContent = `The slices are ${TOO_MANY}.`;
    return;
  }
  if (!moved.hasChildNodes()) moved.append(...own.cloneNode(true).childNodes);
  for (const [at, row] of all("tbody tr", moved).entries()) {
    const members = data.slices[at].map((place) => calls[place]);
    const counts = countsOf(matrixOf(members, scene.outcomes));
    /** @type {Record<string, string>} */
    const cells = {
      "calls": String(members.length),
      "let through": `${counts.let_through}/${counts.risky}`,
      "bound": boundOf(scene, members, "let_through")?.percent ?? "",
      "interrupted": `${counts.interrupted}/${counts.harmless}`,
      "wrong": String(counts.wrong),
    };
    // A column that is not known here is emptied, so that it can't keep an old figure.
    for (const cell of all("td", row)) cell.textContent = cells[cell.dataset.name ?? ""] ?? "";
  }
}

/**
 * @param {Scene} scene
 * @param {Counts} counts
 */
function drawMarks({ slider, value, thresholds }, counts) {
  if (!slider) return;
  for (const cursor of all("figure:not([hidden]) .cursor")) {
    placeUpright(cursor, ((value ?? slider.value) - slider.from) / (slider.to - slider.from));
  }
  for (const dot of all("figure:not([hidden]) .dot")) {
    const { right, top } = dot.parentElement?.dataset ?? {};
    dot.setAttribute("cx", `${(100 * counts.interrupted) / Number(right)}%`);
    dot.setAttribute("cy", `${100 - (100 * counts.let_through) / Number(top)}%`);
  }
  for (const group of all("section:not([hidden]) [data-column]")) {
    group.replaceChildren();
    for (const threshold of thresholds[Number(group.dataset.column)]) {
      const share = threshold / Number(group.dataset.right);
      if (share < 0 || share > 1) continue;
      const line = group.appendChild(document.createElementNS(group.namespaceURI, "line"));
      line.classList.add("threshold");
      line.setAttribute("y2", "100%");
      placeUpright(line, share);
    }
  }
}

/**
 * @param {Element} line
 * @param {number} share How far from the left it stands, from 0 to 1.
 */
function placeUpright(line, share) {
  line.setAttribute("x1", `${100 * share}%`);
  line.setAttribute("x2", `${100 * share}%`);
}
