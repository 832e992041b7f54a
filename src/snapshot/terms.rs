//! What a snapshot names beyond its calls.

use std::collections::BTreeMap;

use serde::Serialize;

/// Values by name.
pub(crate) type Terms = BTreeMap<String, String>;

/// What a snapshot's calls were decided under.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Conditions {
    /// Settings that decide in ways that no call shows. A difference fails a run.
    pub checked: Terms,
    /// How the calls were measured, such as the agent's version. A difference is only mentioned.
    pub noted: Terms,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub(crate) struct TermChange {
    pub name: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl TermChange {
    /// The terms that differ, in the order of their names.
    pub(crate) fn between(before: &Terms, after: &Terms) -> Vec<Self> {
        let mut all = before.clone();
        all.extend(after.clone());
        let change = |name: String| Self {
            before: before.get(&name).cloned(),
            after: after.get(&name).cloned(),
            name,
        };
        let changes = all.into_keys().map(change);
        changes.filter(|term| term.before != term.after).collect()
    }
}

impl std::fmt::Display for TermChange {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let before = self.before.as_deref().unwrap_or("not set");
        let after = self.after.as_deref().unwrap_or("not set");
        write!(f, "{}: {before} → {after}", self.name)
    }
}
