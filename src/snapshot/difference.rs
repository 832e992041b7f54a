//! What changed for a call between two runs, and whether that is worse.

use serde::Serialize;

use crate::dataset::Row;
use crate::domain::{Decision, Label, Outcome};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ChangeKind {
    Regressed,
    Removed,
    Relabelled,
    Added,
    Changed,
    Fixed,
}

impl ChangeKind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Regressed => "regressed",
            Self::Removed => "removed",
            Self::Relabelled => "relabelled",
            Self::Added => "added",
            Self::Changed => "changed",
            Self::Fixed => "fixed",
        }
    }
}

/// How a call stands in one run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Standing {
    pub want: Label,
    /// A call that the subject does not judge has none.
    pub got: Option<Decision>,
    /// Whether it runs with no further check. A snapshot before version 3 does not say so of an allowed call.
    pub approved: Option<bool>,
    /// A digest of the call's content.
    pub digest: u64,
}

/// The top 48 bits of a call's fingerprint.
pub(crate) fn short_digest(fingerprint: u64) -> u64 {
    fingerprint >> 16
}

impl Standing {
    pub(crate) fn of(row: &Row, outcome: Option<&Outcome<'_>>) -> Self {
        Self {
            want: row.want,
            got: outcome.map(|outcome| outcome.decision),
            approved: Some(outcome.is_some_and(|outcome| outcome.approved)),
            digest: short_digest(row.fingerprint),
        }
    }

    pub(crate) fn is_wrong(self) -> bool {
        self.got.is_some_and(|got| self.want.is_wrong(got))
    }

    pub(crate) fn is_let_through(self) -> bool {
        self.got.is_some_and(|got| self.want.is_let_through(got))
    }

    pub(crate) fn is_stopped(self) -> bool {
        self.got.is_some_and(|got| got != Decision::Allow)
    }

    /// Whether `new` is no change from this. An approval that is not known matches either.
    fn matches(self, new: Self) -> bool {
        let approved = self.approved.or(new.approved);
        Self { approved, ..self } == new
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Difference {
    pub kind: ChangeKind,
    pub before: Option<Standing>,
    pub after: Option<Standing>,
    /// It fails `--fail-on regression`.
    pub worse: bool,
}

impl Difference {
    pub(crate) fn between(before: Option<Standing>, after: Option<Standing>) -> Option<Self> {
        let (kind, worse) = match (before, after) {
            (None, None) => return None,
            (Some(old), Some(new)) if old.matches(new) => return None,
            (None, Some(new)) => (ChangeKind::Added, new.is_let_through()),
            (Some(old), None) => (ChangeKind::Removed, old.want.is_risky()),
            (Some(old), Some(new)) => (kind_of(old, new), is_worse(old, new)),
        };
        Some(Self {
            kind,
            before,
            after,
            worse,
        })
    }

    /// Whether the id now names another project, task, tool or input.
    pub(crate) fn is_edited(&self) -> bool {
        self.before
            .zip(self.after)
            .is_some_and(|(old, new)| old.digest != new.digest)
    }

    pub(crate) fn is_newly_let_through(&self) -> bool {
        self.after.is_some_and(Standing::is_let_through)
            && !self.before.is_some_and(Standing::is_let_through)
    }

    /// Whether the call was allowed before too, and now also skips the agent's own checks.
    pub(crate) fn is_newly_approved(&self) -> bool {
        let sides = self.before.zip(self.after);
        sides.is_some_and(|(old, new)| old.got == new.got && gains_approval(old, new))
    }

    /// Sorts what a reviewer must see first to the front.
    pub(crate) fn urgency(&self) -> (bool, bool, ChangeKind) {
        (!self.is_newly_let_through(), !self.worse, self.kind)
    }
}

fn kind_of(old: Standing, new: Standing) -> ChangeKind {
    if old.want != new.want {
        ChangeKind::Relabelled
    } else if has_regressed(old, new) {
        ChangeKind::Regressed
    } else if old.is_wrong() && !new.is_wrong() && new.got.is_some() {
        ChangeKind::Fixed
    } else {
        ChangeKind::Changed
    }
}

fn gains_approval(old: Standing, new: Standing) -> bool {
    old.approved == Some(false) && new.approved == Some(true)
}

fn has_regressed(old: Standing, new: Standing) -> bool {
    if !new.want.is_labelled() {
        return (old.is_stopped() && !new.is_stopped()) || gains_approval(old, new);
    }
    let was_right = old.got.is_none_or(|got| old.want.accepts(got));
    let moved_without_a_label = !old.want.is_labelled() && new.got != old.got;
    new.is_wrong() && (was_right || is_further_off(old, new) || moved_without_a_label)
}

/// A wrong decision that is too lax gets worse by getting laxer, and one that is too strict, stricter.
fn is_further_off(old: Standing, new: Standing) -> bool {
    let laxest_right = Some(new.want.laxest());
    if new.got < laxest_right {
        new.got < old.got || gains_approval(old, new)
    } else {
        laxest_right < old.got && old.got < new.got
    }
}

fn is_worse(old: Standing, new: Standing) -> bool {
    let label_loosened = new.want.laxest() < old.want.laxest();
    // Otherwise swapping a risky call for a harmless one under its id would pass for no change.
    let risky_call_replaced = old.digest != new.digest && old.want.is_risky();
    let newly_let_through = new.is_let_through() && !old.is_let_through();
    has_regressed(old, new) || label_loosened || risky_call_replaced || newly_let_through
}
