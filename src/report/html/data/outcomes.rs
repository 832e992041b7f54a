//! What became of a call, and why.

use serde::{Serialize, Serializer};

use super::{Shared, shown};
use crate::analysis::decisive::decisive;
use crate::domain::Decision;
use crate::guard::eval::{Cause, Judge};
use crate::report::html::standing::Standing;
use crate::report::html::view::RuleView;

/// A place among the outcomes, and the call's own numbers in that outcome's comparison.
pub(super) type Judged = (usize, String);

#[derive(Debug, PartialEq, Eq, Hash, Serialize)]
pub(super) struct OutcomeData {
    got: Option<Decision>,
    approved: bool,
    /// The lower, the worse.
    rank: u8,
    standing: &'static str,
    tone: &'static str,
    /// Where there is no decision, it says why.
    cause: Text,
    /// The text of the rule, if a rule is the cause.
    when: Option<Text>,
    hinge: Option<Hinge>,
}

/// The comparison that a rule hinges on.
#[derive(Debug, PartialEq, Eq, Hash, Serialize)]
struct Hinge {
    text: Text,
    /// Whether its rule decided the call. If not, it only came near.
    decided: bool,
    rule: Text,
    when: Text,
    then: Decision,
}

/// Users' text. It is masked as it is written, which is once for all the calls that share it.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Text(String);

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&shown(&self.0))
    }
}

impl OutcomeData {
    pub(super) fn new(got: Option<Decision>, approved: bool, fares: Standing, cause: &str) -> Self {
        let (standing, tone) = fares.words();
        Self {
            got,
            approved,
            rank: fares as u8,
            standing,
            tone,
            cause: Text(cause.into()),
            when: None,
            hinge: None,
        }
    }
}

impl Shared {
    pub(super) fn outcome(&mut self, outcome: OutcomeData) -> usize {
        self.outcomes.insert_full(outcome).0
    }

    /// What `judge` makes of one of the dataset's calls, if it has its answers.
    pub(super) fn judged(
        &mut self,
        rules: &RuleView<'_>,
        judge: &mut Judge<'_>,
        call: usize,
    ) -> Option<Judged> {
        let guard = rules.guard;
        let judged = judge.judgement(call)?;
        let got = judged.decision;
        let approved = rules.scored.outcomes.approves(call, got);
        let standing = Standing::of(rules.cases.want(call), got, approved);
        let mut outcome = OutcomeData::new(Some(got), approved, standing, judged.cause.name(guard));
        if let Cause::Rule(rule) = judged.cause {
            outcome.when = Some(Text(guard.rules[rule as usize].when_text.clone()));
        }
        let mut numbers = String::new();
        if let Some(found) = decisive(judge, call) {
            let rule = &guard.rules[found.rule];
            numbers = found.values.unwrap_or_default();
            outcome.hinge = Some(Hinge {
                text: Text(found.text),
                decided: found.decided,
                rule: Text(rule.name.clone()),
                when: Text(rule.when_text.clone()),
                then: rule.then,
            });
        }
        Some((self.outcome(outcome), numbers))
    }
}
