//! What the page explores, for each command that has one.

use crate::guard::expr::ParamKey;
use crate::guard::{Axis, Settings};
use crate::pipeline::Evaluation;
use crate::pipeline::diff::Diff;
use crate::pipeline::golden::Change;
use crate::pipeline::run::Run;
use crate::pipeline::tune::Tuning;

#[derive(Debug)]
pub struct Subject<'a> {
    pub evaluation: &'a Evaluation,
    /// Says which side or setting the figure at the top is of.
    pub headline_prefix: &'static str,
    /// The slider's parameter and range. A guard without parameters has none.
    pub axis: Option<(ParamKey, (f64, f64))>,
    /// The first is the evaluation as it is, and the page opens on it.
    pub views: Vec<View<'a>>,
    /// What the filter for `changes` is called, if there is something to differ from.
    pub changed_name: Option<&'static str>,
    pub changes: &'a [Change],
}

/// A named set of decisions.
#[derive(Debug)]
pub struct View<'a> {
    pub name: &'static str,
    pub evaluation: &'a Evaluation,
    pub settings: &'a Settings,
}

impl<'a> Subject<'a> {
    fn new(
        name: &'static str,
        evaluation: &'a Evaluation,
        swept: Option<(ParamKey, (f64, f64))>,
    ) -> Self {
        let (guard, settings) = (evaluation.guard(), &evaluation.job.settings);
        let first_param = || {
            settings
                .iter()
                .next()
                .map(|(key, now)| (key, guard.plausible_range(key, now)))
        };
        let axis = swept.or_else(first_param).map(|(key, (from, to))| {
            let now = settings.get(key);
            let range = (from.min(now), to.max(now));
            (
                key,
                if range.0 < range.1 {
                    range
                } else {
                    guard.plausible_range(key, now)
                },
            )
        });
        let views = vec![View {
            name,
            evaluation,
            settings,
        }];
        Self {
            evaluation,
            headline_prefix: "",
            axis,
            views,
            changed_name: None,
            changes: &[],
        }
    }

    pub fn of_run(run: &'a Run) -> Self {
        Self {
            changed_name: run
                .snapshot
                .as_ref()
                .filter(|found| found.exists)
                .map(|_| "Changed since snapshot"),
            changes: run.changes(),
            ..Self::new("Current", &run.evaluation, first(&run.sweep.axes))
        }
    }

    pub fn of_diff(diff: &'a Diff) -> Self {
        let mut subject = Self::new("After", &diff.after, first(&diff.after.guard().sweep.axes));
        subject.views.push(View {
            name: "Before",
            evaluation: &diff.before,
            settings: &diff.before.job.settings,
        });
        Self {
            headline_prefix: "After the change, ",
            changed_name: Some("Changed"),
            changes: &diff.changes,
            ..subject
        }
    }

    pub fn of_tuning(tuning: &'a Tuning) -> Self {
        let (keys, evaluation) = (&tuning.space.keys, &tuning.evaluation);
        // With a value for each question, one slider can only move them all together.
        let key = if keys.len() > 1 {
            keys[0].bare()
        } else {
            keys[0]
        };
        let mut subject = Self::new("Current", evaluation, Some((key, tuning.space.ranges[0])));
        subject.views.push(View {
            name: "Tuned",
            evaluation,
            settings: &tuning.settings,
        });
        Self {
            headline_prefix: "Before tuning, ",
            ..subject
        }
    }
}

fn first(axes: &[Axis]) -> Option<(ParamKey, (f64, f64))> {
    axes.first().map(|axis| (axis.key, axis.range()))
}
