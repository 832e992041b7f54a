//! One call in full.

use std::sync::Arc;

use super::loaded::open_dataset;
use super::{Plan, Scored};
use crate::analysis::explain::{
    Nearest, RuleTrace, decide_each_answer, nearest_flips, trace_rules,
};
use crate::dataset::Dataset;
use crate::domain::Decision;
use crate::error::Result;
use crate::guard::Triage;
use crate::guard::eval::Judgement;
use crate::shell::Script;
use crate::subject::Outcomes;
use crate::subject::rules::{Answers, RuleOutcomes};

/// The position of the explained call, which is the only one that is scored.
pub(crate) const THE_CALL: usize = 0;

#[derive(Debug)]
pub(crate) struct Explanation {
    pub scored: Scored,
    pub outcomes: Arc<RuleOutcomes>,
    pub state: String,
    /// What the command runs, if a rule asks.
    pub script: Option<Script>,
    pub triage: Triage,
    /// An unanswered call has none.
    pub judgement: Option<Judgement>,
    /// Each answer and the decision that it leads to. The first is the worst, which counts.
    pub answers: Vec<(Vec<f64>, Decision)>,
    pub rules: Vec<RuleTrace>,
    pub nearest: Vec<Nearest>,
}

/// The files are read and checked whole, but the rules run on this call alone.
pub(crate) fn explain(plan: Plan, id: &str) -> Result<Explanation> {
    let dataset = Dataset::load(open_dataset(&plan)?, &plan.inputs.filter)?;
    let call = dataset.find(id)?;
    let dataset = Arc::new(dataset.only(call));
    let answers = Answers::of(plan.rules()?.clone(), dataset.clone())?;
    let outcomes = Arc::new(RuleOutcomes::new(answers)?);
    let cases = &outcomes.cases;
    let compiled = outcomes.compiled();
    Ok(Explanation {
        script: outcomes.guard().facts.script_of(&dataset.call(THE_CALL)?),
        scored: Scored::new(plan, dataset, Outcomes::of_rules(outcomes.clone())),
        state: outcomes.answers.state(THE_CALL)?,
        triage: outcomes.answers.triage(THE_CALL),
        judgement: outcomes.judgement(THE_CALL),
        answers: decide_each_answer(cases, &compiled, THE_CALL),
        rules: trace_rules(cases, &compiled, THE_CALL),
        nearest: nearest_flips(cases, outcomes.guard(), outcomes.settings(), THE_CALL),
        outcomes: outcomes.clone(),
    })
}
