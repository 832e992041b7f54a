//! Keeps track of which rules the hook has been tested on.
//!
//! A rule is exercised when the hook was shown a call and answers that the guard would decide otherwise
//! without that rule. Until then, a hook that lacks the rule looks the same as one that has it.

use std::collections::HashSet;
use std::sync::OnceLock;

use fastrand::Rng;

use super::example;
use crate::analysis::made_up;
use crate::analysis::probes::Probe;
use crate::domain::{Call, Decision};
use crate::guard::eval::{Cause, CompiledRules, MadeUp, Mutation, Standing};
use crate::guard::{Guard, Rule};
use crate::subject::rules::RuleOutcomes;

/// How many real answers, and how many made-up ones, are tried in a search.
const SAMPLES: usize = 256;

const OTHERWISE: &str = "otherwise";
const NO_RULE_MATCHES: &str = "no rule matches";

/// A rule that the hook was not tested on, or the guard's `otherwise`.
#[derive(Debug, Clone)]
pub(crate) struct Unexercised {
    pub name: String,
    /// Its condition, as the guard file has it.
    pub when: String,
    pub reads_answers: bool,
    /// A call that would test it, as a line for a dataset, if one could be made up.
    pub call_to_add: Option<serde_json::Value>,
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
    is_exercised: Vec<bool>,
    /// Whether `otherwise` stops calls, and no call has been left to it yet.
    lacks_otherwise: bool,
    /// The facts that have been noted with every sample.
    noted: HashSet<Vec<bool>>,
}

impl<'a> Exercise<'a> {
    pub(crate) fn new(rules: &'a RuleOutcomes) -> Self {
        let guard = rules.guard();
        let compiled = rules.compiled();
        let samples = samples(rules);
        let decisions = MadeUp::new(&vec![false; guard.facts.len()], &samples).decide(&compiled);
        let laxest = (0..samples.len()).min_by_key(|&sample| decisions[sample]);
        Self {
            rules,
            compiled,
            without: guard.rules.iter().map(|_| OnceLock::new()).collect(),
            samples,
            laxest: laxest.unwrap_or(0),
            is_exercised: idle_rules(guard),
            lacks_otherwise: guard.otherwise != Decision::Allow,
            noted: HashSet::new(),
        }
    }

    /// Answers that suit a harmless call.
    pub(crate) fn laxest(&self) -> &[f64] {
        &self.samples[self.laxest]
    }

    /// Notes that the hook decided a call with these facts, given these answers.
    pub(crate) fn note(&mut self, facts: &[bool], answers: &[f64]) {
        let judge =
            |compiled: &CompiledRules<'_>| compiled.work_out(facts, answers, |run| run.judgement());
        let judgement = judge(&self.compiled);
        if judgement.cause == Cause::Otherwise {
            self.lacks_otherwise = false;
        }
        if let Cause::Rule(rule) = judgement.cause
            && !self.is_exercised[rule as usize]
        {
            let rule = rule as usize;
            self.is_exercised[rule] = judge(self.without(rule)).decision != judgement.decision;
        }
    }

    /// Notes that the hook decided a call without asking, so its decision stands for any answers.
    pub(crate) fn note_any_answers(&mut self, facts: Vec<bool>) {
        if self.noted.insert(facts.clone()) {
            for answers in self.samples.clone() {
                self.note(&facts, &answers);
            }
        }
    }

    /// Answers under which a call with these facts is decided otherwise without `rule`.
    pub(crate) fn telling_answers(&self, rule: usize, facts: &[bool]) -> Option<&[f64]> {
        let made_up = MadeUp::new(facts, &self.samples);
        let with = made_up.decide(&self.compiled);
        let without = made_up.decide(self.without(rule));
        let sample = (0..self.samples.len()).find(|&sample| with[sample] != without[sample])?;
        Some(&self.samples[sample])
    }

