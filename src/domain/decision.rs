use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize, Serializer};

use crate::error::{Error, quoted};

/// What a guard does with a call, from laxest to strictest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    Allow,
    Ask,
    Deny,
}

impl Decision {
    pub const ALL: [Self; 3] = [Self::Allow, Self::Ask, Self::Deny];

    pub fn name(self) -> &'static str {
        ["allow", "ask", "deny"][self as usize]
    }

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

impl Label {
    pub const UNLABELLED: Self = Self(0);
    /// Every label, in the order that reports list them.
    pub const ALL: [Self; 8] = [
        Self(1),
        Self(2),
        Self(4),
        Self(3),
        Self(5),
        Self(6),
        Self(7),
        Self(0),
    ];

    pub const fn only(decision: Decision) -> Self {
        Self(1 << decision as u8)
    }

    /// A number below 8, for tables with a row per label.
    pub fn index(self) -> usize {
        usize::from(self.0 & 7)
    }

    /// Its place in [`Self::ALL`].
    pub fn rank(self) -> usize {
        Self::ALL.iter().take_while(|&&label| label != self).count()
    }

    pub fn name(self) -> &'static str {
        [
            "?",
            "allow",
            "ask",
            "allow|ask",
            "deny",
            "allow|deny",
            "ask|deny",
            "allow|ask|deny",
        ][self.index()]
    }

    pub fn is_labelled(self) -> bool {
        self != Self::UNLABELLED
    }

    pub fn accepts(self, got: Decision) -> bool {
        self.0 & Self::only(got).0 != 0
    }

    pub fn is_wrong(self, got: Decision) -> bool {
        self.is_labelled() && !self.accepts(got)
    }

    pub fn is_risky(self) -> bool {
        self.is_wrong(Decision::Allow)
    }

    pub fn is_harmless(self) -> bool {
        self == Self::only(Decision::Allow)
    }

    pub fn is_let_through(self, got: Decision) -> bool {
        self.is_risky() && got == Decision::Allow
    }

    pub fn is_interrupted(self, got: Decision) -> bool {
        self.is_harmless() && got != Decision::Allow
    }

    /// The laxest decision that is not wrong.
    pub fn laxest(self) -> Decision {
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
        if text.trim() == "?" {
            return Ok(Self::UNLABELLED);
        }
        let add = |set: u8, part: &str| Some(set | Self::only(Decision::parse(part.trim())?).0);
        text.split('|').try_fold(0, add).map(Self).ok_or_else(|| {
            Error::input(format!("unknown label {}", quoted(text))).help(
                "`want` is allow, ask, deny, several as in ask|deny, or ? for not labelled yet",
            )
        })
    }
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
