//! How a command ended.

/// How a command ended, if it did not end in an error.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Every check holds.
    Pass,
    /// A check does not hold.
    Fail,
    /// Some calls have no decision. It outranks `Fail`, and is never a pass.
    Incomplete,
    /// The work was done, and nothing was checked.
    Unchecked,
}

impl Status {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Incomplete => "incomplete",
            Self::Unchecked => "unchecked",
        }
    }

    pub(crate) fn of(complete: bool, holds: bool) -> Self {
        match (complete, holds) {
            (false, _) => Self::Incomplete,
            (true, false) => Self::Fail,
            (true, true) => Self::Pass,
        }
    }
}
