// Holds the state. Every control only changes it, and the whole page is then drawn from it.
import { data } from "./data.js";
import { all, element } from "./dom.js";
import { drawControls, drawFigures } from "./figures.js";
import { drawList, prepareList, summaryOf } from "./list.js";
import { sceneOf } from "./scene.js";
import { addressOf, isInRange, knownValue, numberIn, stateOf } from "./state.js";
/** @import { Slider } from "./data.js" */
/** @import { State } from "./state.js" */

/** Browsers stop taking new addresses from a page that writes more than about ten a second. */
const ADDRESS_PAUSE_MS = 250;
/** How many steps each key moves a parameter. */
const KEY_STEPS = new Map([["ArrowUp", 1], ["ArrowDown", -1], ["PageUp", 10], ["PageDown", -10]]);
const SLIDER_KEY_STEPS = new Map([...KEY_STEPS, ["ArrowRight", 1], ["ArrowLeft", -1]]);

let state = stateOf(location.hash);
/** The drag or the typing that made the newest entry in the history, if one did. */
let lastGesture = "";
/** @type {number | undefined} */
let addressPause;

function draw() {
  const scene = sceneOf(state);
  if (data.kind !== "compare") drawFigures(state, scene);
  state.page = drawList(state, scene);
}

/**
 * @param {Partial<State>} changes
 * @param {string} [gesture] Changes in a row with the same gesture are one step for Back.
 */
function change(changes, gesture = "") {
  const goesOn = gesture !== "" && gesture === lastGesture;
  if (!goesOn) saveAddress();
  state = { ...state, ...changes };
  draw();
  if (goesOn && gesture === "slide") {
    saveAddressSoon();
  } else if (goesOn) {
    saveAddress();
  } else if (!isAddressSaved()) {
    history.pushState(null, "", wholeAddress());
    lastGesture = gesture;
  }
}

const isAddressSaved = () => addressOf(state) === (location.hash || "#");

/** In a frame that previews the page, a bare `#` would be taken to mean the outer page. */
const wholeAddress = () => new URL(addressOf(state), location.href);

function saveAddress() {
  if (!isAddressSaved()) history.replaceState(null, "", wholeAddress());
}

/** Saves the address now, or if that was just done, after a pause. */
function saveAddressSoon() {
  if (addressPause !== undefined) return;
  saveAddress();
  addressPause = setTimeout(() => {
    addressPause = undefined;
    saveAddress();
  }, ADDRESS_PAUSE_MS);
}

function endGesture() {
  saveAddress();
  lastGesture = "";
}

function followAddress() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  state = stateOf(location.hash);
  lastGesture = "";
  if (data.kind !== "compare") delete element("exact").dataset.typing;
  draw();
  const slider = data.views[state.view].sliders.find(({ name }) => name === wanted.get("param"));
  const isKnown = slider && isInRange(slider, numberIn(wanted.get("value") ?? ""));
  if (wanted.has("value") && !isKnown && data.kind !== "compare") {
    element("controls").hidden = false;
    element("hint").textContent = `The address asks for ${wanted.get("param")}=${wanted.get("value")}, which this page does not have.`;
  }
}

/** @param {string} id */
function bringIntoSight(id) {
  summaryOf(id)?.focus({ preventScroll: true });
  summaryOf(id)?.scrollIntoView({ block: "center" });
}

const shownSlider = () => data.views[state.view].sliders[state.slider];

/** @param {number} value */
function slideTo(value) {
  const slider = shownSlider();
  change({ value: knownValue(slider, Math.min(slider.to, Math.max(slider.from, value))) }, "slide");
}

/**
 * A key moves a parameter by ten to this power, which makes 20 to 200 steps over its range.
 * @param {Slider} slider
 */
const stepPower = (slider) => Math.floor(Math.log10((slider.to - slider.from) / 20));

/**
 * Writing the digits out avoids products such as 0.7000000000000001.
 * @param {number} units
 * @param {number} power
 */
const decimalOf = (units, power) => Number(`${units}e${power}`);

/** @param {number} steps */
function stepBy(steps) {
  const slider = shownSlider();
  const value = state.value ?? slider.value;
  const power = stepPower(slider);
  let units = Math.round(value / 10 ** power);
  // From between two steps, the first goes to the next round value.
  if (Math.sign(decimalOf(units, power) - value) === Math.sign(steps)) units -= Math.sign(steps);
  let wanted = decimalOf(units + steps, power);
  // A coarse grid would snap a small step back to where it began.
  if (slider.grid.length > 0) {
    wanted = (steps > 0 ? slider.grid.find((stop) => stop >= wanted) : slider.grid.findLast((stop) => stop <= wanted)) ?? wanted;
  }
  slideTo(wanted);
}

/**
 * @param {HTMLInputElement} input
 * @param {Map<string, number>} keys
 */
