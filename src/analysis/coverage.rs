//! Mutation testing for rules: change one part, and count the decisions that notice.

use serde::Serialize;

use crate::guard::eval::{Cases, Mutation};
use crate::guard::expr::{Arith, Expr, Kind};
use crate::guard::{Guard, Settings};

const DROP_RULE: &str = "drop rule";

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Mutant {
    pub rule: String,
    pub change: String,
    pub calls_changed: u64,
    /// Calls that their text settles now, and that would then need an answer which isn't recorded.
    pub calls_unanswered: u64,
    /// It goes unnoticed, and so does dropping a larger part around it.
    #[serde(skip)]
    pub implied: bool,
}

impl Mutant {
    pub(crate) fn drops_rule(&self) -> bool {
        self.change == DROP_RULE
    }

    pub(crate) fn is_noticed(&self) -> bool {
        self.calls_changed > 0
    }

    /// Whether it takes more answers to tell if it would be noticed.
    pub(crate) fn is_unknown(&self) -> bool {
        self.calls_changed == 0 && self.calls_unanswered > 0
    }

    /// Whether every call is known to keep its decision.
    pub(crate) fn is_unnoticed(&self) -> bool {
        self.calls_changed == 0 && self.calls_unanswered == 0
    }
}

/// Every mutant of the guard's rules, rule by rule. Each rule's first mutant drops it.
pub(crate) fn mutants(cases: &Cases, guard: &Guard, settings: &Settings) -> Vec<Mutant> {
    let mut plan = Plan::default();
    for (position, rule) in guard.rules.iter().enumerate() {
        plan.add_rule(position, &rule.when);
    }
    let mutations: Vec<(usize, Mutation)> = plan
        .list
        .iter()
        .map(|planned| (planned.rule, planned.mutation))
        .collect();
    let effects = cases.try_mutants(guard, settings, &mutations);
    let mut mutants: Vec<Mutant> = Vec::new();
    for (planned, effect) in plan.list.into_iter().zip(effects) {
        let mut mutant = Mutant {
            rule: guard.rules[planned.rule].name.clone(),
            change: planned.change,
            calls_changed: effect.calls_changed,
            calls_unanswered: effect.calls_unanswered,
            implied: false,
        };
        if let Some(enclosing) = planned.enclosing {
            mutant.implied = mutant.is_unnoticed() && mutants[enclosing].is_unnoticed();
        }
        mutants.push(mutant);
    }
    mutants
}

struct Planned {
    rule: usize,
    change: String,
    mutation: Mutation,
    /// The earlier mutant that drops the nearest part around this one.
    enclosing: Option<usize>,
}

#[derive(Default)]
struct Plan {
    list: Vec<Planned>,
    /// The rule whose mutants are being added.
    rule: usize,
}

impl Plan {
    fn add_rule(&mut self, rule: usize, when: &Expr) {
        self.rule = rule;
        let dropped = self.add(DROP_RULE.into(), Mutation::Force(when.id, false), None);
        let forced = Mutation::Force(when.id, true);
        self.add("force rule true".into(), forced, Some(dropped));
        self.add_parts_of(when, dropped);
    }

    fn add_parts_of(&mut self, whole: &Expr, enclosing: usize) {
        for part in &whole.parts {
            let dropped = self.add_part(whole, part, enclosing);
            self.add_parts_of(part, dropped.unwrap_or(enclosing));
        }
    }

    /// Returns the mutant that drops `part`, if it can be dropped.
    fn add_part(&mut self, whole: &Expr, part: &Expr, enclosing: usize) -> Option<usize> {
        let label = &part.label;
        // A part without a label is one that the checker made, not the user.
        if label.is_empty() || whole.parts.len() < 2 {
            return None;
        }
        match whole.kind {
            Kind::All | Kind::Chain | Kind::Any => {
                // A part of `and` is as good as dropped when true, and one of `or` when false.
                let neutral = whole.kind != Kind::Any;
                let drop = Mutation::Force(part.id, neutral);
                let dropped = self.add(format!("drop {label}"), drop, Some(enclosing));
                let force = Mutation::Force(part.id, !neutral);
                self.add(
                    format!("force {label} {}", !neutral),
                    force,
                    Some(enclosing),
                );
                Some(dropped)
            }
            Kind::Fold(Arith::Max | Arith::Min | Arith::Add) => {
                let change = format!("drop {label} from {}", whole.label);
                Some(self.add(change, Mutation::Omit(part.id), Some(enclosing)))
            }
            _ => None,
        }
    }

    fn add(&mut self, change: String, mutation: Mutation, enclosing: Option<usize>) -> usize {
        self.list.push(Planned {
            rule: self.rule,
            change,
            mutation,
            enclosing,
        });
        self.list.len() - 1
    }
}
