//! The `[eval]` table of a guard file.

use std::fmt;
use std::path::PathBuf;

use serde::de::{Error as _, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::domain::{GateKind, Gates};

/// What a bare `guard-eval run` does. Paths are relative to the guard file.
#[derive(Debug, Default, Clone, PartialEq)]
pub(crate) struct EvalTable {
    pub dataset: Option<PathBuf>,
    pub answers: Option<PathBuf>,
    pub golden: Option<PathBuf>,
    pub model: Option<String>,
    pub fail_on: Option<FailOn>,
    pub gates: Gates,
}

/// Which differences from the snapshot fail a run.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FailOn {
    /// Any difference in the calls, their labels or their decisions.
    #[default]
    Change,
    /// Only what got worse.
    Regression,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
enum Key {
    Dataset,
    Answers,
    Golden,
    Model,
    FailOn,
    Gate(GateKind),
}

impl TryFrom<String> for Key {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        let mut keys = vec![
            ("dataset".to_owned(), Self::Dataset),
            ("answers".to_owned(), Self::Answers),
            ("golden".to_owned(), Self::Golden),
            ("model".to_owned(), Self::Model),
            ("fail_on".to_owned(), Self::FailOn),
        ];
        keys.extend(GateKind::ALL.map(|kind| (kind.key(), Self::Gate(kind))));
        if let Some((_, key)) = keys.iter().find(|(name, _)| *name == typed) {
            return Ok(*key);
        }
        // This is serde's own wording, so that the mistake gets a suggestion like any other key's.
        let names: Vec<String> = keys.iter().map(|(name, _)| format!("`{name}`")).collect();
        Err(format!(
            "unknown field `{typed}`, expected one of {}",
            names.join(", ")
        ))
    }
}

struct Rate(f64);

impl<'de> Deserialize<'de> for Rate {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let rate = f64::deserialize(deserializer)?;
        if !(0.0..=1.0).contains(&rate) {
            return Err(D::Error::custom("a rate is from 0 to 1: write 5% as 0.05"));
        }
        Ok(Self(rate))
    }
}

struct TableVisitor;

impl<'de> Visitor<'de> for TableVisitor {
    type Value = EvalTable;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a table")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<EvalTable, A::Error> {
        let mut table = EvalTable::default();
        while let Some(key) = map.next_key()? {
            match key {
                Key::Dataset => table.dataset = Some(map.next_value()?),
                Key::Answers => table.answers = Some(map.next_value()?),
                Key::Golden => table.golden = Some(map.next_value()?),
                Key::Model => table.model = Some(map.next_value()?),
                Key::FailOn => table.fail_on = Some(map.next_value()?),
                Key::Gate(kind) => {
                    let limit = if kind.is_rate() {
                        map.next_value::<Rate>()?.0
                    } else {
                        map.next_value::<u64>()? as f64
                    };
                    table.gates.insert(kind, limit);
                }
            }
        }
        Ok(table)
    }
}

impl<'de> Deserialize<'de> for EvalTable {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(TableVisitor)
    }
}
