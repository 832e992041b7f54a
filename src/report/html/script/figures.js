// Shows the headline, the controls and the figures of a state. The figures come ready drawn.
import { data } from "./data.js";
import { all, counted, element, make, setValue } from "./dom.js";
import { numberIn } from "./state.js";
/** @import { Slider } from "./data.js" */
/** @import { Scene, State } from "./state.js" */

const headline = all("h1")[0];
const verdict = [...headline.childNodes];
const verdictTitle = document.title;
const conditional = all("[data-view], [data-slider], .moved, .unmoved");
const slots = all("[data-slot]").map((slot) => ({ slot, own: slot.innerHTML, shown: slot.innerHTML }));

/**
 * @param {State} state
 * @param {Scene} scene
 */
export function drawFigures(state, scene) {
  drawHeadline(state, scene);
  drawControls(state, scene);
  for (const part of conditional) {
    const { view = state.view, slider = state.slider } = part.dataset;
    const isElsewhere = Number(view) !== state.view || Number(slider) !== state.slider;
    part.hidden = isElsewhere || part.classList.contains(scene.stop ? "unmoved" : "moved");
  }
  for (const one of slots) {
    const pieces = one.slot.closest("[hidden]") ? undefined : scene.stop?.slots[one.slot.dataset.slot ?? ""];
    const markup = pieces?.map((piece) => data.pieces[piece]).join("") ?? one.own;
    if (markup !== one.shown) one.slot.innerHTML = one.shown = markup;
  }
}

/**
 * The verdict is of one setting, so anywhere else plain figures stand in its place.
 * @param {State} state
 * @param {Scene} scene
 */
function drawHeadline(state, { view, slider, value, stop }) {
  // A diff's verdict speaks of both its sides.
  if (!stop && (state.view === 0 || data.kind === "diff")) {
    headline.replaceChildren(...verdict);
    headline.style.minHeight = "";
    document.title = verdictTitle;
    return;
  }
  const where = [data.views.length > 1 && view.name, stop && `${slider?.name}=${value}`].filter(Boolean);
  let text = `${where.join(", with ")}: ${(stop ?? view).headline}`;
  if (view.undecided > 0) text += ` No decision for ${counted(view.undecided, "call")}.`;
  // A shorter headline would pull the slider from under the pointer.
  headline.style.minHeight = `${headline.getBoundingClientRect().height}px`;
  const status = stop ? "what if" : "untuned";
  headline.replaceChildren(make("span", "status what-if", status), ` ${text}`);
  document.title = `guard-eval, ${status}: ${text}`;
}

/**
 * @param {State} state
 * @param {Scene} scene
 */
export function drawControls(state, { view, slider, value }) {
  element("controls").hidden = data.views.length === 1 && !slider;
  for (const button of all("#views button")) button.ariaPressed = String(Number(button.value) === state.view);
  element("setting").hidden = false;
  element("command").textContent = value === null ? view.command : `${slider?.command}${value}`;
  element("sliding").hidden = !slider;
  element("hint").textContent = slider && value !== null ? hintFor(slider) : "";
  if (!slider) return;
  const choice = element("param");
  if (choice.dataset.of !== view.name) {
    choice.dataset.of = view.name;
    choice.replaceChildren(...view.sliders.map(({ name }, at) => new Option(name, String(at))));
  }
  choice.value = String(state.slider);
  // A disabled button would drop the focus.
  element("reset").ariaDisabled = String(value === null);
  drawValue(slider, value ?? slider.value);
}

/** @param {Slider} slider */
function hintFor(slider) {
  const hints = [];
  if (!slider.is_exact) hints.push(`Values snap to a grid of ${slider.stops.length}, at which the figures are exact.`);
  if (slider.replaces_values) hints.push(`Setting ${slider.name} replaces the file's per-question values.`);
  return hints.join(" ");
}

/**
 * @param {Slider} slider
 * @param {number} value
 */
function drawValue({ name, range }, value) {
  const [min, max] = range.map(String);
  Object.assign(element("slider"), { min, max, value: String(value), ariaLabel: name });
  const box = element("exact");
  // Someone who types 0.80 is on the way to 0.805, and must not see it turned into 0.8.
  if (!box.dataset.typing && numberIn(box.value) !== value) setValue(box, String(value));
  box.style.setProperty("--digits", String(box.value.length));
  Object.assign(box, { ariaInvalid: "false", ariaLabel: `Exact value of ${name}`, ariaValueMin: min, ariaValueMax: max, ariaValueNow: String(value) });
}
