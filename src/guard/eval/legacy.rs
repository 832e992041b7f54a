//! Entry points that their callers are leaving.

use rayon::prelude::*;

use super::block::{Entry, Standing};
use super::judge::Working;
use super::runner::Runner;
use super::{Cases, Cause, Judgement, Program};
use crate::domain::{Call, Label};
use crate::guard::Guard;
use crate::guard::expr::Expr;

#[derive(Debug, Clone, Copy)]
pub struct Case<'a> {
    pub want: Label,
    pub standing: Standing,
    pub answers: &'a [f64],
    pub facts: &'a [bool],
}

#[derive(Debug)]
pub struct Machine<'p>(Runner<'p>);

impl Machine<'_> {
    fn working(&self, lane: usize) -> Working<'_> {
        Working {
            program: self.0.program,
            machine: &self.0.machines()[0],
            lane,
        }
    }

    pub fn run(&mut self) {
        self.0.run();
    }

    pub fn holds(&self, condition: &Expr, lane: usize) -> bool {
        self.working(lane).holds(condition)
    }

    pub fn value(&self, number: &Expr, lane: usize) -> f64 {
        self.working(lane).value(number)
    }

    pub fn judgement(&self, lane: usize) -> Judgement {
        self.working(lane).judgement()
    }

    pub fn divided_by_zero(&self) -> u64 {
        self.0.machines()[0].mask(self.0.program.divides_by_zero)
    }
}

impl<'g> Program<'g> {
    pub fn run_one(&'g self, call: &Call<'_>, answers: &[f64]) -> Machine<'g> {
        let facts = self.guard.facts.iter().map(|fact| fact.holds(call));
        let calls = [(answers.to_vec(), facts.collect())];
        let mut runner = Runner::new(self);
        runner.load(&Cases::made_up(self.guard, call.want, &calls).blocks[0]);
        runner.run();
        Machine(runner)
    }
}

impl Cases {
    pub fn new<'a>(guard: &Guard, calls: usize, case: impl Fn(usize) -> Case<'a> + Sync) -> Self {
        Self::from_entries(guard, calls, |index| {
            let case = case(index);
            Entry {
                want: case.want,
                standing: case.standing,
                is_too_long: case.standing == Standing::Bypassed(Cause::TooLong),
                answers: case.answers,
                facts: case.facts,
            }
        })
    }

    pub fn judged(&self, block: usize) -> u64 {
        self.blocks[block].judged
    }

    pub fn map_blocks<'a, T: Send>(
        &'a self,
        program: &'a Program<'_>,
        each: impl Fn(usize, &mut Machine<'_>) -> T + Sync + Send + 'a,
    ) -> impl IndexedParallelIterator<Item = T> + 'a {
        self.blocks.par_iter().enumerate().map(move |(at, block)| {
            let mut runner = Runner::new(program);
            runner.load(block);
            each(at, &mut Machine(runner))
        })
    }
}
