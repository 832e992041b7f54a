//! Made-up answers at and beside each comparison's threshold, where that comparison decides the verdict.

use std::cmp::Ordering;

use fastrand::Rng;
use indexmap::IndexSet;

use super::made_up;
use crate::domain::{Column, Decision, Field};
use crate::guard::eval::{CompiledRules, MadeUp, Mutation, from_ordinal, ordinal};
use crate::guard::expr::{Expr, Kind};
use crate::guard::{Guard, Rule, Settings};

/// How many batches of random answers are tried for each comparison and question.
const BATCHES: usize = 256;
const BATCH_SIZE: usize = MadeUp::SIZE;
/// Where probes stand, in steps from the threshold.
const OFFSETS: [i64; 3] = [-1, 0, 1];

#[derive(Debug, Clone)]
pub(crate) struct Probe {
    pub rule: String,
    pub comparison: String,
    /// The answer that stands at or beside the threshold.
    pub column: usize,
    pub answers: Vec<f64>,
    /// Which of the sets of facts it goes with.
    pub facts: usize,
    pub expected: Decision,
}

#[derive(Debug, Default)]
pub(crate) struct Probes {
    pub list: Vec<Probe>,
    /// Comparisons for which no answers were found that let them decide.
    pub undecisive: Vec<String>,
}

/// `facts` holds each combination of the guard's facts that a real call has. `real` holds real calls' answers.
/// Neither is empty.
pub(crate) fn probes(
    guard: &Guard,
    settings: &Settings,
    facts: &[Vec<bool>],
    real: &[Vec<f64>],
) -> Probes {
    let compiled = CompiledRules::new(guard, settings);
    let thresholds = compiled.thresholds();
    let mut rng = Rng::with_seed(0);
    let mut probes = Probes::default();
    for rule in &guard.rules {
        for comparison in rule.when.walk() {
            let columns: IndexSet<usize> = comparison.columns().collect();
            if !matches!(comparison.kind, Kind::Compare(_)) || columns.is_empty() {
                continue;
            }
            let search = Search {
                compiled: &compiled,
                if_false: CompiledRules::mutant(
                    guard,
                    settings,
                    Mutation::Force(comparison.id, false),
                ),
                if_true: CompiledRules::mutant(
                    guard,
                    settings,
                    Mutation::Force(comparison.id, true),
                ),
                rule,
                rule_columns: rule.when.columns().collect(),
                comparison,
                facts,
                real,
                thresholds: &thresholds,
            };
            let found_before = probes.list.len();
            for column in columns {
                probes.list.extend(search.best(column, &mut rng));
            }
            if probes.list.len() == found_before {
                let name = format!("{}: {}", rule.name, comparison.label);
                probes.undecisive.push(name);
            }
        }
    }
    probes
}

/// Looks for answers under which one comparison decides.
struct Search<'a> {
    compiled: &'a CompiledRules<'a>,
    /// The rules with the comparison always false.
    if_false: CompiledRules<'a>,
    if_true: CompiledRules<'a>,
    rule: &'a Rule,
    rule_columns: Vec<usize>,
    comparison: &'a Expr,
    facts: &'a [Vec<bool>],
    real: &'a [Vec<f64>],
    thresholds: &'a [Vec<f64>],
}

