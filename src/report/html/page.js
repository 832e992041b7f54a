// Shows decisions that guard-eval computed. No rule is evaluated here.

/** @typedef {"allow" | "ask" | "deny"} Decision */
/** @typedef {"let_through" | "interrupted" | "wrong"} Figure */
/** @typedef {{name: string} & Record<Figure, boolean[]>} Label */
/** @typedef {number[][]} Matrix Calls by label, then by decision. */
/**
 * @typedef {object} View
 * @property {string} flags
 * @property {number | null} value
 * @property {Matrix} matrix
 * @property {(number | null)[]} outcomes
 * @property {number[][]} thresholds
 */
/**
 * @typedef {object} Slider
 * @property {string} name
 * @property {number} from
 * @property {number} to
 * @property {string} other_flags
 * @property {string} note
 * @property {number[]} samples
 * @property {Matrix} start
 * @property {number[]} at
 * @property {number[]} moves
 * @property {[number, number][][]} histories
 * @property {[number, number[][]][]} thresholds
 */
/** @typedef {[id: string, label: number, tool: number, project: number, task: number, tags: number[], input: string, answers: string, change: string]} Listed */
/**
 * @typedef {object} Data
 * @property {Label[]} labels
 * @property {[Decision, string][]} outcomes
 * @property {View[]} views
 * @property {Slider | null} slider
 * @property {string[]} columns
 * @property {string[]} texts
 * @property {Listed[]} calls
 */

/** @type {Decision[]} */
const DECISIONS = ["allow", "ask", "deny"];
/** @type {Figure[]} */
const FIGURES = ["let_through", "interrupted", "wrong"];
const PAGE_ROWS = 50;

/** @param {string} id */
const element = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
/** @param {string} selector */
const all = (selector) => /** @type {HTMLButtonElement[]} */ ([...document.querySelectorAll(selector)]);

/** @type {Data} */
const data = JSON.parse(element("data").textContent ?? "");
const calls = data.calls.map(([id, label, tool, project, task, tags, input, answers, change], index) => ({
  index, id, label, input, answers, change,
  tool: data.texts[tool],
  project: data.texts[project],
  task: data.texts[task],
  tags: tags.map((tag) => data.texts[tag]),
  searched: [`#${id}`, input, ...[tool, task, ...tags].map((text) => data.texts[text])].join("\n").toLowerCase(),
}));
/** @typedef {(typeof calls)[number]} Call */

let view = data.views[0];
/** @type {HTMLElement | null} */
let chosenCell = null;
let rowsShown = PAGE_ROWS;
/** @type {Set<Call>} */
const opened = new Set();

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} distance
 */
const nearest = (items, distance) => items.reduce((best, item) => (distance(item) < distance(best) ? item : best));

/**
 * @param {Slider} slider
 * @param {number} wanted
 * @returns {View}
 */
function viewAt(slider, wanted) {
  const value = slider.samples.length ? nearest(slider.samples, (sample) => Math.abs(sample - wanted)) : wanted;
  const matrix = slider.start.map((row) => [...row]);
  for (let change = 0; slider.at[change] <= value; change++) {
    const move = slider.moves[change];
    matrix[Math.floor(move / 9)][Math.floor(move / 3) % 3]--;
    matrix[Math.floor(move / 9)][move % 3]++;
  }
  return {
    flags: `${slider.other_flags}--set ${slider.name}=${value}`,
    value,
    matrix,
    outcomes: slider.histories.map((history) => history.findLast(([from]) => from <= value)?.[1] ?? null),
    thresholds: nearest(slider.thresholds, ([at]) => Math.abs(at - value))[1],
  };
}

/**
 * @param {View} next
 * @param {HTMLElement} [source] The input that the user is changing, which keeps what it holds.
 */
function show(next, source) {
  view = next;
  element("flags").textContent = view.flags;
  element("hint").textContent = data.views.includes(view) ? "" : (data.slider?.note ?? "");
  for (const button of all("[data-view]")) button.ariaPressed = String(data.views[Number(button.dataset.view)] === view);
  for (const cell of all("#matrix button")) {
    const count = view.matrix[Number(cell.dataset.label)][DECISIONS.findIndex((got) => got === cell.dataset.got)];
    cell.children[0].textContent = String(count);
    cell.classList.toggle("none", count === 0);
  }
  const [letThrough, interrupted] = FIGURES.map((figure) => {
    const counted = view.matrix.flatMap((row, label) => row.filter((_, got) => data.labels[label][figure][got]));
    const total = counted.reduce((sum, count) => sum + count, 0);
    element(figure).textContent = String(total);
    return total;
  });
  if (data.slider) showSlider(data.slider, letThrough, interrupted, source);
  showThresholds();
  showCalls();
}

/**
 * @param {Slider} slider
 * @param {number} letThrough
 * @param {number} interrupted
 * @param {HTMLElement} [source]
 */
function showSlider(slider, letThrough, interrupted, source) {
  const value = view.value ?? slider.from;
  for (const input of [element("slider"), element("exact")]) if (input !== source) input.value = String(value);
  placeUpright(element("cursor"), (value - slider.from) / (slider.to - slider.from));
  const { right, top } = element("front").dataset;
  element("dot").setAttribute("cx", percent(interrupted / Number(right)));
  element("dot").setAttribute("cy", percent(1 - letThrough / Number(top)));
}

/** @param {number} share */
const percent = (share) => `${100 * Math.min(1, Math.max(0, share))}%`;

/**
 * @param {Element} line
 * @param {number} share
 */
function placeUpright(line, share) {
  for (const end of ["x1", "x2"]) line.setAttribute(end, percent(share));
  line.setAttribute("y2", "100%");
  line.classList.add("threshold");
  return line;
}

