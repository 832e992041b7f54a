//! Where along a parameter each risky call is fragile.

use crate::analysis::exact::Line;
use crate::domain::{Decision, Label};
use crate::guard::eval::{Cases, Standing};
use crate::report::html::page::{Axis, RuleView};

/// From this value on, one of a call's shifts starts or stops getting it allowed.
struct Turn {
    at: f64,
    call: usize,
    is_allowed: bool,
}

/// The values at which a risky call starts or stops being within noise of `allow`, rising, each with
/// its call. No call is so before its first. While it is, and is stopped, it is fragile.
pub(crate) fn switches(rules: &RuleView<'_>, axis: &Axis) -> Vec<(f64, usize)> {
    let mut turns = turns(rules, axis);
    turns.sort_by(|a, b| a.at.total_cmp(&b.at));
    let mut shifts_allowing = vec![0; rules.cases.calls()];
    let mut switches = Vec::new();
    for turn in turns {
        let was_within_noise = shifts_allowing[turn.call] > 0;
        shifts_allowing[turn.call] += if turn.is_allowed { 1 } else { -1 };
        if was_within_noise != (shifts_allowing[turn.call] > 0) {
            switches.push((turn.at, turn.call));
        }
    }
    switches
}

/// Sweeps the risky calls once for each shift: each number that the rules read, moved down and up.
fn turns(rules: &RuleView<'_>, axis: &Axis) -> Vec<Turn> {
    let cases = rules.cases;
    let mut risky: Vec<usize> = (0..cases.calls()).collect();
    risky.retain(|&call| cases.want(call).is_risky() && cases.standing(call) == Standing::Judged);
    let compiled = rules.compiled_along(axis);
    let line = Line::exact_or_sampled(&compiled, 0, axis.range());
    let mut turns = Vec::new();
    for column in rules.guard.numeric_columns_read() {
        let noise = rules.outcomes.spread.noise(column);
        for shift in [-noise, noise] {
            let histories = line.causes(&shifted(rules, &risky, column, shift));
            for (&call, history) in risky.iter().zip(histories) {
                let mut was_allowed = false;
                for (at, cause) in history {
                    let is_allowed = cause.decision(rules.guard) == Decision::Allow;
                    if is_allowed != was_allowed {
                        turns.push(Turn {
                            at,
                            call,
                            is_allowed,
                        });
                    }
                    was_allowed = is_allowed;
                }
            }
        }
    }
    turns
}

/// The `risky` calls, with one number of each of their answers moved.
fn shifted(rules: &RuleView<'_>, risky: &[usize], column: usize, shift: f64) -> Cases {
    let max = rules.guard.questions.columns[column].max;
    let mut calls = Vec::new();
    for &call in risky {
        let mut answers = Vec::new();
        for n in 0..rules.cases.repeats(call) {
            let mut answer = rules.cases.nth_answers(call, n);
            answer[column] = (answer[column] + shift).clamp(0.0, max);
            answers.extend(answer);
        }
        calls.push((answers, rules.cases.facts(call)));
    }
    // Any risky label will do: with each, a call is allowed if one of its answers gets it allowed.
    Cases::made_up(rules.guard, Label::only(Decision::Deny), &calls)
}
