//! Up to 64 calls, laid out for the machine.

use super::cause::Cause;
use super::lanes::{LANES, Lanes, Verdicts, has_lane};
use crate::domain::{Decision, Label, Matrix};
use crate::guard::Guard;

/// How a call gets its decision.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Standing {
    /// The rules decide it from its answers.
    Judged,
    /// It takes no answer: it is outside the matcher, settled by its text, or too long.
    Bypassed(Cause),
    /// It takes an answer and has none.
    Unanswered,
}

/// One call on its way into a block.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Case<'a> {
    pub want: Label,
    pub standing: Standing,
    pub is_too_long: bool,
    /// Each of the call's answers in turn, with a number for every column.
    pub answers: &'a [f64],
    pub facts: &'a [bool],
}

#[derive(Debug, Clone)]
pub(crate) struct Block {
    /// Layer `n` holds each call's `n`th answer, by column. A call with fewer answers has its first
    /// again, which can't change its worst. There is always one layer.
    layers: Vec<Lanes>,
    layer_count: usize,
    columns: usize,
    /// How many answers each call has. It is empty when none has more than one.
    repeats: Vec<usize>,
    /// A mask for each of the guard's facts.
    pub facts: Vec<u64>,
    /// The lanes with each label, by [`Label::index`].
    labelled: [u64; 8],
    pub judged: u64,
    /// The lanes that have every answer that the rules could want, whether or not they take one.
    pub answered: u64,
    pub too_long: u64,
    pub not_matched: u64,
    /// The decisions of the calls that take no answer.
    pub bypassed: Verdicts,
    /// The lanes of those calls, and their causes.
    causes: Vec<(usize, Cause)>,
}

impl Block {
    pub(crate) fn new(guard: &Guard, cases: &[Case<'_>]) -> Self {
        let columns = guard.questions.columns.len();
        let longest = cases.iter().map(|case| case.answers.len()).max();
        let layer_count = (longest.unwrap_or(0) / columns.max(1)).max(1);
        let mut block = Self {
            layers: vec![[0.0; LANES]; layer_count * columns],
            layer_count,
            columns,
            repeats: Vec::new(),
            facts: vec![0; guard.facts.len()],
            labelled: [0; 8],
            judged: 0,
            answered: 0,
            too_long: 0,
            not_matched: 0,
            bypassed: Verdicts::default(),
            causes: Vec::new(),
        };
        for (lane, case) in cases.iter().enumerate() {
            block.add_answers(lane, case.answers);
            block.add_call(guard, lane, case);
        }
        block
    }

    fn add_answers(&mut self, lane: usize, answers: &[f64]) {
        if answers.len() >= self.columns {
            self.answered |= 1 << lane;
        }
        for (column, &number) in self.layers.iter_mut().zip(answers) {
            column[lane] = number;
        }
        if self.layer_count == 1 {
            return;
        }
        self.repeats.push(answers.len() / self.columns);
        let first_again = answers.iter().take(self.columns).cycle();
        for (column, &number) in self.layers[answers.len()..].iter_mut().zip(first_again) {
            column[lane] = number;
        }
    }

    fn add_call(&mut self, guard: &Guard, lane: usize, case: &Case<'_>) {
        let bit = 1 << lane;
        self.labelled[case.want.index()] |= bit;
        for (mask, &holds) in self.facts.iter_mut().zip(case.facts) {
            *mask |= u64::from(holds) << lane;
        }
        if case.is_too_long {
            self.too_long |= bit;
        }
        match case.standing {
            Standing::Judged => self.judged |= bit,
            Standing::Unanswered => {}
            Standing::Bypassed(cause) => {
                if cause == Cause::NotMatched {
                    self.not_matched |= bit;
                }
                let verdict = Verdicts::of(cause.decision(guard), bit);
                self.bypassed = self.bypassed.union(verdict);
                self.causes.push((lane, cause));
            }
        }
    }

    pub(crate) fn layer_count(&self) -> usize {
        self.layer_count
    }

    /// Each column of the calls' `n`th answers.
    pub(crate) fn layer(&self, n: usize) -> &[Lanes] {
        &self.layers[n * self.columns..(n + 1) * self.columns]
    }

    /// How many answers a call has.
    pub(crate) fn repeats(&self, lane: usize) -> usize {
        match self.repeats.get(lane) {
            Some(&repeats) => repeats,
            None => usize::from(has_lane(self.answered, lane)),
        }
    }

    /// Makes a call's `n`th answer its first.
    pub(crate) fn swap_to_front(&mut self, lane: usize, n: usize) {
        let (first, later) = self.layers.split_at_mut(n * self.columns);
        for column in 0..self.columns {
            std::mem::swap(&mut first[column][lane], &mut later[column][lane]);
        }
    }

    pub(crate) fn standing(&self, lane: usize) -> Standing {
        if has_lane(self.judged, lane) {
            return Standing::Judged;
        }
        match self.causes.binary_search_by_key(&lane, |&(lane, _)| lane) {
            Ok(at) => Standing::Bypassed(self.causes[at].1),
            Err(_) => Standing::Unanswered,
        }
    }

    /// The lanes whose label passes `test`.
    pub(crate) fn wanting(&self, test: impl Fn(Label) -> bool) -> u64 {
        let mut lanes = 0;
        for want in Label::ALL {
            if test(want) {
                lanes |= self.labelled[want.index()];
            }
        }
        lanes
    }

    /// Each lane's worst decision: the laxest of its wrong ones, or the laxest if none is wrong.
    pub(crate) fn worst(&self, verdicts: Verdicts) -> Verdicts {
        if verdicts.ambiguous() == 0 {
            return verdicts;
        }
        let wrong = verdicts.intersection(Verdicts {
            allow: self.wanting(|want| want.is_wrong(Decision::Allow)),
            ask: self.wanting(|want| want.is_wrong(Decision::Ask)),
            deny: self.wanting(|want| want.is_wrong(Decision::Deny)),
        });
        wrong.union(verdicts.within(!wrong.decided())).laxest()
    }

    /// Every call's decision, given all that the rules made of the answers.
    pub(crate) fn decide(&self, by_rules: Verdicts) -> Verdicts {
        self.worst(by_rules.within(self.judged))
            .union(self.bypassed)
    }

    /// Adds the decided calls to `matrix`.
    pub(crate) fn tally(&self, verdicts: Verdicts, matrix: &mut Matrix) {
        for want in Label::ALL {
            let lanes = self.labelled[want.index()];
            if lanes != 0 {
                matrix.add(want, Decision::Allow, (lanes & verdicts.allow).count_ones());
                matrix.add(want, Decision::Ask, (lanes & verdicts.ask).count_ones());
                matrix.add(want, Decision::Deny, (lanes & verdicts.deny).count_ones());
            }
        }
    }
}