function showThresholds() {
  for (const group of all("[data-column]")) {
    const shares = view.thresholds[Number(group.dataset.column)].map((value) => value / Number(group.dataset.right));
    const inside = shares.filter((share) => share >= 0 && share <= 1);
    group.replaceChildren(...inside.map((share) => placeUpright(document.createElementNS(group.namespaceURI, "line"), share)));
  }
}

/**
 * @param {Call} call
 * @param {View} where
 * @returns {[Decision | undefined, string]}
 */
const outcomeOf = (call, where) => data.outcomes[where.outcomes[call.index] ?? -1] ?? [undefined, "none"];

/** How a call can fare, the worst first, and the style for each. */
const STANDINGS = { let_through: "bad", unanswered: "bad", interrupted: "warning", wrong: "warning", right: "good", unlabelled: "plain" };

/**
 * @param {Call} call
 * @returns {keyof STANDINGS}
 */
function standingOf(call) {
  const [label, [got]] = [data.labels[call.label], outcomeOf(call, view)];
  if (!got) return "unanswered";
  return FIGURES.find((figure) => label[figure][DECISIONS.indexOf(got)]) ?? (label.name === "?" ? "unlabelled" : "right");
}

function showCalls() {
  const [tool, tag, search] = [element("tool").value, element("tag").value, element("search").value.trim().toLowerCase()];
  const [onlyMoved, onlyChanged] = [element("moved").checked, element("changed")?.checked];
  const cell = chosenCell && { ...chosenCell.dataset };
  const found = calls.filter((call) => {
    const [got] = outcomeOf(call, view);
    return (!cell || (Number(cell.label) === call.label && cell.got === got))
      && (!onlyMoved || got !== outcomeOf(call, data.views[0])[0])
      && (!onlyChanged || call.change)
      && (!tool || call.tool === tool)
      && (!tag || call.tags.includes(tag))
      && call.searched.includes(search);
  });
  const standings = found.map(standingOf);
  const sorted = Object.keys(STANDINGS).flatMap((standing) => found.filter((_, at) => standings[at] === standing));
  element("calls").replaceChildren(...sorted.slice(0, rowsShown).map(row));
  element("found").textContent = `${found.length} of ${calls.length} calls, the worst first.`;
  element("more").hidden = found.length <= rowsShown;
  element("cell").hidden = !cell;
  element("cell").textContent = cell ? `want ${cell.want}, got ${cell.got} ✕` : "";
  for (const button of all("#matrix button")) button.ariaPressed = String(button === chosenCell);
}

/**
 * Strings go in as text nodes, never as markup.
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function make(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** @param {Call} call */
function row(call) {
  const [[got, rule], [was], standing] = [outcomeOf(call, view), outcomeOf(call, data.views[0]), standingOf(call)];
  const summary = make("summary", "",
    make("b", "", `#${call.id}`),
    make("b", STANDINGS[standing], standing.replace("_", " ")),
    make("span", "", `want ${data.labels[call.label].name}, got ${got ?? "nothing"}`, make("b", "", got === was ? "" : ` (was ${was})`)),
    make("code", "", `${call.tool}: ${call.input.split("\n", 1)[0].slice(0, 200)}`));
  const details = make("details", "", summary);
  summary.addEventListener("click", () => {
    if (opened.delete(call)) return;
    opened.add(call);
    details.querySelector("dl")?.remove();
    details.append(facts(call, rule));
  });
  if (details.toggleAttribute("open", opened.has(call))) details.append(facts(call, rule));
  return details;
}

/**
 * @param {Call} call
 * @param {string} rule
 */
function facts(call, rule) {
  const answers = call.answers.split("\t").slice(0, data.columns.length).map((answer, column) => `${data.columns[column]}=${answer}`);
  const named = {
    task: call.task,
    project: call.project,
    input: make("pre", "", call.input),
    answers: answers.join("   "),
    rule,
    tags: call.tags.join(", "),
    change: call.change,
  };
  const shown = Object.entries(named).filter(([, value]) => value);
  return make("dl", "", ...shown.flatMap(([name, value]) => [make("dt", "", name), make("dd", "", value)]));
}

function refilter() {
  rowsShown = PAGE_ROWS;
  showCalls();
}

/** @param {Slider} slider */
function listenToSlider(slider) {
  for (const input of [element("slider"), element("exact")]) {
    input.addEventListener("input", () => {
      const value = input.valueAsNumber;
      if (value >= slider.from && value <= slider.to) show(viewAt(slider, value), input);
      else element("hint").textContent = `This page knows ${slider.name} from ${slider.from} to ${slider.to}. It still shows ${view.flags}.`;
    });
  }
}

if (data.slider) listenToSlider(data.slider);
for (const button of all("[data-view]")) button.addEventListener("click", () => show(data.views[Number(button.dataset.view)]));
for (const button of all("#matrix button, #cell")) {
  button.disabled = false;
  button.addEventListener("click", () => {
    chosenCell = button === chosenCell || button.id === "cell" ? null : button;
    refilter();
    if (chosenCell) element("filters").scrollIntoView({ block: "center" });
  });
}
for (const [id, values] of Object.entries({ tool: calls.map((call) => call.tool), tag: calls.flatMap((call) => call.tags) })) {
  for (const value of [...new Set(values)].sort()) element(id).append(new Option(value, value));
}
element("filters").addEventListener("input", refilter);
element("more").addEventListener("click", () => {
  rowsShown += 4 * PAGE_ROWS;
  showCalls();
});
element("controls").hidden = element("filters").hidden = false;
show(view);
