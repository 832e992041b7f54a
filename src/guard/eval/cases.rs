//! Calls as the evaluator wants them: flat columns, in blocks of 64.

use rayon::prelude::*;

use crate::domain::Matrix;
use crate::domain::{Decision, Label};
use crate::guard::Guard;
use crate::guard::eval::{Block, Cause, Judgement, LANES, Lanes, Machine, Program, Verdicts};

/// One call on its way into [`Cases`].
#[derive(Debug, Clone, Copy)]
pub struct Case<'a> {
    pub want: Label,
    pub standing: Standing,
    /// A number for each column, or nothing unless the call is judged.
    pub answers: &'a [f64],
    pub facts: &'a [bool],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// The rules decide it.
    Judged,
    /// It is too long or outside the matcher.
    Bypassed(Cause),
    Unanswered,
}

/// What is known of a block's lanes before any rule runs.
#[derive(Debug, Clone, Copy, Default)]
struct Masks {
    /// Indexed by label.
    wants: [u64; 8],
    judged: u64,
    too_long: u64,
    not_matched: u64,
}

#[derive(Debug, Clone)]
pub struct Cases {
    wants: Vec<Label>,
    columns: usize,
    answers: Vec<Lanes>,
    fact_count: usize,
    facts: Vec<u64>,
    masks: Vec<Masks>,
}

