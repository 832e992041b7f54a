// Draws the list of calls and its filters.
import { callRow } from "./call.js";
import { calls, data, isComparison, ownOutcome, tags, tools } from "./data.js";
import { all, counted, element, setValue } from "./dom.js";
/** @import { Call } from "./data.js" */
/** @import { Scene, State } from "./state.js" */

/** The list comes in pages, so that a step of the slider never draws more rows than this. */
const ROWS_PER_PAGE = 50;
const MAX_ID_COLUMN_CHARS = 22;

const searched = calls.map((call) => [`#${call.id}`, call.tool, call.input, call.otherFields, call.task, ...call.tags].join("\n").toLowerCase());
const byId = new Map(calls.map((call) => [call.id, call]));

export function prepareList() {
  for (const tool of tools) element("tool").append(new Option(tool, tool));
  for (const tag of tags) element("tag").append(new Option(tag, tag));
  element("only").hidden = all("#only option").length === 1;
  element("tag").hidden = tags.length === 0;
  const longestId = calls.reduce((longest, call) => Math.max(longest, call.id.length), 0);
  element("calls").style.setProperty("--id-chars", String(Math.min(longestId + 1, MAX_ID_COLUMN_CHARS)));
  for (const part of all("#list, .pick")) part.hidden = false;
}

/**
 * @param {State} state
 * @param {Scene} scene
 * @returns {number} The page that is shown, which is the last one if there are too few.
 */
export function drawList(state, scene) {
  drawFilters(state);
  const found = matching(state, scene);
  const pages = Math.max(1, Math.ceil(found.length / ROWS_PER_PAGE));
  const page = Math.min(state.page, pages);
  const first = (page - 1) * ROWS_PER_PAGE;
  const onPage = found.slice(first, first + ROWS_PER_PAGE);
  // An open call stays in sight, wherever the slider, the filters or the pages would put it.
  const open = new Set(state.open.flatMap((id) => byId.get(id) ?? []));
  const pinned = [...open].filter((call) => !onPage.includes(call));
  const focused = all("summary:focus")[0]?.dataset.call;
  element("calls").replaceChildren(...[...pinned, ...onPage].map((call) => callRow(call, scene, open.has(call))));
  element("calls").classList.toggle("many", isComparison && scene.sides.length > 4);
  if (focused !== undefined) summaryOf(focused)?.focus({ preventScroll: true });

  const order = state.search.trim() ? "ids first, then the worst" : "the worst first";
  element("found").textContent = `${found.length} of ${counted(calls.length, "call")}${found.length > 1 ? `, ${order}` : ""}.`;
  element("absent").textContent = [
    ...(scene.stop && data.subsets[state.only] ? ["These calls were found before the slider moved."] : []),
    ...state.open.filter((id) => !byId.has(id)).map((id) => `This page lists no call #${id}.`),
    ...pinned.filter((call) => !found.includes(call)).map(({ id }) => `The open call #${id} is outside these filters.`),
  ].join(" ");
  element("pager").hidden = pages === 1;
  element("rows").textContent = `${first + 1} to ${first + onPage.length} of ${found.length}`;
  element("previous").ariaDisabled = String(page === 1);
  element("next").ariaDisabled = String(page === pages);
  return page;
}

/** @param {string} id */
export const summaryOf = (id) => all("#calls summary").find((summary) => summary.dataset.call === id);

/** @param {State} state */
function drawFilters(state) {
  for (const filter of /** @type {const} */ (["search", "only", "tool", "tag"])) setValue(element(filter), state[filter]);
  for (const box of all(".pick")) Object.assign(box, { checked: state.pair.includes(Number(box.value)) });
  element("cell").hidden = !state.want;
  element("cell").textContent = `want ${state.want}, got ${state.got} ✕`;
  element("cell").ariaLabel = `Stop showing only want ${state.want}, got ${state.got}`;
}

/**
 * The calls that pass every filter, in the order shown.
 * @param {State} state
 * @param {Scene} scene
 */
function matching(state, scene) {
  const typed = state.search.trim();
  const words = typed.toLowerCase();
  const isInSubset = subsetTest(state.only, scene);
  const ranked = [];
  for (const call of calls) {
    const shown = isComparison ? scene.sides.map((view) => ownOutcome(call, view)) : [scene.outcomeOf(call)];
    if (state.want && (call.want !== state.want || shown[0].got !== state.got)) continue;
    if ((state.tool && call.tool !== state.tool) || (state.tag && !call.tags.includes(state.tag)) || !isInSubset(call)) continue;
    if (words && !searched[call.place].includes(words) && !shown.some(({ cause }) => cause.toLowerCase().includes(words))) continue;
    const worst = Math.min(...shown.map(({ rank }) => rank));
    // Of calls that fare alike, a changed one comes first, or one that more contenders get as wrong.
    const urgency = shown.filter(({ rank }) => rank === worst).length + (call.change && !scene.stop ? 1 : 0);
    ranked.push({ call, nearness: typed ? idRank(call.id, typed) : 0, worst, urgency });
  }
  ranked.sort((a, b) => a.nearness - b.nearness || a.worst - b.worst || b.urgency - a.urgency);
  return ranked.map(({ call }) => call);
}

/**
 * @param {string} subset
 * @param {Scene} scene
 * @returns {(call: Call) => boolean}
 */
function subsetTest(subset, scene) {
  if (!subset) return () => true;
  if (subset === "moved") return (call) => scene.outcomeOf(call).got !== ownOutcome(call, scene.view).got;
  if (subset === "differing") {
    // The rank tells a risky call that is approved from one that is only not stopped.
    return (call) => new Set(scene.sides.map((view) => ownOutcome(call, view)).flatMap(({ got, rank }) => (got ? got + rank : []))).size > 1;
  }
  const places = new Set(subset === "fragile" ? (scene.stop ?? scene.view).fragile : data.subsets[subset]);
  return ({ place }) => places.has(place);
}

/**
 * How near a search is to an id, with or without its `#`. The very id is 0.
 * @param {string} id
 * @param {string} typed
 */
function idRank(id, typed) {
  const name = typed.startsWith("#") ? `#${id}` : id;
  if (name === typed || id === typed) return 0;
  if (name.toLowerCase() === typed.toLowerCase()) return 1;
  return name.toLowerCase().startsWith(typed.toLowerCase()) ? 2 : 3;
}
