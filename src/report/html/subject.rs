//! What the page explores, for each command that has one.

use crate::dataset::Excerpt;
use crate::guard::expr::ParamKey;
use crate::guard::{Axis, Settings};
use crate::pipeline::Scored;
use crate::pipeline::diff::Diff;
use crate::pipeline::run::Run;
use crate::pipeline::tune::Tuning;
use crate::snapshot::Change;
use crate::subject::rules::RuleOutcomes;

#[derive(Debug)]
pub struct Subject<'a> {
    pub scored: &'a Scored,
    pub rules: &'a RuleOutcomes,
    pub calls: &'a Excerpt,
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
    pub rules: &'a RuleOutcomes,
    pub settings: &'a Settings,
}

impl<'a> Subject<'a> {
    fn new(
        name: &'static str,
        scored: &'a Scored,
        calls: &'a Excerpt,
        swept: Option<(ParamKey, (f64, f64))>,
    ) -> Option<Self> {
        let rules = scored.outcomes.rules()?;
        let (guard, settings) = (rules.guard(), rules.settings());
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
            rules,
            settings,
        }];
        Some(Self {
            scored,
            rules,
            calls,
            headline_prefix: "",
            axis,
            views,
            changed_name: None,
            changes: &[],
        })
    }

    pub fn of_run(run: &'a Run, calls: &'a Excerpt) -> Option<Self> {
        Some(Self {
            changed_name: run
                .snapshot
                .as_ref()
                .filter(|found| found.exists)
                .map(|_| "Changed since snapshot"),
            changes: run.changes(),
            ..Self::new(
                "Current",
                &run.scored,
                calls,
                first(&run.thresholds.as_ref()?.sweep.axes),
            )?
        })
    }

    pub fn of_diff(diff: &'a Diff, calls: &'a Excerpt) -> Option<Self> {
        let before = diff.before.outcomes.rules()?;
        let mut subject = Self::new(
            "After",
            &diff.after,
            calls,
            first(&diff.after.outcomes.rules()?.guard().sweep.axes),
        )?;
        subject.views.push(View {
            name: "Before",
            rules: before,
            settings: before.settings(),
        });
        Some(Self {
            headline_prefix: "After the change, ",
            changed_name: Some("Changed"),
            changes: &diff.changes,
            ..subject
        })
    }

    pub fn of_tuning(tuning: &'a Tuning, calls: &'a Excerpt) -> Option<Self> {
        let keys = &tuning.space.keys;
        // With a value for each question, one slider can only move them all together.
        let key = if keys.len() > 1 {
            keys[0].bare()
        } else {
            keys[0]
        };
        let mut subject = Self::new(
            "Current",
            &tuning.scored,
            calls,
            Some((key, tuning.space.ranges[0])),
        )?;
        subject.views.push(View {
            name: "Tuned",
            rules: &tuning.rules,
            settings: &tuning.settings,
        });
        Some(Self {
            headline_prefix: "Before tuning, ",
            ..subject
        })
    }
}

fn first(axes: &[Axis]) -> Option<(ParamKey, (f64, f64))> {
    axes.first().map(|axis| (axis.key, axis.range()))
}