function stepOnKeys(input, keys) {
  input.addEventListener("keydown", (event) => {
    const steps = keys.get(event.key);
    if (!steps || event.altKey || event.metaKey) return;
    event.preventDefault();
    delete element("exact").dataset.typing;
    stepBy(steps);
  });
  input.addEventListener("keyup", saveAddress);
}

function listenToSlider() {
  const track = element("slider");
  stepOnKeys(track, SLIDER_KEY_STEPS);
  track.addEventListener("input", () => {
    const slider = shownSlider();
    const power = stepPower(slider) - 1;
    const value = track.valueAsNumber;
    delete element("exact").dataset.typing;
    slideTo(value === slider.from || value === slider.to ? value : decimalOf(Math.round(value / 10 ** power), power));
  });
  track.addEventListener("change", endGesture);
  element("param").addEventListener("change", () => change({ slider: Number(element("param").value), value: null }));
  element("reset").addEventListener("click", () => change({ value: null }));
  element("set-aside").addEventListener("click", ({ target }) => {
    if (!(target instanceof HTMLButtonElement)) return;
    change({ value: null });
    track.focus();
  });
}

function listenToNumberBox() {
  const box = element("exact");
  stepOnKeys(box, KEY_STEPS);
  box.addEventListener("input", () => {
    const slider = shownSlider();
    box.dataset.typing = "yes";
    if (isInRange(slider, numberIn(box.value))) {
      change({ value: knownValue(slider, numberIn(box.value)) }, "type");
      return;
    }
    box.ariaInvalid = "true";
    element("hint").textContent = `This page knows ${slider.name} from ${slider.from} to ${slider.to}. `
      + `It still shows ${slider.name}=${state.value ?? slider.value}.`;
  });
  // Once the typing is over, the box shows the value that the page does.
  const stopTyping = () => {
    if (!box.dataset.typing) return;
    delete box.dataset.typing;
    endGesture();
    // Drawing the whole page again would lose the click that took the focus from the box.
    drawControls(state, sceneOf(state));
  };
  box.addEventListener("change", stopTyping);
  box.addEventListener("blur", stopTyping);
}

function listenToViewsAndCells() {
  for (const button of all("#views button")) {
    button.addEventListener("click", () => {
      const view = Number(button.value);
      const sameParameter = data.views[view].sliders.findIndex(({ name }) => name === shownSlider()?.name);
      change({ view, slider: Math.max(0, sameParameter), value: null, page: 1 });
    });
  }
  for (const cell of all("#matrix button")) {
    cell.addEventListener("click", () => {
      const { want, got } = cell.dataset;
      if (want === state.want && got === state.got) {
        change({ want: "", got: "", page: 1 });
        return;
      }
      change({ want, got, page: 1 });
      // The focus goes where the eye does: to the button that stands for the filter, above the list.
      element("cell").focus({ preventScroll: true });
      element("list-heading").scrollIntoView();
    });
  }
}

/** @param {number} by */
function turnPage(by) {
  change({ page: state.page + by, open: [] });
  all("#calls summary")[0].focus({ preventScroll: true });
  element("list-heading").scrollIntoView();
}

function listenToList() {
  element("search").addEventListener("input", () => change({ search: element("search").value, page: 1 }, "search"));
  for (const filter of ["only", "tool", "tag"]) {
    element(filter).addEventListener("change", () => change({ [filter]: element(filter).value, page: 1 }));
  }
  element("cell").addEventListener("click", () => {
    change({ want: "", got: "", page: 1 });
    (all("#calls summary")[0] ?? element("search")).focus({ preventScroll: true });
  });
  element("calls").addEventListener("click", (event) => {
    const id = /** @type {Element} */ (event.target).closest("summary")?.dataset.call;
    if (id === undefined) return;
    event.preventDefault();
    change({ open: state.open.includes(id) ? state.open.filter((other) => other !== id) : [...state.open, id] });
  });
  for (const [button, by] of /** @type {const} */ ([[element("previous"), -1], [element("next"), 1]])) {
    button.addEventListener("click", () => {
      if (button.ariaDisabled !== "true") turnPage(by);
    });
  }
}

/** A link to a call replaces the filters, which could hide it, and keeps the view and the setting. */
function listenToLinks() {
  document.addEventListener("click", (event) => {
    const link = /** @type {Element} */ (event.target).closest("a");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const { view, slider, value } = state;
    change({ ...stateOf(link.hash), view, slider, value });
    element("list-heading").scrollIntoView();
    all("#calls summary")[0]?.focus({ preventScroll: true });
  });
}

prepareList();
listenToList();
listenToLinks();
if (data.kind !== "compare") {
  listenToSlider();
  listenToNumberBox();
  listenToViewsAndCells();
}
addEventListener("popstate", followAddress);
// A browser may put old values back into the controls when the reader returns to the page.
addEventListener("pageshow", ({ persisted }) => persisted && followAddress());
followAddress();
if (state.open.length > 0) bringIntoSight(state.open[state.open.length - 1]);
