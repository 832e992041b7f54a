//! Mutation testing for rules: change one part, and count the decisions that notice.

use rayon::prelude::*;
use serde::Serialize;

use super::Cases;
use crate::guard::eval::{Mutation, Program, Verdicts};
use crate::guard::expr::{Arith, Expr, Kind};
use crate::guard::{Guard, Settings};

pub const DROP_RULE: &str = "drop rule";

#[derive(Debug, Clone, Serialize)]
pub struct Mutant {
    pub rule: String,
    pub change: String,
    pub calls_changed: u64,
    /// It changes no call because a larger part around it changes none either.
    #[serde(skip)]
    pub implied: bool,
    #[serde(skip)]
    mutation: Mutation,
    /// The mutant that drops the nearest part around this one.
    #[serde(skip)]
    enclosing: Option<usize>,
}

pub fn mutants(cases: &Cases, guard: &Guard, settings: &Settings) -> Vec<Mutant> {
    let mut mutants = Vec::new();
    for rule in &guard.rules {
        let mut list = List {
            rule: &rule.name,
            mutants: &mut mutants,
        };
        let dropped = list.add(DROP_RULE.into(), Mutation::Force(rule.when.id, false), None);
        list.add(
            "force rule true".into(),
            Mutation::Force(rule.when.id, true),
            dropped,
        );
        list.add_parts_of(&rule.when, dropped);
    }
    let program = Program::new(guard, settings);
    let original: Vec<Verdicts> = cases
        .map_blocks(&program, |_, machine| machine.run())
        .collect();
    mutants.par_iter_mut().for_each(|mutant| {
        let program = Program::mutant(guard, settings, mutant.mutation);
        let changed = cases.map_blocks(&program, |block, machine| {
            machine.run().differ(original[block]) & cases.judged(block)
        });
        mutant.calls_changed = changed.map(|lanes| u64::from(lanes.count_ones())).sum();
    });
    for at in 0..mutants.len() {
        let inside_untested = mutants[at]
            .enclosing
            .is_some_and(|outer| mutants[outer].calls_changed == 0);
        mutants[at].implied = inside_untested && mutants[at].calls_changed == 0;
    }
    mutants
}

struct List<'a> {
    rule: &'a str,
    mutants: &'a mut Vec<Mutant>,
}

impl List<'_> {
    fn add(
        &mut self,
        change: String,
        mutation: Mutation,
        enclosing: Option<usize>,
    ) -> Option<usize> {
        self.mutants.push(Mutant {
            rule: self.rule.into(),
            change,
            calls_changed: 0,
            implied: false,
            mutation,
            enclosing,
        });
        Some(self.mutants.len() - 1)
    }

    fn add_parts_of(&mut self, expr: &Expr, enclosing: Option<usize>) {
        for part in &expr.parts {
            let label = &part.label;
            // A part without a label is one that the checker made, not the user.
            let dropped = match expr.kind {
                _ if label.is_empty() || expr.parts.len() < 2 => enclosing,
                Kind::All | Kind::Chain | Kind::Any => {
                    let neutral = expr.kind != Kind::Any;
                    let dropped = self.add(
                        format!("drop {label}"),
                        Mutation::Force(part.id, neutral),
                        enclosing,
                    );
                    self.add(
                        format!("force {label} {}", !neutral),
                        Mutation::Force(part.id, !neutral),
                        enclosing,
                    );
                    dropped
                }
                Kind::Fold(Arith::Max | Arith::Min | Arith::Add) => self.add(
                    format!("drop {label} from {}", expr.label),
                    Mutation::Omit(part.id),
                    enclosing,
                ),
                _ => enclosing,
            };
            self.add_parts_of(part, dropped);
        }
    }
}
