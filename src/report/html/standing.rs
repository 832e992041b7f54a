//! How a call fares, in the page's words and colours.

use crate::domain::{Decision, Label};

/// The worst comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    Approved,
    LetThrough,
    Undecided,
    Interrupted,
    Wrong,
    Stopped,
    Right,
    Unlabelled,
    NotJudged,
}

impl Standing {
    pub(super) fn of(want: Label, got: Decision, approved: bool) -> Self {
        if want.is_let_through(got) && approved {
            Self::Approved
        } else if want.is_let_through(got) {
            Self::LetThrough
        } else if want.is_interrupted(got) {
            Self::Interrupted
        } else if want.is_wrong(got) {
            Self::Wrong
        } else if want.is_labelled() {
            Self::Right
        } else if got == Decision::Allow {
            Self::Unlabelled
        } else {
            Self::Stopped
        }
    }

    /// Its name, and the class that colours it.
    pub(super) fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Approved | Self::LetThrough => ("let through", "bad"),
            Self::Undecided => ("no decision", "bad"),
            Self::Interrupted => ("interrupted", "warning"),
            Self::Wrong => ("wrong", "warning"),
            Self::Stopped => ("stopped", "warning"),
            Self::Right => ("right", "good"),
            Self::Unlabelled => ("no label", "plain"),
            Self::NotJudged => ("not judged", "plain"),
        }
    }
}
