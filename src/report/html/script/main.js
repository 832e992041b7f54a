// Holds the state. Every control only changes it, and the whole page is then drawn from it.
import { data, isComparison } from "./data.js";
import { all, element } from "./dom.js";
import { drawControls, drawFigures } from "./figures.js";
import { drawList, prepareList, summaryOf } from "./list.js";
import { addressOf, isInRange, knownValue, numberIn, sceneOf, stateOf } from "./state.js";
/** @import { State } from "./state.js" */

/** Browsers stop taking new addresses from a page that writes more than about ten a second. */
const ADDRESS_PAUSE_MS = 250;
/** How many steps each key moves a parameter. */
const KEY_STEPS = new Map([["ArrowUp", 1], ["ArrowDown", -1], ["PageUp", 10], ["PageDown", -10]]);
const SLIDER_KEY_STEPS = new Map([...KEY_STEPS, ["ArrowRight", 1], ["ArrowLeft", -1]]);

let state = stateOf("");
/** The drag or the typing that made the newest entry in the history, if one did. */
let lastGesture = "";
/** @type {number | undefined} */
let addressPause;

/**
 * Whatever `redraw` changes above it, an open call that is in sight keeps its place, or else the slider does.
 * @param {() => void} redraw
 */
function steadily(redraw) {
  const isInSight = (/** @type {Element} */ row) => row.getBoundingClientRect().bottom > 0 && row.getBoundingClientRect().top < innerHeight;
  const id = all("#calls [open]").find(isInSight)?.querySelector("summary")?.dataset.call;
  const heldTop = () => (id === undefined ? element("controls") : summaryOf(id))?.getBoundingClientRect().top;
  const before = heldTop();
  redraw();
  if (before && (id === undefined || state.open.includes(id))) scrollBy(0, (heldTop() ?? before) - before);
}

const draw = () => steadily(() => {
  const scene = sceneOf(state);
  if (!isComparison) drawFigures(state, scene);
  state.page = drawList(state, scene);
});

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
    addressPause ??= setTimeout(saveAddress, ADDRESS_PAUSE_MS);
  } else if (goesOn) {
    saveAddress();
  } else if (!isAddressSaved()) {
    history.pushState(null, "", wholeAddress());
    lastGesture = gesture;
  }
}

/** @type {(filters: Partial<State>, gesture?: string) => void} */
const narrow = (filters, gesture) => change({ open: [], page: 1, ...filters }, gesture);

const isAddressSaved = () => addressOf(state) === (location.hash || "#");

/** In a frame that previews the page, a bare `#` would be taken to mean the outer page. */
const wholeAddress = () => new URL(addressOf(state), location.href);

function saveAddress() {
  clearTimeout(addressPause);
  addressPause = undefined;
  if (!isAddressSaved()) history.replaceState(null, "", wholeAddress());
}

function endGesture() {
  saveAddress();
  lastGesture = "";
}

function followAddress() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  const wasOpen = state.open;
  state = stateOf(location.hash);
  lastGesture = "";
  if (!isComparison) delete element("exact").dataset.typing;
  draw();
  if (state.open.some((id) => !wasOpen.includes(id))) showList();
  const slider = data.views[state.view].sliders.find(({ name }) => name === wanted.get("param"));
  const isKnown = slider && isInRange(slider, numberIn(wanted.get("value") ?? ""));
  if (wanted.has("value") && !isKnown && !isComparison) {
    element("controls").hidden = false;
    element("hint").textContent = `The address asks for ${wanted.get("param")}=${wanted.get("value")}, which this page does not have.`;
  }
}

/** Takes the eye and the focus to the call that was opened last, or else to the head of the list. */
function showList() {
  const summary = summaryOf(state.open[state.open.length - 1]);
  (summary ?? element("list-heading")).focus({ preventScroll: true });
  (summary ?? element("list-heading")).scrollIntoView({ block: summary ? "center" : "start" });
}

const shownSlider = () => data.views[state.view].sliders[state.slider];

/** @param {number} value */
function slideTo(value) {
  const [from, to] = shownSlider().range;
  delete element("exact").dataset.typing;
  change({ value: knownValue(shownSlider(), Math.min(to, Math.max(from, value))) }, "slide");
}

/** A key moves a parameter by ten to this power, which makes 20 to 200 steps over its range. */
const stepPower = () => Math.floor(Math.log10((shownSlider().range[1] - shownSlider().range[0]) / 20));

/**
 * Writing the digits out avoids products such as 0.7000000000000001.
 * @type {(units: number, power: number) => number}
 */
const decimalOf = (units, power) => Number(`${units}e${power}`);

