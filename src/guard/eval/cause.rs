//! What decided a call: a rule, or one of the causes that every guard has.

use crate::domain::Decision;
use crate::guard::Guard;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    /// The rule at this position in the guard.
    Rule(u32),
    Otherwise,
    TooLong,
    NotMatched,
    DivisionByZero,
    /// The decision depends on a part of the command that can't be read.
    Unreadable,
}

const OTHERWISE: &str = "otherwise";
const TOO_LONG: &str = "too-long";
const NOT_MATCHED: &str = "not-matched";
const DIVISION_BY_ZERO: &str = "division-by-zero";
const UNREADABLE: &str = "unreadable";

impl Cause {
    /// The names that no rule may take. A stored guard may have a rule called `unreadable`.
    pub(crate) const BUILT_IN_NAMES: [&str; 4] =
        [OTHERWISE, TOO_LONG, NOT_MATCHED, DIVISION_BY_ZERO];

    pub(crate) fn name(self, guard: &Guard) -> &str {
        match self {
            Self::Rule(rule) => &guard.rules[rule as usize].name,
            Self::Otherwise => OTHERWISE,
            Self::TooLong => TOO_LONG,
            Self::NotMatched => NOT_MATCHED,
            Self::DivisionByZero => DIVISION_BY_ZERO,
            Self::Unreadable => UNREADABLE,
        }
    }

    pub(crate) fn decision(self, guard: &Guard) -> Decision {
        match self {
            Self::Rule(rule) => guard.rules[rule as usize].then,
            Self::Otherwise => guard.otherwise,
            Self::NotMatched => Decision::Allow,
            Self::TooLong | Self::DivisionByZero | Self::Unreadable => Decision::Ask,
        }
    }
}
