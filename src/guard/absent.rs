//! Input fields that a rule reads and no call has. Such a rule sees empty text, and may never hold.

use std::collections::BTreeSet;
use std::fmt;

use serde_json::Value;

use super::facts::Text;
use super::{Guard, Triages};
use crate::domain::Call;
use crate::error::{Result, closest, quoted};

/// How many calls are read for the names that they do have.
const CALLS_READ: usize = 2_000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct AbsentField {
    /// As a rule writes it: `input.comand`.
    pub field: String,
    /// The likeliest of the fields that calls have.
    pub suggestion: Option<String>,
}

impl fmt::Display for AbsentField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "no call has {}", quoted(&self.field))?;
        if let Some(suggestion) = &self.suggestion {
            write!(f, ": did you mean {}?", quoted(suggestion))?;
        }
        Ok(())
    }
}

impl Triages {
    /// The input fields that the rules read and that none of these calls has.
    ///
    /// `calls` reads the calls again. It is used only if there is such a field, to suggest another.
    pub(crate) fn absent_fields<'a>(
        &self,
        guard: &Guard,
        calls: impl Iterator<Item = Result<Call<'a>>>,
    ) -> Result<Vec<AbsentField>> {
        let mut unseen = Vec::new();
        for (text, &is_seen) in guard.facts.texts().zip(&self.texts_seen) {
            if let Text::Input(path) = text
                && !path.is_empty()
                && !is_seen
            {
                unseen.push(path.join("."));
            }
        }
        if unseen.is_empty() {
            return Ok(Vec::new());
        }
        let mut known = BTreeSet::new();
        for call in calls.take(CALLS_READ) {
            // An input that serde_json refuses only has no names to offer.
            let input = serde_json::from_str(&call?.input).unwrap_or_default();
            add_paths(&input, "", &mut known);
        }
        // A field that calls do have, though always empty, is no mistake.
        unseen.retain(|path| !known.contains(path));
        let known: Vec<String> = known.into_iter().collect();
        let absent = |path: &String| AbsentField {
            field: format!("input.{path}"),
            suggestion: closest(path, &known).map(|meant| format!("input.{meant}")),
        };
        Ok(unseen.iter().map(absent).collect())
    }
}

fn add_paths(value: &Value, prefix: &str, paths: &mut BTreeSet<String>) {
    let Value::Object(fields) = value else {
        return;
    };
    for (name, inner) in fields {
        add_paths(inner, &format!("{prefix}{name}."), paths);
        paths.insert(format!("{prefix}{name}"));
    }
}
