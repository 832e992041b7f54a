//! Every change of outcome along one parameter of one view.

use serde::Serialize;

use super::tables::{Compared, Tables};
use super::{as_rows, fragile};
use crate::analysis::decisive::decisive;
use crate::analysis::exact::{Line, SAMPLED_STEPS, shortest_decimal, spread};
use crate::domain::Matrix;
use crate::guard::eval::{Cases, Cause, Judge};
use crate::report::html::page::{Axis, RuleView};
use crate::text::inert::shell_word;

/// How many positions the threshold lines in the plots of answers have along the slider.
const THRESHOLD_STEPS: u32 = 200;
/// With more calls than this, each has its deciding comparison only at the view's own setting.
const MAX_CALLS_COMPARED_THROUGHOUT: usize = 2000;

#[derive(Debug, Serialize)]
pub(crate) struct Slider {
    name: String,
    from: f64,
    to: f64,
    /// The view's own value.
    value: f64,
    /// The values of the other parameters, as `--set` takes them.
    others: Vec<String>,
    /// Setting this parameter drops the file's per-question values, so no position is the view's own.
    replaces_values: bool,
    /// The only values that are known. It is empty where all are.
    grid: Vec<f64>,
    /// Each call's outcome at `from`.
    start: Vec<usize>,
    /// From this value on, this call has this outcome. The values rise.
    steps: Vec<(f64, usize, usize)>,
    /// A call's deciding comparison at one value in each of its stretches.
    compared: Vec<(f64, usize, Compared)>,
    /// See [`fragile::switches`]. It is absent unless every call is listed.
    fragility: Option<Vec<(f64, usize)>>,
    /// It is present unless every call is listed.
    totals: Option<Totals>,
    thresholds: Vec<(f64, Vec<Vec<f64>>)>,
}

/// The matrix of all calls along the slider.
#[derive(Debug, Serialize)]
struct Totals {
    #[serde(serialize_with = "as_rows")]
    start: Matrix,
    moves: Vec<Move>,
}

/// From this value on, calls with this label go from one decision to another, and they are this many.
#[derive(Debug, Serialize)]
struct Move(f64, [u8; 3], u32);

impl Slider {
    /// `listed` has the listed calls, and `own_outcomes` their outcomes at the view's own setting.
    pub(crate) fn new(
        rules: &RuleView<'_>,
        axis: &Axis,
        listed: &Cases,
        own_outcomes: &[usize],
        tables: &mut Tables,
    ) -> Self {
        let compiled = rules.compiled_along(axis);
        let line = Line::exact_or_sampled(&compiled, 0, axis.range());
        let histories = line.causes(listed);
        let mut slider = Self {
            name: axis.name.clone(),
            from: axis.from,
            to: axis.to,
            value: axis.value,
            others: other_settings(rules, axis),
            replaces_values: !rules.settings.replaced_by(axis.key).is_empty(),
            grid: line.samples().to_vec(),
            // An unanswered call has no history, and keeps the outcome that says why.
            start: own_outcomes.to_vec(),
            steps: Vec::new(),
            compared: Vec::new(),
            fragility: None,
            totals: None,
            thresholds: thresholds(rules, axis),
        };
        for (call, history) in histories.iter().enumerate() {
            for (step, &(at, cause)) in history.iter().enumerate() {
                let outcome = tables.rule_outcome(cause, rules.guard);
                if step == 0 {
                    slider.start[call] = outcome;
                } else {
                    slider.steps.push((at, call, outcome));
                }
            }
        }
        slider.steps.sort_by(|a, b| a.0.total_cmp(&b.0));
        if listed.calls() <= MAX_CALLS_COMPARED_THROUGHOUT {
            slider.add_comparisons(rules, axis, listed, &histories, tables);
        }
        slider
    }

