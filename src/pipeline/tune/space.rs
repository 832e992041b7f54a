//! Which parameters are searched, and between which values.

use std::collections::BTreeSet;

use super::TuneOptions;
use crate::analysis::search::Space;
use crate::domain::Field;
use crate::error::{Error, Result};
use crate::guard::expr::{Expr, Kind};
use crate::guard::{Guard, SweepSpec, SweepValues};
use crate::pipeline::Plan;

pub(super) fn space(plan: &mut Plan, options: &TuneOptions) -> Result<Space> {
    let guard = &plan.rules()?.guard;
    let mut specs = options.sweep.clone();
    let mut space = Space::default();
    if specs.is_empty() && guard.sweep.axes.is_empty() {
        space.is_assumed = true;
        specs = probability_thresholds(guard);
    }
    let sweep = plan.sweep_of(&specs)?;
    let swept = sweep.keys();
    let params = &plan.rules()?.guard.params;
    for axis in &sweep.axes {
        let mut keys = vec![axis.key];
        if options.per_question && axis.key.question.is_none() {
            keys = params.uses(axis.key.param).collect();
            // A question that is swept by name keeps its own range.
            keys.retain(|key| *key == axis.key || !swept.contains(key));
        }
        for key in keys {
            space.keys.push(key);
            space.ranges.push(axis.range());
        }
    }
    if space.keys.is_empty() {
        let help =
            "give a parameter and its range, as in --sweep BLOCK=0:4, or add a [sweep] table";
        return Err(
            Error::usage("nothing to tune: no parameter is compared with a probability").help(help),
        );
    }
    Ok(space)
}

/// Each parameter that is compared with a probability, from 0 to 1.
fn probability_thresholds(guard: &Guard) -> Vec<SweepSpec> {
    let is_probability = |column: usize| {
        let field = &guard.questions.columns[column].field;
        !matches!(field, Field::Choice | Field::Score)
    };
    let reads_answers = |side: &Expr| side.columns().next().is_some();
    let mut keys = BTreeSet::new();
    for (answers, threshold) in guard.compared_sides() {
        if reads_answers(answers)
            && answers.columns().all(is_probability)
            && !reads_answers(threshold)
        {
            keys.extend(threshold.walk().filter_map(|part| match part.kind {
                Kind::Param(key) => Some(guard.settings.resolve(key)),
                _ => None,
            }));
        }
    }
    // A threshold on a sum of probabilities, or on a percentage, is on another scale.
    keys.retain(|&key| (0.0..=1.0).contains(&guard.settings.get(key)));
    let spec = |key| SweepSpec {
        name: guard.params.name(key),
        values: SweepValues::Range { from: 0.0, to: 1.0 },
    };
    keys.into_iter().map(spec).collect()
}
