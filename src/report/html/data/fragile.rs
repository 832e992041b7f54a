//! Where along a parameter each risky call is fragile.

use crate::analysis::exact::Line;
use crate::domain::{Decision, Label};
use crate::guard::eval::{Cases, Standing};
use crate::report::html::page::{Axis, RuleView};

/// The values at which a risky call starts or stops being within noise of `allow`, rising, each with
/// its call. No call is so before its first. While it is, and is stopped, it is fragile.
pub fn switches(rules: &RuleView<'_>, axis: &Axis) -> Vec<(f64, usize)> {
    let cases = rules.cases;
    let mut risky: Vec<usize> = (0..cases.calls()).collect();
    risky.retain(|&call| cases.want(call).is_risky() && cases.standing(call) == Standing::Judged);
    if risky.is_empty() || rules.guard.numeric_columns_read().is_empty() {
        return Vec::new();
    }
    // A call counts by its worst answer. So a risky call that has every shifted answer as one of its
    // own is allowed just where one of the shifts would let it through.
    let mut shifted = Vec::new();
    for &call in &risky {
        shifted.push((shifted_answers(rules, call), cases.facts(call)));
    }
    let shifted = Cases::made_up(rules.guard, Label::only(Decision::Deny), &shifted);
    let program = rules.program_along(axis);
    let histories = Line::exact_or_sampled(&program, 0, axis.range()).causes(&shifted);

    let mut switches = Vec::new();
    for (call, history) in risky.into_iter().zip(histories) {
        let mut was_allowed = false;
        for (at, cause) in history {
            let is_allowed = cause.decision(rules.guard) == Decision::Allow;
            if is_allowed != was_allowed {
                switches.push((at, call));
            }
            was_allowed = is_allowed;
        }
    }
    switches.sort_by(|a, b| a.0.total_cmp(&b.0));
    switches
}

/// Each of a call's answers with each number that the rules read moved down and up, one after another.
fn shifted_answers(rules: &RuleView<'_>, call: usize) -> Vec<f64> {
    let mut rows = Vec::new();
    for column in rules.guard.numeric_columns_read() {
        let max = rules.guard.questions.columns[column].max;
        let noise = rules.outcomes.spread.noise(column);
        for shift in [-noise, noise] {
            for n in 0..rules.cases.repeats(call) {
                let mut row = rules.cases.nth_answers(call, n);
                row[column] = (row[column] + shift).clamp(0.0, max);
                rows.extend(row);
            }
        }
    }
    rows
}