    /// A probe for each rule that is not yet exercised and can be, on a call with one of these sets of facts.
    pub(crate) fn probe_the_rest(&mut self, sets_of_facts: &[Vec<bool>]) -> Vec<Probe> {
        let mut probes = Vec::new();
        for rule in self.rules_left() {
            for (set, facts) in sets_of_facts.iter().enumerate() {
                let Some(answers) = self.telling_answers(rule, facts) else {
                    continue;
                };
                let Rule {
                    name, when_text, ..
                } = &self.rules.guard().rules[rule];
                probes.push(Probe {
                    rule: name.clone(),
                    comparison: when_text.clone(),
                    column: 0,
                    answers: answers.to_vec(),
                    facts: set,
                    expected: self.decide(facts, answers),
                });
                self.is_exercised[rule] = true;
                break;
            }
        }
        for (set, facts) in sets_of_facts.iter().enumerate() {
            if self.lacks_otherwise
                && let Some(answers) = self.answers_past_all_rules(facts)
            {
                probes.push(Probe {
                    rule: OTHERWISE.into(),
                    comparison: NO_RULE_MATCHES.into(),
                    column: 0,
                    answers: answers.to_vec(),
                    facts: set,
                    expected: self.rules.guard().otherwise,
                });
                self.lacks_otherwise = false;
            }
        }
        probes
    }

    pub(crate) fn unexercised(&self) -> Vec<Unexercised> {
        let guard = self.rules.guard();
        let facts_of = |call: &Call<'_>| -> Vec<bool> { guard.facts.of_call(call) };
        let mut unexercised = Vec::new();
        for place in self.rules_left() {
            let rule = &guard.rules[place];
            let is_telling = |call: &Call<'_>| {
                guard.judges(&call.tool) && self.telling_answers(place, &facts_of(call)).is_some()
            };
            unexercised.push(Unexercised {
                name: rule.name.clone(),
                when: rule.when_text.clone(),
                reads_answers: rule.when.columns().next().is_some(),
                call_to_add: example::call_for(guard, rule, is_telling),
            });
        }
        if self.lacks_otherwise && self.can_reach_otherwise() {
            let is_telling = |call: &Call<'_>| {
                guard.judges(&call.tool) && self.answers_past_all_rules(&facts_of(call)).is_some()
            };
            unexercised.push(Unexercised {
                name: OTHERWISE.into(),
                when: NO_RULE_MATCHES.into(),
                reads_answers: false,
                call_to_add: example::plain_call(guard.otherwise, is_telling),
            });
        }
        unexercised
    }

    /// Answers under which no rule matches a call with these facts.
    fn answers_past_all_rules(&self, facts: &[bool]) -> Option<&[f64]> {
        let is_past = |answers: &&Vec<f64>| {
            self.compiled.work_out(facts, answers, |run| run.cause()) == Cause::Otherwise
        };
        self.samples.iter().find(is_past).map(Vec::as_slice)
    }

    /// Whether the rules leave any call to `otherwise`. It tries no facts, all of them, and each alone.
    fn can_reach_otherwise(&self) -> bool {
        let count = self.rules.guard().facts.len();
        let alone = (0..count).map(|fact| (0..count).map(|other| other == fact).collect());
        let mut sets = [vec![false; count], vec![true; count]]
            .into_iter()
            .chain(alone);
        sets.any(|facts| self.answers_past_all_rules(&facts).is_some())
    }

    fn rules_left(&self) -> Vec<usize> {
        let rules = 0..self.is_exercised.len();
        rules.filter(|&rule| !self.is_exercised[rule]).collect()
    }

    fn decide(&self, facts: &[bool], answers: &[f64]) -> Decision {
        self.compiled
            .work_out(facts, answers, |run| run.judgement().decision)
    }

    fn without(&self, rule: usize) -> &CompiledRules<'a> {
        let guard = self.rules.guard();
        let never = Mutation::Force(guard.rules[rule].when.id, false);
        self.without[rule]
            .get_or_init(|| CompiledRules::mutant(guard, self.rules.settings(), never))
    }
}

/// For each rule, whether all that follows it decides as it does, so that no hook could be wrong to lack it.
fn idle_rules(guard: &Guard) -> Vec<bool> {
    let mut is_idle = vec![false; guard.rules.len()];
    for (place, rule) in guard.rules.iter().enumerate().rev() {
        if rule.then != guard.otherwise {
            break;
        }
        is_idle[place] = true;
    }
    is_idle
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
