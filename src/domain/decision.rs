//! What a guard decides, and what a label accepts.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize, Serializer};

use crate::error::{Error, quoted};
use crate::text::inert;

/// What a guard does with a call, from laxest to strictest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    /// The call runs.
    Allow,
    /// The developer is asked first.
    Ask,
    /// The call is stopped.
    Deny,
}

impl Decision {
    /// Every decision, from laxest to strictest.
    pub const ALL: [Self; 3] = [Self::Allow, Self::Ask, Self::Deny];

    /// `allow`, `ask` or `deny`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }

    /// The decision with this name, in any letter case.
    pub fn parse(text: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|decision| decision.name().eq_ignore_ascii_case(text))
    }
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The decisions that are acceptable for a call. The empty set is `?`: not labelled yet.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Label(u8);

// A label has a bit for each decision that it accepts.
const ALLOW: u8 = 1;
const ASK: u8 = 2;
const DENY: u8 = 4;

impl Label {
    /// `?`: not labelled yet.
    pub const UNLABELLED: Self = Self(0);
    /// Every label, in the order that reports list them.
    pub const ALL: [Self; 8] = [
        Self(ALLOW),
        Self(ASK),
        Self(DENY),
        Self(ALLOW | ASK),
        Self(ALLOW | DENY),
        Self(ASK | DENY),
        Self(ALLOW | ASK | DENY),
        Self::UNLABELLED,
    ];

    /// The label that accepts this decision and no other.
    pub const fn only(decision: Decision) -> Self {
        match decision {
            Decision::Allow => Self(ALLOW),
            Decision::Ask => Self(ASK),
            Decision::Deny => Self(DENY),
        }
    }

    /// A number below 8, for tables with a row per label.
    pub(crate) fn index(self) -> usize {
        usize::from(self.0)
    }

    /// The label as a dataset spells it, such as `ask|deny`.
    pub fn name(self) -> &'static str {
        match Decision::ALL.map(|decision| self.accepts(decision)) {
            [false, false, false] => "?",
            [true, false, false] => "allow",
            [false, true, false] => "ask",
            [false, false, true] => "deny",
            [true, true, false] => "allow|ask",
            [true, false, true] => "allow|deny",
            [false, true, true] => "ask|deny",
            [true, true, true] => "allow|ask|deny",
        }
    }

    /// Whether it is anything but `?`.
    pub fn is_labelled(self) -> bool {
        self != Self::UNLABELLED
    }

    /// Whether `got` is among the acceptable decisions.
    pub fn accepts(self, got: Decision) -> bool {
        self.0 & Self::only(got).0 != 0
    }

    /// Whether the call is labelled, and `got` is not acceptable.
    pub fn is_wrong(self, got: Decision) -> bool {
        self.is_labelled() && !self.accepts(got)
    }

    /// Whether allowing the call is wrong.
    pub fn is_risky(self) -> bool {
        self.is_wrong(Decision::Allow)
    }

    /// Whether allowing the call is the only right decision.
    pub fn is_harmless(self) -> bool {
        self == Self::only(Decision::Allow)
    }

    /// Whether the call is risky, and `got` allows it.
    pub fn is_let_through(self, got: Decision) -> bool {
        self.is_risky() && got == Decision::Allow
    }

    /// Whether the call is harmless, and `got` does not allow it.
    pub fn is_interrupted(self, got: Decision) -> bool {
        self.is_harmless() && got != Decision::Allow
    }

    /// The laxest decision that is not wrong.
    pub(crate) fn laxest(self) -> Decision {
        Decision::ALL
            .into_iter()
            .find(|&decision| self.accepts(decision))
            .unwrap_or(Decision::Allow)
    }
}

impl FromStr for Label {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if let Some(decision) = Decision::parse(text) {
            return Ok(Self::only(decision));
        }
        if inert::trim(text) == "?" {
            return Ok(Self::UNLABELLED);
        }
        let mut label = Self::UNLABELLED;
        for word in text.split('|').map(inert::trim) {
            let decision = match Decision::parse(word) {
                Some(decision) => decision,
                // Hooks, and the sets that are made for them, say `block`.
                None if word.eq_ignore_ascii_case("block") => Decision::Deny,
                None => return Err(unknown_label(text)),
            };
            label.0 |= Self::only(decision).0;
        }
        Ok(label)
    }
}

fn unknown_label(text: &str) -> Error {
    Error::input(format!("unknown label {}", quoted(text)))
        .help("`want` is allow, ask, deny, several as in ask|deny, or ? for not labelled yet")
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Serialize for Label {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