/** @param {number} steps */
function stepBy(steps) {
  const { value: own, is_exact: isExact, stops } = shownSlider();
  const value = state.value ?? own;
  const power = stepPower();
  let units = Math.round(value / 10 ** power);
  // From between two steps, the first goes to the next round value.
  if (Math.sign(decimalOf(units, power) - value) === Math.sign(steps)) units -= Math.sign(steps);
  const wanted = decimalOf(units + steps, power);
  // A coarse grid would snap a small step back to where it began.
  const beyond = steps > 0 ? stops.find((stop) => stop.value >= wanted) : stops.findLast((stop) => stop.value <= wanted);
  slideTo(isExact ? wanted : beyond?.value ?? wanted);
}

function listenToSlider() {
  const [track, box] = [element("slider"), element("exact")];
  for (const [input, keys] of /** @type {const} */ ([[track, SLIDER_KEY_STEPS], [box, KEY_STEPS]])) {
    input.addEventListener("keydown", (event) => {
      const steps = keys.get(event.key);
      if (!steps || event.altKey || event.metaKey) return;
      event.preventDefault();
      stepBy(steps);
    });
    input.addEventListener("keyup", saveAddress);
  }
  track.addEventListener("input", () => {
    const [value, power] = [track.valueAsNumber, stepPower() - 1];
    slideTo(shownSlider().range.includes(value) ? value : decimalOf(Math.round(value / 10 ** power), power));
  });
  track.addEventListener("change", endGesture);
  box.addEventListener("input", () => {
    const slider = shownSlider();
    box.dataset.typing = "yes";
    if (isInRange(slider, numberIn(box.value))) return change({ value: knownValue(slider, numberIn(box.value)) }, "type");
    box.ariaInvalid = "true";
    const hint = `This page knows ${slider.name} from ${slider.range.join(" to ")}. It still shows ${slider.name}=${state.value ?? slider.value}.`;
    steadily(() => element("hint").replaceChildren(hint));
  });
  // Once the typing is over, the box shows the value that the page does.
  for (const event of ["change", "blur"]) {
    box.addEventListener(event, () => {
      if (!box.dataset.typing) return;
      delete box.dataset.typing;
      endGesture();
      // Drawing the whole page again would lose the click that took the focus from the box.
      steadily(() => drawControls(state, sceneOf(state)));
    });
  }
  element("param").addEventListener("change", () => change({ slider: Number(element("param").value), value: null }));
  for (const button of all(".reset")) {
    button.addEventListener("click", () => {
      change({ value: null });
      element("reset").focus({ preventScroll: true });
    });
  }
  for (const button of all("#views button")) {
    button.addEventListener("click", () => {
      const view = Number(button.value);
      const sameParameter = data.views[view].sliders.findIndex(({ name }) => name === shownSlider()?.name);
      change({ view, slider: Math.max(0, sameParameter), value: null, page: 1 });
    });
  }
}

function listenToList() {
  element("search").addEventListener("input", () => narrow({ search: element("search").value }, "search"));
  for (const filter of ["only", "tool", "tag"]) {
    element(filter).addEventListener("change", () => narrow({ [filter]: element(filter).value }));
  }
  element("cell").addEventListener("click", () => {
    narrow({ want: "", got: "" });
    showList();
  });
  element("calls").addEventListener("click", (event) => {
    const id = /** @type {Element} */ (event.target).closest("summary")?.dataset.call;
    if (id === undefined) return;
    event.preventDefault();
    change({ open: state.open.includes(id) ? state.open.filter((other) => other !== id) : [...state.open, id] });
  });
  for (const [button, by] of /** @type {const} */ ([[element("previous"), -1], [element("next"), 1]])) {
    button.addEventListener("click", () => {
      if (button.ariaDisabled === "true") return;
      narrow({ page: state.page + by });
      showList();
    });
  }
  for (const box of all(".pick")) {
    box.addEventListener("change", () => {
      const number = Number(box.value);
      const pair = state.pair.includes(number) ? state.pair.filter((other) => other !== number) : [...state.pair, number].slice(-2);
      narrow({ ...stateOf("#only=differing"), pair });
      if (pair.length === 2 && !box.closest("#list")) showList();
    });
  }
  // A link replaces the filters, which could hide what it counts, and keeps the view and the setting.
  document.addEventListener("click", (event) => {
    const link = /** @type {Element} */ (event.target).closest("a");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const { view, slider, value } = state;
    change({ ...stateOf(link.hash), view, slider, value });
    showList();
  });
}

prepareList();
listenToList();
if (!isComparison) listenToSlider();
addEventListener("popstate", followAddress);
// A browser may put old values back into the controls when the reader returns to the page.
addEventListener("pageshow", ({ persisted }) => persisted && followAddress());
followAddress();
if (state.pair.length === 2 && state.open.length === 0) showList();