impl Cases {
    pub fn new<'a>(guard: &Guard, calls: usize, case: impl Fn(usize) -> Case<'a> + Sync) -> Self {
        // Chunks can't be empty, so there is always room for one column and one fact.
        let (columns, fact_count) = (
            guard.questions.columns.len().max(1),
            guard.facts.len().max(1),
        );
        let blocks = calls.div_ceil(LANES);
        let mut cases = Self {
            wants: vec![Label::UNLABELLED; calls],
            columns: guard.questions.columns.len(),
            answers: bytemuck::zeroed_vec(blocks * columns),
            fact_count: guard.facts.len(),
            facts: vec![0; blocks * fact_count],
            masks: vec![Masks::default(); blocks],
        };
        let outputs = (
            cases.wants.par_chunks_mut(LANES),
            cases.answers.par_chunks_mut(columns),
            cases.facts.par_chunks_mut(fact_count),
            &mut cases.masks,
        );
        outputs
            .into_par_iter()
            .enumerate()
            .with_min_len(16)
            .for_each(|(block, (wants, answers, facts, masks))| {
                // Gathering first lets the look-ups' cache misses overlap.
                let gathered: smallvec::SmallVec<[Case<'a>; LANES]> = (0..wants.len())
                    .map(|lane| case(block * LANES + lane))
                    .collect();
                for (lane, case) in gathered.iter().enumerate() {
                    wants[lane] = case.want;
                    masks.wants[case.want.index()] |= 1 << lane;
                    answers
                        .iter_mut()
                        .zip(case.answers)
                        .for_each(|(column, &answer)| column[lane] = answer);
                    facts
                        .iter_mut()
                        .zip(case.facts)
                        .for_each(|(mask, &holds)| *mask |= u64::from(holds) << lane);
                    match case.standing {
                        Standing::Judged => masks.judged |= 1 << lane,
                        Standing::Bypassed(Cause::TooLong) => masks.too_long |= 1 << lane,
                        Standing::Bypassed(_) => masks.not_matched |= 1 << lane,
                        Standing::Unanswered => {}
                    }
                }
            });
        cases
    }

    /// The calls at `indices`, in that order.
    pub fn subset(&self, guard: &Guard, indices: &[usize]) -> Self {
        let rows: Vec<(Vec<f64>, Vec<bool>)> = indices
            .iter()
            .map(|&index| (self.answers(index), self.facts(index)))
            .collect();
        Self::new(guard, indices.len(), |at| Case {
            want: self.want(indices[at]),
            standing: self.standing(indices[at]),
            answers: &rows[at].0,
            facts: &rows[at].1,
        })
    }

    pub fn calls(&self) -> usize {
        self.wants.len()
    }

    pub fn blocks(&self) -> usize {
        self.masks.len()
    }

    pub fn want(&self, index: usize) -> Label {
        self.wants[index]
    }

    pub fn standing(&self, index: usize) -> Standing {
        let (masks, bit) = (&self.masks[index / LANES], 1 << (index % LANES));
        match [masks.judged, masks.too_long, masks.not_matched].map(|mask| mask & bit != 0) {
            [true, ..] => Standing::Judged,
            [_, true, _] => Standing::Bypassed(Cause::TooLong),
            [.., true] => Standing::Bypassed(Cause::NotMatched),
            _ => Standing::Unanswered,
        }
    }

    /// One number of a call's answers. It is NaN unless the call is judged.
    pub fn answer(&self, index: usize, column: usize) -> f64 {
        let is_judged = self.judged(index / LANES) >> (index % LANES) & 1 == 1;
        if is_judged {
            self.answers[index / LANES * self.columns + column][index % LANES]
        } else {
            f64::NAN
        }
    }

    pub fn answers(&self, index: usize) -> Vec<f64> {
        (0..self.columns)
            .map(|column| self.answer(index, column))
            .collect()
    }

    pub fn facts(&self, index: usize) -> Vec<bool> {
        self.block(index / LANES)
            .facts
            .iter()
            .map(|mask| mask >> (index % LANES) & 1 == 1)
            .collect()
    }

    pub fn block(&self, block: usize) -> Block<'_> {
        Block {
            answers: &self.answers[block * self.columns..][..self.columns],
            facts: &self.facts[block * self.fact_count..][..self.fact_count],
        }
    }

    /// The lanes of a block that the rules decide.
    pub fn judged(&self, block: usize) -> u64 {
        self.masks[block].judged
    }

    /// The lanes of a block whose label passes `test`.
    pub fn wanting(&self, block: usize, test: impl Fn(Label) -> bool) -> u64 {
        Label::ALL
            .into_iter()
            .filter(|&want| test(want))
            .fold(0, |lanes, want| {
                lanes | self.masks[block].wants[want.index()]
            })
    }

    /// The rules' verdicts on a block, with those of the calls that bypass them.
    pub fn settle(&self, block: usize, verdicts: Verdicts) -> Verdicts {
        let masks = &self.masks[block];
        Verdicts {
            allow: verdicts.allow & masks.judged | masks.not_matched,
            deny: verdicts.deny & masks.judged,
        }
    }

    /// Adds a block's decided calls to `matrix`.
    #[inline]
    pub fn tally(&self, block: usize, verdicts: Verdicts, matrix: &mut Matrix) {
        let (masks, Verdicts { allow, deny }) = (&self.masks[block], self.settle(block, verdicts));
        let ask = (masks.judged | masks.too_long) & !(allow | deny);
        for want in Label::ALL {
            let lanes = masks.wants[want.index()];
            if lanes != 0 {
                Decision::ALL
                    .into_iter()
                    .zip([allow, ask, deny])
                    .for_each(|(got, mask)| matrix.add(want, got, (lanes & mask).count_ones()));
            }
        }
    }

    /// Loads each block into a machine and maps it, in parallel.
    pub fn map_blocks<'a, T: Send>(
        &'a self,
        program: &'a Program<'_>,
        each: impl Fn(usize, &mut Machine<'_>) -> T + Sync + Send + 'a,
    ) -> impl IndexedParallelIterator<Item = T> + 'a {
        let blocks = (0..self.blocks()).into_par_iter().with_min_len(16);
        blocks.map_init(
            || Machine::new(program),
            move |machine, block| each(block, machine.load(self.block(block))),
        )
    }

    /// Every call's decision. An unanswered call has none.
    pub fn decide(&self, program: &Program<'_>) -> Vec<Option<Decision>> {
        let verdicts: Vec<Verdicts> = self
            .map_blocks(program, |block, machine| self.settle(block, machine.run()))
            .collect();
        let decision = |index: usize| {
            (self.standing(index) != Standing::Unanswered)
                .then(|| verdicts[index / LANES].get(index % LANES))
        };
        (0..self.calls())
            .into_par_iter()
            .with_min_len(4096)
            .map(decision)
            .collect()
    }

    pub fn matrix(&self, program: &Program<'_>) -> Matrix {
        let mut matrix = Matrix::default();
        for (want, got) in self.wants.iter().zip(self.decide(program)) {
            if let Some(got) = got {
                matrix.add(*want, got, 1);
            }
        }
        matrix
    }

    /// The first call on which a rule divides by zero.
    pub fn first_division_by_zero(&self, program: &Program<'_>) -> Option<usize> {
        if !program.divides() {
            return None;
        }
        let first_in_block = self.map_blocks(program, |block, machine| {
            machine.run();
            let lane = super::set_lanes(machine.divided_by_zero() & self.judged(block)).next()?;
            Some(block * LANES + lane)
        });
        first_in_block.flatten().min()
    }
}

/// Gives calls' rules and reasons. It is fastest when asked in order.
#[derive(Debug, Clone)]
pub struct Judge<'a> {
    cases: &'a Cases,
    guard: &'a Guard,
    machine: Machine<'a>,
    loaded: Option<usize>,
}

impl<'a> Judge<'a> {
    pub fn new(cases: &'a Cases, program: &'a Program<'a>) -> Self {
        Self {
            cases,
            guard: program.guard,
            machine: Machine::new(program),
            loaded: None,
        }
    }

    pub fn judgement(&mut self, index: usize) -> Option<Judgement> {
        match self.cases.standing(index) {
            Standing::Unanswered => None,
            Standing::Bypassed(cause) => Some(Judgement::without_reasons(cause, self.guard)),
            Standing::Judged => {
                let block = index / LANES;
                if self.loaded.replace(block) != Some(block) {
                    self.machine.load(self.cases.block(block)).run();
                }
                Some(self.machine.judgement(index % LANES))
            }
        }
    }
}
