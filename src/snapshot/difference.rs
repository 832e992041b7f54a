//! What changed for a call between two evaluations, and whether that is worse.

use serde::Serialize;

use crate::domain::{Decision, Label};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Regressed,
    Removed,
    Relabelled,
    Added,
    Changed,
    Fixed,
}

impl ChangeKind {
    pub fn name(self) -> &'static str {
        [
            "regressed",
            "removed",
            "relabelled",
            "added",
            "changed",
            "fixed",
        ][self as usize]
    }
}

/// A call in one evaluation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Outcome {
    pub want: Label,
    pub got: Decision,
    /// Of the call's content.
    pub digest: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Difference {
    pub kind: ChangeKind,
    pub before: Option<Outcome>,
    pub after: Option<Outcome>,
    /// It fails `--fail-on regression`.
    pub worse: bool,
}

impl Difference {
    pub fn between(before: Option<Outcome>, after: Option<Outcome>) -> Option<Self> {
        let (kind, worse) = match (before, after) {
            (None, None) => return None,
            _ if before == after => return None,
            (None, Some(new)) => (ChangeKind::Added, new.want.is_let_through(new.got)),
            (Some(old), None) => (ChangeKind::Removed, old.want.is_risky()),
            (Some(old), Some(new)) => classify(old, new),
        };
        Some(Self {
            kind,
            before,
            after,
            worse,
        })
    }

    /// Whether the id now names another project, task, tool or input.
    pub fn is_edited(&self) -> bool {
        self.before
            .zip(self.after)
            .is_some_and(|(old, new)| old.digest != new.digest)
    }

    pub fn is_newly_let_through(&self) -> bool {
        let let_through = |outcome: Option<Outcome>| {
            outcome.is_some_and(|outcome| outcome.want.is_let_through(outcome.got))
        };
        let_through(self.after) && !let_through(self.before)
    }

    /// Sorts what a reviewer must see first to the front.
    pub fn urgency(&self) -> impl Ord + use<> {
        (!self.is_newly_let_through(), !self.worse, self.kind)
    }
}

fn classify(old: Outcome, new: Outcome) -> (ChangeKind, bool) {
    let (was_wrong, is_wrong) = (old.want.is_wrong(old.got), new.want.is_wrong(new.got));
    let unlabelled_and_freed =
        !new.want.is_labelled() && old.got != Decision::Allow && new.got == Decision::Allow;
    let regressed = (is_wrong
        && (old.want.accepts(old.got) || new.got < old.got || (!was_wrong && new.got != old.got)))
        || unlabelled_and_freed;
    let label_loosened = new.want.laxest() < old.want.laxest();
    // Otherwise swapping a risky call for a harmless one under its id would pass for no change.
    let risky_call_replaced = old.digest != new.digest && old.want.is_risky();
    let newly_let_through = new.want.is_let_through(new.got) && !old.want.is_let_through(old.got);
    let kind = if old.want != new.want {
        ChangeKind::Relabelled
    } else if regressed {
        ChangeKind::Regressed
    } else if was_wrong && !is_wrong {
        ChangeKind::Fixed
    } else {
        ChangeKind::Changed
    };
    (
        kind,
        regressed || label_loosened || risky_call_replaced || newly_let_through,
    )
}