impl Search<'_> {
    /// The probes around `column`'s threshold, with the other answers at which the comparison decides most of them.
    fn best(&self, column: usize, rng: &mut Rng) -> Vec<Probe> {
        let mut best = Vec::new();
        let mut best_score = 0;
        for _ in 0..BATCHES {
            let (score, probes) = self.best_of_batch(column, rng);
            if score > best_score {
                best_score = score;
                best = probes;
            }
            if best_score == OFFSETS.len() {
                break;
            }
        }
        // At an end of the answer's range, two offsets give one value.
        best.dedup_by(|a, b| a.answers == b.answers);
        best
    }

    /// A batch's best probes, and at how many of them the comparison decides.
    fn best_of_batch(&self, column: usize, rng: &mut Rng) -> (usize, Vec<Probe>) {
        let rows = std::array::from_fn(|_| self.draw(rng));
        let facts = rng.usize(..self.facts.len());
        let mut batch = MadeUp::new(&self.facts[facts], &rows);
        let scale = Scale(&self.compiled.guard.questions.columns[column]);
        let meetings = self.meetings(&mut batch, column);

        let mut scores = [0; BATCH_SIZE];
        let mut tried = Vec::new();
        for offset in OFFSETS {
            let values = meetings.map(|meeting| scale.value(meeting.unwrap_or(0) + offset));
            batch.set_column(column, values);
            let if_false = batch.decide(&self.if_false);
            let if_true = batch.decide(&self.if_true);
            for row in 0..BATCH_SIZE {
                if meetings[row].is_some() && if_false[row] != if_true[row] {
                    scores[row] += 1;
                }
            }
            tried.push((values, batch.decide(self.compiled)));
        }

        let row = (0..BATCH_SIZE).max_by_key(|&row| scores[row]).unwrap_or(0);
        let mut probes = Vec::new();
        for (values, decisions) in tried {
            let mut answers = rows[row].clone();
            answers[column] = values[row];
            probes.push(Probe {
                rule: self.rule.name.clone(),
                comparison: self.comparison.label.to_string(),
                column,
                answers,
                facts,
                expected: decisions[row],
            });
        }
        (scores[row], probes)
    }

    /// A real call's answers with some made up. Real ones get past earlier rules more often.
    fn draw(&self, rng: &mut Rng) -> Vec<f64> {
        let mut row = self.real[rng.usize(..self.real.len())].clone();
        let chance_elsewhere = rng.f64().powi(2);
        for (column, number) in row.iter_mut().enumerate() {
            let is_read = self.rule_columns.contains(&column);
            let chance = if is_read { 0.8 } else { chance_elsewhere };
            if number.is_nan() || rng.f64() < chance {
                *number = self.make_up(column, rng);
            }
        }
        row
    }

    /// A rule's other clauses hold more often on or between their thresholds.
    fn make_up(&self, at: usize, rng: &mut Rng) -> f64 {
        let column = &self.compiled.guard.questions.columns[at];
        let one = rng.choice(&self.thresholds[at]);
        let other = rng.choice(&self.thresholds[at]);
        if let (Some(one), Some(&other)) = (one, other)
            && column.admits(one.midpoint(other))
            && rng.u8(..3) == 0
        {
            return one.midpoint(other);
        }
        made_up::answer(column, rng)
    }

    /// For each row, the step of `column` at which the comparison's sides meet, if they do. It bisects.
    fn meetings(&self, batch: &mut MadeUp, column: usize) -> [Option<i64>; BATCH_SIZE] {
        let scale = Scale(&self.compiled.guard.questions.columns[column]);
        let mut order_at = |steps: &[i64; BATCH_SIZE]| {
            batch.set_column(column, steps.map(|step| scale.value(step)));
            batch.order_sides(self.compiled, self.comparison)
        };
        let mut low = [0; BATCH_SIZE];
        let mut high = [scale.last_step(); BATCH_SIZE];
        let at_start = order_at(&low);
        let at_end = order_at(&high);
        for _ in 0..i64::BITS {
            let middle: [i64; BATCH_SIZE] = std::array::from_fn(|row| low[row].midpoint(high[row]));
            for (row, order) in order_at(&middle).into_iter().enumerate() {
                if order == at_start[row] {
                    low[row] = middle[row];
                } else {
                    high[row] = middle[row];
                }
            }
        }
        let meeting = |row: usize| match at_start[row] {
            start if start == at_end[row] => None,
            Some(Ordering::Equal) => Some(low[row]),
            _ => Some(high[row]),
        };
        std::array::from_fn(meeting)
    }
}

/// Numbers a column's values from 0: the options of a choice, or else every f64.
#[derive(Clone, Copy)]
struct Scale<'a>(&'a Column);

impl Scale<'_> {
    fn last_step(self) -> i64 {
        match self.0.field {
            Field::Choice => self.0.max as i64,
            _ => ordinal(self.0.max),
        }
    }

    fn value(self, step: i64) -> f64 {
        let step = step.clamp(0, self.last_step());
        match self.0.field {
            Field::Choice => step as f64,
            _ => from_ordinal(step),
        }
    }
}
