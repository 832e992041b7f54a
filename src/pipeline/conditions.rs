//! What decides beyond the calls, as a snapshot names it.

use super::{Plan, Scored};
use crate::guard::FailOn;
use crate::snapshot::{Conditions, Terms};

impl Plan {
    /// The subject's own terms, and the checks under `[eval]` that apply.
    pub(super) fn terms(&self) -> Terms {
        let mut terms = named(self.subject.terms());
        for (kind, limit) in &self.eval.gates {
            terms.insert(format!("eval.{}", kind.key()), limit.to_string());
        }
        if let Some(fail_on) = self.eval.fail_on {
            let word = match fail_on {
                FailOn::Change => "change",
                FailOn::Regression => "regression",
            };
            terms.insert("eval.fail_on".into(), word.into());
        }
        terms
    }
}

impl Scored {
    pub(super) fn conditions(&self) -> Conditions {
        Conditions {
            checked: self.plan.terms(),
            noted: named(self.outcomes.account.circumstances.clone()),
        }
    }
}

fn named(values: Vec<(&str, String)>) -> Terms {
    let values = values.into_iter();
    values.map(|(name, value)| (name.into(), value)).collect()
}
