//! Keeps track of which rules the hook has been tested on.
//!
//! A rule is exercised when the hook was shown a call and answers that the guard would decide otherwise
//! without that rule. Until then, a hook that lacks the rule looks the same as one that has it.

use std::collections::HashSet;
use std::sync::OnceLock;

use fastrand::Rng;

use crate::analysis::made_up;
use crate::analysis::probes::Probe;
use crate::domain::Decision;
use crate::guard::eval::{Cause, CompiledRules, Judgement, Mutation, Standing};
use crate::subject::rules::RuleOutcomes;

/// How many real answers, and how many made-up ones, are tried in a search.
const SAMPLES: usize = 256;

/// A rule that the hook was not tested on, or the guard's `otherwise`.
#[derive(Debug, Clone)]
pub(crate) struct Unexercised {
    pub name: String,
    /// Its condition, as the guard file has it.
    pub when: String,
    pub reads_answers: bool,
}

pub(crate) struct Exercise<'a> {
    rules: &'a RuleOutcomes,
    compiled: CompiledRules<'a>,
    /// For each rule, the guard without it. Each is compiled when it is first needed.
    without: Vec<OnceLock<CompiledRules<'a>>>,
    /// Answers to search among, the real ones first. There is at least one.
    samples: Vec<Vec<f64>>,
    /// The sample under which the guard is laxest, on a call that passes no test of its text.
    laxest: usize,
    /// The rules, and perhaps `otherwise`, that are not yet exercised.
    left: Vec<Cause>,
    /// The facts that have been noted with every sample.
    noted: HashSet<Vec<bool>>,
}

impl<'a> Exercise<'a> {
    pub(crate) fn new(rules: &'a RuleOutcomes) -> Self {
        let guard = rules.guard();
        let compiled = rules.compiled();
        let samples = samples(rules);
        let no_facts = vec![false; guard.facts.len()];
        let decide = |&sample: &usize| judge(&compiled, &no_facts, &samples[sample]).decision;
        let laxest = (0..samples.len()).min_by_key(decide).unwrap_or(0);
        // No hook could be wrong to lack the last rules, if they decide as `otherwise` does.
        let last = guard
            .rules
            .iter()
            .rposition(|rule| rule.then != guard.otherwise);
        let needed = last.map_or(0, |last| last as u32 + 1);
        let mut exercise = Self {
            rules,
            compiled,
            without: guard.rules.iter().map(|_| OnceLock::new()).collect(),
            samples,
            laxest,
            left: (0..needed).map(Cause::Rule).collect(),
            noted: HashSet::new(),
        };
        if guard.otherwise != Decision::Allow && exercise.can_reach_otherwise() {
            exercise.left.push(Cause::Otherwise);
        }
        exercise
    }

    /// Answers that suit a harmless call.
    pub(crate) fn laxest(&self) -> &[f64] {
        &self.samples[self.laxest]
    }

    /// Notes that the hook decided a call with these facts, given these answers. Gives the guard's
    /// judgement if that exercised a rule for the first time.
    pub(crate) fn note(&mut self, facts: &[bool], answers: &[f64]) -> Option<Judgement> {
        let judgement = judge(&self.compiled, facts, answers);
        let place = self.left.iter().position(|&left| left == judgement.cause)?;
        if !self.exercises(judgement.cause, facts, answers) {
            return None;
        }
        self.left.remove(place);
        Some(judgement)
    }

    /// Notes that the hook decided a call without asking, so its decision stands for any answers.
    pub(crate) fn note_any_answers(&mut self, facts: Vec<bool>) {
        if self.noted.insert(facts.clone()) {
            for answers in self.samples.clone() {
                self.note(&facts, &answers);
            }
        }
    }

    /// Answers under which a call with these facts exercises `cause`.
    pub(crate) fn telling_answers(&self, cause: Cause, facts: &[bool]) -> Option<&[f64]> {
        let mut samples = self.samples.iter().map(Vec::as_slice);
        samples.find(|answers| self.exercises(cause, facts, answers))
    }

    /// A probe for each rule that is not yet exercised and can be, on a call with one of these sets of facts.
    pub(crate) fn probe_the_rest(&mut self, sets_of_facts: &[Vec<bool>]) -> Vec<Probe> {
        let mut probes = Vec::new();
        for (set, facts) in sets_of_facts.iter().enumerate() {
            for answers in self.samples.clone() {
                if let Some(judgement) = self.note(facts, &answers) {
                    let rule = self.describe(judgement.cause);
                    probes.push(Probe {
                        rule: rule.name,
                        comparison: rule.when,
                        column: 0,
                        answers,
                        facts: set,
                        expected: judgement.decision,
                    });
                }
            }
        }
        probes
    }

    pub(crate) fn unexercised(&self) -> Vec<Unexercised> {
        self.left.iter().map(|&left| self.describe(left)).collect()
    }

    fn describe(&self, cause: Cause) -> Unexercised {
        let guard = self.rules.guard();
        let rule = match cause {
            Cause::Rule(rule) => Some(&guard.rules[rule as usize]),
            _ => None,
        };
        Unexercised {
            name: cause.name(guard).into(),
            when: rule
                .map_or("no rule matches", |rule| &rule.when_text)
                .into(),
            reads_answers: rule.is_some_and(|rule| rule.when.columns().next().is_some()),
        }
    }

    fn exercises(&self, cause: Cause, facts: &[bool], answers: &[f64]) -> bool {
        let judgement = judge(&self.compiled, facts, answers);
        match cause {
            _ if judgement.cause != cause => false,
            Cause::Rule(rule) => {
                judge(self.without(rule as usize), facts, answers).decision != judgement.decision
            }
            _ => true,
        }
    }

    /// Whether the rules leave any call to `otherwise`. It tries no facts, all of them, and each alone.
    fn can_reach_otherwise(&self) -> bool {
        let count = self.rules.guard().facts.len();
        let alone = (0..count).map(|fact| (0..count).map(|other| other == fact).collect());
        let mut sets = [vec![false; count], vec![true; count]]
            .into_iter()
            .chain(alone);
        sets.any(|facts| self.telling_answers(Cause::Otherwise, &facts).is_some())
    }

    fn without(&self, rule: usize) -> &CompiledRules<'a> {
        let guard = self.rules.guard();
        let never = Mutation::Force(guard.rules[rule].when.id, false);
        self.without[rule]
            .get_or_init(|| CompiledRules::mutant(guard, self.rules.settings(), never))
    }
}

fn judge(compiled: &CompiledRules<'_>, facts: &[bool], answers: &[f64]) -> Judgement {
    compiled.work_out(facts, answers, |run| run.judgement())
}

fn samples(rules: &RuleOutcomes) -> Vec<Vec<f64>> {
    let columns = &rules.guard().questions.columns;
    if columns.is_empty() {
        return vec![Vec::new()];
    }
    let cases = &rules.cases;
    let judged = (0..cases.calls()).filter(|&call| cases.standing(call) == Standing::Judged);
    let mut samples: Vec<Vec<f64>> = judged
        .take(SAMPLES)
        .map(|call| cases.answers(call))
        .collect();
    let mut rng = Rng::with_seed(0);
    for _ in 0..SAMPLES {
        let answer = |column| made_up::answer(column, &mut rng);
        samples.push(columns.iter().map(answer).collect());
    }
    samples
}