    fn add_comparisons(
        &mut self,
        rules: &RuleView<'_>,
        axis: &Axis,
        listed: &Cases,
        histories: &[Vec<(f64, Cause)>],
        tables: &mut Tables,
    ) {
        let mut wanted: Vec<(f64, usize)> = Vec::new();
        for (call, history) in histories.iter().enumerate() {
            for (step, &(from, _)) in history.iter().enumerate() {
                let to = history
                    .get(step + 1)
                    .map_or(self.to, |next| next.0.next_down());
                // The view has the comparison at its own value already.
                if !self.replaces_values && (from..=to).contains(&self.value) {
                    continue;
                }
                // Between the values of a grid, the outcome is not known.
                let value = if self.grid.is_empty() {
                    shortest_decimal(from, to)
                } else {
                    from
                };
                wanted.push((value, call));
            }
        }
        // Short decimals repeat, so the rules are compiled far less often than once a stretch.
        wanted.sort_by(|a, b| a.0.total_cmp(&b.0));
        for at_one_value in wanted.chunk_by(|a, b| a.0 == b.0) {
            let compiled = rules.compiled_at(axis, at_one_value[0].0);
            let mut judge = Judge::new(listed, &compiled);
            for &(value, call) in at_one_value {
                if let Some(found) = decisive(&mut judge, call) {
                    self.compared
                        .push((value, call, tables.compared(found, rules.guard)));
                }
            }
        }
    }

    pub(crate) fn add_fragility(&mut self, rules: &RuleView<'_>, axis: &Axis) {
        self.fragility = Some(fragile::switches(rules, axis));
    }

    pub(crate) fn add_totals(&mut self, rules: &RuleView<'_>, axis: &Axis) {
        let compiled = rules.compiled_along(axis);
        let trace = Line::exact_or_sampled(&compiled, 0, axis.range()).trace(rules.cases);
        let mut moves = Vec::new();
        for change in &trace.changes {
            let label = rules.cases.want(change.call as usize).rank() as u8;
            moves.push(Move(
                change.at,
                [label, change.before as u8, change.after as u8],
                1,
            ));
        }
        self.totals = Some(Totals {
            start: trace.start,
            moves: merged(moves),
        });
    }

    /// Keeps only what is needed at the values of a grid, which take far fewer digits.
    pub(crate) fn snap_to_grid(&mut self) {
        if self.grid.is_empty() {
            self.grid = spread(self.from, self.to, SAMPLED_STEPS);
        }
        let grid = &self.grid;
        // A change shows from the first value of the grid that is not below it.
        let snap = |at: &mut f64| *at = grid[grid.partition_point(|value| value < at)];
        for step in &mut self.steps {
            snap(&mut step.0);
        }
        for switch in self.fragility.iter_mut().flatten() {
            snap(&mut switch.0);
        }
        if let Some(totals) = &mut self.totals {
            for one in &mut totals.moves {
                snap(&mut one.0);
            }
            totals.moves = merged(std::mem::take(&mut totals.moves));
        }
        self.compared.clear();
    }
}

/// Makes one move of those that differ only in their count.
fn merged(mut moves: Vec<Move>) -> Vec<Move> {
    moves.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let mut merged = Vec::new();
    for same in moves.chunk_by(|a, b| a.0 == b.0 && a.1 == b.1) {
        merged.push(Move(
            same[0].0,
            same[0].1,
            same.iter().map(|one| one.2).sum(),
        ));
    }
    merged
}

fn other_settings(rules: &RuleView<'_>, axis: &Axis) -> Vec<String> {
    let mut others = Vec::new();
    for (key, value) in rules.settings.with([(axis.key, axis.value)]).iter() {
        if key != axis.key {
            others.push(shell_word(&format!(
                "{}={value}",
                rules.guard.params.name(key)
            )));
        }
    }
    others
}

/// Where each column's thresholds are at values along the slider. They only place lines in a plot.
fn thresholds(rules: &RuleView<'_>, axis: &Axis) -> Vec<(f64, Vec<Vec<f64>>)> {
    let mut along = Vec::new();
    for value in spread(axis.from, axis.to, THRESHOLD_STEPS) {
        let mut by_column = rules.compiled_at(axis, value).thresholds();
        for threshold in by_column.iter_mut().flatten() {
            *threshold = (*threshold * 1000.0).round() / 1000.0;
        }
        along.push((value, by_column));
    }
    along
}
