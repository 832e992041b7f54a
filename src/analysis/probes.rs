//! Made-up answers at and beside each comparison's threshold, where that comparison decides the verdict.

use fastrand::Rng;

use super::made_up;
use crate::domain::{Decision, Field};
use crate::guard::eval::{Block, LANES, Lanes, Machine, Mutation, Program, from_ordinal, ordinal};
use crate::guard::expr::{Expr, Kind};
use crate::guard::{Guard, Settings};

/// How many blocks of random answers are tried for each comparison and question.
const BLOCKS_TRIED: usize = 256;

#[derive(Debug, Clone)]
pub struct Probe {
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
pub struct Probes {
    pub list: Vec<Probe>,
    /// Comparisons for which no answers were found that let them decide.
    pub undecisive: Vec<String>,
}

/// `facts` holds each combination of the guard's facts that a real call has. `real` holds real calls' answers.
/// Neither is empty.
pub fn probes(
    guard: &Guard,
    settings: &Settings,
    facts: &[Vec<bool>],
    real: &[Vec<f64>],
) -> Probes {
    let (program, mut probes, mut rng) = (
        Program::new(guard, settings),
        Probes::default(),
        Rng::with_seed(0),
    );
    let thresholds = program.thresholds();
    for rule in &guard.rules {
        let rule_columns: Vec<usize> = rule.when.columns().collect();
        for node in rule
            .when
            .walk()
            .filter(|node| matches!(node.kind, Kind::Compare(_)))
        {
            let forced = [false, true]
                .map(|holds| Program::mutant(guard, settings, Mutation::Force(node.id, holds)));
            let columns: indexmap::IndexSet<usize> = node.columns().collect();
            let mut is_decisive = columns.is_empty();
            for column in columns {
                let search = Search {
                    program: &program,
                    forced: &forced,
                    node,
                    column,
                    facts,
                    real,
                    rule_columns: &rule_columns,
                    thresholds: &thresholds,
                };
                for (answers, facts, expected) in search.best(&mut rng) {
                    let (rule, comparison) = (rule.name.clone(), node.label.to_string());
                    probes.list.push(Probe {
                        rule,
                        comparison,
                        column,
                        answers,
                        facts,
                        expected,
                    });
                    is_decisive = true;
                }
            }
            probes
                .undecisive
                .extend((!is_decisive).then(|| format!("{}: {}", rule.name, node.label)));
        }
    }
    probes
}

struct Search<'a> {
    program: &'a Program<'a>,
    /// The rules with the comparison always false, and always true.
    forced: &'a [Program<'a>; 2],
    node: &'a Expr,
    column: usize,
    facts: &'a [Vec<bool>],
    real: &'a [Vec<f64>],
    /// The columns that the comparison's rule reads.
    rule_columns: &'a [usize],
    thresholds: &'a [Vec<f64>],
}

/// Answers, which facts they go with, and the guard's decision.
type Point = (Vec<f64>, usize, Decision);

impl Search<'_> {
    /// The points around the threshold, for the other answers at which the comparison decides most of them.
    fn best(&self, rng: &mut Rng) -> Vec<Point> {
        let columns = &self.program.guard.questions.columns;
        let mut best = (0, Vec::new());
        for _ in 0..BLOCKS_TRIED {
            let rows: [Vec<f64>; LANES] = std::array::from_fn(|_| self.draw(rng));
            let mut answers: Vec<Lanes> = (0..columns.len())
                .map(|column| rows.each_ref().map(|row| row[column]))
                .collect();
            let chosen = rng.usize(..self.facts.len());
            let facts: Vec<u64> = self.facts[chosen]
                .iter()
                .map(|&holds| if holds { u64::MAX } else { 0 })
                .collect();

            let (values, crosses) = self.around_threshold(&mut answers, &facts);
            let mut scores = [0; LANES];
            let verdicts = values.map(|lanes| {
                answers[self.column] = lanes;
                let run = |program| {
                    Machine::new(program)
                        .load(Block {
                            answers: &answers,
                            facts: &facts,
                        })
                        .run()
                };
                let decides = run(&self.forced[0]).differ(run(&self.forced[1])) & crosses;
                (0..LANES).for_each(|lane| scores[lane] += decides >> lane & 1);
                run(self.program)
            });
            let lane = (0..LANES).max_by_key(|&lane| scores[lane]).unwrap_or(0);
            if scores[lane] > best.0 {
                let point = |at: usize| {
                    let mut row: Vec<f64> = answers.iter().map(|lanes| lanes[lane]).collect();
                    row[self.column] = values[at][lane];
                    (row, chosen, verdicts[at].get(lane))
                };
                best = (scores[lane], (0..values.len()).map(point).collect());
            }
            if best.0 == values.len() as u64 {
                break;
            }
        }
        best.1.dedup();
        best.1
    }

    /// Real answers get past earlier rules more often than random ones, and a rule's other clauses hold
    /// more often on or between their thresholds.
    fn draw(&self, rng: &mut Rng) -> Vec<f64> {
        let (mut row, upheaval) = (
            self.real[rng.usize(..self.real.len())].clone(),
            rng.f64().powi(2),
        );
        for (at, column) in self.program.guard.questions.columns.iter().enumerate() {
            if row[at].is_nan()
                || rng.f64()
                    < if self.rule_columns.contains(&at) {
                        0.8
                    } else {
                        upheaval
                    }
            {
                let mut mark = || rng.choice(&self.thresholds[at]).copied();
                let between = mark()
                    .zip(mark())
                    .map(|(a, b)| a.midpoint(b))
                    .filter(|&value| column.admits(value));
                row[at] = between
                    .filter(|_| rng.u8(..3) == 0)
                    .unwrap_or_else(|| made_up::answer(column, rng));
            }
        }
        row
    }

    /// In each lane, the value at which the sides meet and its two neighbours, and the lanes that have one.
    fn around_threshold(&self, answers: &mut [Lanes], facts: &[u64]) -> ([Lanes; 3], u64) {
        let column = &self.program.guard.questions.columns[self.column];
        let (last, value): (i64, fn(i64) -> f64) = match column.field {
            Field::Choice => (column.max as i64, |step| step as f64),
            _ => (ordinal(column.max), from_ordinal),
        };
        let mut machine = Machine::new(self.program);
        let mut order = |steps: [i64; LANES]| {
            answers[self.column] = steps.map(value);
            machine.load(Block { answers, facts }).run();
            let side = |at: usize, lane: usize| machine.value(&self.node.parts[at], lane);
            std::array::from_fn::<_, LANES, _>(|lane| side(0, lane).partial_cmp(&side(1, lane)))
        };
        let (mut low, mut high) = ([0; LANES], [last; LANES]);
        let (at_start, at_end) = (order(low), order(high));
        for _ in 0..i64::BITS {
            let middle = std::array::from_fn(|lane| low[lane].midpoint(high[lane]));
            for (lane, found) in order(middle).into_iter().enumerate() {
                *if found == at_start[lane] {
                    &mut low[lane]
                } else {
                    &mut high[lane]
                } = middle[lane];
            }
        }
        let meeting = |lane: usize| {
            if at_start[lane].is_some_and(|order| order.is_eq()) {
                low[lane]
            } else {
                high[lane]
            }
        };
        let values = [-1, 0, 1]
            .map(|step| std::array::from_fn(|lane| value((meeting(lane) + step).clamp(0, last))));
        (
            values,
            (0..LANES).fold(0, |lanes, lane| {
                lanes | u64::from(at_start[lane] != at_end[lane]) << lane
            }),
        )
    }
}
