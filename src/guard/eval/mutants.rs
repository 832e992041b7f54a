//! Counts the decisions that a change to one rule would change.
//!
//! What the rules before and after each rule do is worked out once. A mutant then costs only its own
//! rule, however many others there are.

use rayon::prelude::*;

use super::block::Block;
use super::cases::Cases;
use super::code::Code;
use super::compile::{Compiler, Mutation, Operand};
use super::effect::{Effect, Holding};
use super::lanes::Verdicts;
use super::machine::Machine;
use super::text_only::RuleBounds;
use crate::domain::Decision;
use crate::guard::{Guard, Rule, Settings};

/// How many blocks have their rules' effects in memory at once.
const BLOCKS_PER_PASS: usize = 256;

/// What one mutant does to the dataset.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct MutantEffect {
    pub calls_changed: u64,
    /// Calls that their text settles now, and that would then need an answer which they don't have.
    pub calls_unanswered: u64,
}

/// One rule, compiled on its own.
struct CompiledRule {
    code: Code,
    when: Operand,
    bounds: RuleBounds,
    then: Decision,
}

impl CompiledRule {
    fn new(rule: &Rule, settings: &Settings, mutation: Option<Mutation>) -> Self {
        let mut compiler = Compiler::new(settings, &[], mutation);
        Self {
            when: compiler.node(&rule.when),
            bounds: compiler.rule_bounds(&rule.when),
            code: compiler.code.finish(),
            then: rule.then,
        }
    }

    /// Replaces `effects` with the rule's on `block`: first from text alone, then on each layer.
    fn run(&self, machine: &mut Machine<'_>, block: &Block, effects: &mut Vec<Effect>) {
        effects.clear();
        for layer in 0..block.layer_count() {
            machine.load(block.layer(layer), &block.facts);
            if layer == 0 {
                effects.push(self.bounds.effect(machine, self.then));
            }
            let raises = Holding::exactly(machine.mask(self.when.raises));
            let holds = Holding::exactly(machine.mask(self.when.value));
            let may_hold = Holding::exactly(holds.surely | machine.mask(self.when.doubt));
            let rule = Effect::of_rule(self.then, holds, may_hold);
            effects.push(Effect::of_rule(Decision::Ask, raises, raises).then(rule));
        }
    }
}

/// The effect of the rules on either side of each rule.
struct Surroundings {
    /// `before[n]` is the effect of the rules before rule `n`.
    before: Vec<Effect>,
    /// `onward[n]` is the effect of rule `n`, the rules after it, and `otherwise`.
    onward: Vec<Effect>,
}

impl Surroundings {
    fn new(rules: &[Effect], otherwise: Decision) -> Self {
        let mut before = vec![Effect::nothing(); rules.len() + 1];
        for (n, &rule) in rules.iter().enumerate() {
            before[n + 1] = before[n].then(rule);
        }
        let mut onward = vec![Effect::always(otherwise); rules.len() + 1];
        for (n, &rule) in rules.iter().enumerate().rev() {
            onward[n] = rule.then(onward[n + 1]);
        }
        Self { before, onward }
    }

    /// The guard's decisions if rule `n` had this effect.
    fn decide_with(&self, n: usize, effect: Effect) -> Verdicts {
        self.before[n]
            .then(effect)
            .then(self.onward[n + 1])
            .decisions()
    }
}

/// A block under the unchanged rules.
struct Baseline<'a> {
    block: &'a Block,
    decided: Verdicts,
    /// In the order of [`CompiledRule::run`]: from text alone, then on each layer.
    surroundings: Vec<Surroundings>,
}

impl<'a> Baseline<'a> {
    fn new(block: &'a Block, rules: &[CompiledRule], otherwise: Decision) -> Self {
        let mut by_view = vec![Vec::new(); 1 + block.layer_count()];
        let mut effects = Vec::new();
        for rule in rules {
            rule.run(&mut Machine::new(&rule.code), block, &mut effects);
            for (view, &effect) in by_view.iter_mut().zip(&effects) {
                view.push(effect);
            }
        }
        let surroundings: Vec<Surroundings> = by_view
            .iter()
            .map(|effects| Surroundings::new(effects, otherwise))
            .collect();
        let mut by_rules = Verdicts::default();
        for layer in &surroundings[1..] {
            by_rules = by_rules.union(layer.onward[0].decisions());
        }
        Self {
            block,
            decided: block.decide(by_rules),
            surroundings,
        }
    }

    /// Adds to `total` what changes if rule `n` has `effects`. It follows the order of a triage.
    fn count(&self, n: usize, effects: &[Effect], total: &mut MutantEffect) {
        let block = self.block;
        let from_text = self.surroundings[0].decide_with(n, effects[0]);
        let mut from_answers = Verdicts::default();
        for (layer, &effect) in self.surroundings.iter().zip(effects).skip(1) {
            from_answers = from_answers.union(layer.decide_with(n, effect));
        }
        let open = from_text.ambiguous();
        let too_long = open & block.too_long;
        let judged = open & !too_long & block.answered;
        let possible = from_text
            .within(!too_long & !judged)
            .union(Verdicts::of(Decision::Ask, too_long))
            .union(block.worst(from_answers.within(judged)));

        let counted = self.decided.decided() & !block.not_matched;
        let may_stay = possible.intersection(self.decided).decided();
        let changed = counted & !may_stay;
        let unanswered = counted & may_stay & possible.ambiguous();
        total.calls_changed += u64::from(changed.count_ones());
        total.calls_unanswered += u64::from(unanswered.count_ones());
    }
}

impl Cases {
    /// The effect of each of `mutants`, which are a rule's position and a change to that rule.
    pub(crate) fn try_mutants(
        &self,
        guard: &Guard,
        settings: &Settings,
        mutants: &[(usize, Mutation)],
    ) -> Vec<MutantEffect> {
        let rules: Vec<CompiledRule> = guard
            .rules
            .iter()
            .map(|rule| CompiledRule::new(rule, settings, None))
            .collect();
        let mut totals = vec![MutantEffect::default(); mutants.len()];
        for blocks in self.blocks.chunks(BLOCKS_PER_PASS) {
            let baselines: Vec<Baseline<'_>> = blocks
                .par_iter()
                .map(|block| Baseline::new(block, &rules, guard.otherwise))
                .collect();
            let each_mutant = totals.par_iter_mut().zip(mutants);
            each_mutant.for_each(|(total, &(n, mutation))| {
                let mutant = CompiledRule::new(&guard.rules[n], settings, Some(mutation));
                let mut machine = Machine::new(&mutant.code);
                let mut effects = Vec::new();
                for baseline in &baselines {
                    mutant.run(&mut machine, baseline.block, &mut effects);
                    baseline.count(n, &effects, total);
                }
            });
        }
        totals
    }
}
