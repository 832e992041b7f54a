// Draws the list of calls and its filters.
import { callRow, inEachView, outcomesShown, standingOf } from "./call.js";
import { calls, data, outcomes, subsets, tags, tools } from "./data.js";
import { all, counted, element, make, setValue } from "./dom.js";
/** @import { Call } from "./data.js" */
/** @import { Scene } from "./scene.js" */
/** @import { State } from "./state.js" */

/** The list comes in pages, so that a step of the slider never draws more rows than this. */
const ROWS_PER_PAGE = 50;
const MAX_ID_COLUMN_CHARS = 22;

const searched = calls.map((call) => [`#${call.id}`, call.tool, call.input, call.task, ...call.tags].join("\n").toLowerCase());

export function prepareList() {
  for (const [value, name] of subsets) element("only").append(new Option(name, value));
  for (const tool of tools) element("tool").append(new Option(tool, tool));
  for (const tag of tags) element("tag").append(new Option(tag, tag));
  element("only").hidden = subsets.size === 1;
  element("tag").hidden = tags.length === 0;
  const longestId = calls.reduce((longest, call) => Math.max(longest, call.id.length), 0);
  element("calls").style.setProperty("--id-chars", String(Math.min(longestId + 1, MAX_ID_COLUMN_CHARS)));
  if (data.kind === "compare") {
    const names = data.views.map(({ name }, at) => make("span", "", make("b", "", String(at + 1)), ` ${name}`));
    element("calls").before(make("p", "note names", ...names));
  }
  element("list").hidden = false;
}

/**
 * @param {State} state
 * @param {Scene} scene
 * @returns {number} The page that is shown, which is the last one if there are too few.
 */
export function drawList(state, scene) {
  drawFilters(state, scene);
  const found = matching(state, scene);
  const pages = Math.max(1, Math.ceil(found.length / ROWS_PER_PAGE));
  const page = Math.min(state.page, pages);
  const first = (page - 1) * ROWS_PER_PAGE;
  const onPage = found.slice(first, first + ROWS_PER_PAGE);
  // An open call stays in sight when the slider moves it to another page.
  const open = new Set(state.open);
  const pinned = found.filter((call) => open.has(call.id) && !onPage.includes(call));

  const focused = all("summary:focus")[0]?.dataset.call;
  element("calls").replaceChildren(...[...pinned, ...onPage].map((call) => callRow(call, scene, open.has(call.id))));
  if (focused !== undefined) summaryOf(focused)?.focus({ preventScroll: true });

  const order = state.search.trim() ? "ids first, then the worst" : "the worst first";
  element("found").textContent = `${found.length} of ${counted(calls.length, "call")}${found.length > 1 ? `, ${order}` : ""}.`;
  element("pager").hidden = pages === 1;
  element("rows").textContent = `${first + 1} to ${first + onPage.length} of ${found.length}`;
  element("previous").ariaDisabled = String(page === 1);
  element("next").ariaDisabled = String(page === pages);
  return page;
}

/** @param {string} id */
export const summaryOf = (id) => all("#calls summary").find((summary) => summary.dataset.call === id);

/**
 * @param {State} state
 * @param {Scene} scene
 */
function drawFilters(state, scene) {
  for (const filter of /** @type {const} */ (["search", "only", "tool", "tag"])) setValue(element(filter), state[filter]);
  // The changes were found before the slider moved, and do not follow it.
  for (const option of all("#only [value=changed]")) {
    option.textContent = `${subsets.get("changed")}${scene.value === null ? "" : " (before sliding)"}`;
  }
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
    if (state.want && (call.label.name !== state.want || outcomes[scene.outcomes[call.place]].got !== state.got)) continue;
    if (state.tool && call.tool !== state.tool) continue;
    if (state.tag && !call.tags.includes(state.tag)) continue;
    if (!isInSubset(call) || (words && !mentions(call, scene, words))) continue;
    ranked.push({ call, byId: typed ? idRank(call.id, typed) : 0, standing: standingOf(call, scene), urgency: urgencyOf(call, scene) });
  }
  ranked.sort((a, b) => a.byId - b.byId || a.standing - b.standing || b.urgency - a.urgency);
  return ranked.map(({ call }) => call);
}

/**
 * Of calls that fare alike, a changed one comes first, or one that more contenders let through.
 * @param {Call} call
 * @param {Scene} scene
 */
function urgencyOf(call, scene) {
  if (data.kind === "compare") return inEachView(call).filter(({ column }) => call.label.let_through[column]).length;
  return call.change && scene.value === null ? 1 : 0;
}

/**
 * @param {string} subset
 * @param {Scene} scene
 * @returns {(call: Call) => boolean}
 */
function subsetTest(subset, scene) {
  switch (subset) {
    case "changed":
      return (call) => Boolean(call.change);
    case "moved":
      return ({ place }) => outcomes[scene.outcomes[place]].got !== outcomes[scene.view.outcomes[place]].got;
    case "fragile": {
      const fragile = new Set(scene.fragile);
      return ({ place }) => fragile.has(place);
    }
    case "differing":
      return (call) => new Set(inEachView(call).flatMap(({ got }) => got ?? [])).size > 1;
    case "missed":
      return (call) => inEachView(call).every(({ column }) => call.label.let_through[column]);
    default:
      return () => true;
  }
}

/**
 * @param {Call} call
 * @param {Scene} scene
 * @param {string} words In lower case.
 */
function mentions(call, scene, words) {
  return searched[call.place].includes(words) || outcomesShown(call, scene).some(({ cause }) => cause.toLowerCase().includes(words));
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
