//! Every change of decision along one parameter.

use rayon::prelude::*;

pub(crate) use super::decimals::{shortest_decimal, spread};
use crate::domain::Matrix;
use crate::error::{Error, Result};
use crate::guard::eval::{Cases, CompiledRules, Flips, Stops, ordinal};
pub(crate) use crate::guard::eval::{Change, Line};
use crate::guard::expr::ParamKey;

/// How many steps stand in for an exact search where the rules don't allow one.
pub(crate) const SAMPLED_STEPS: u32 = 200;

/// The decisions at the start of a range, and their changes in order.
#[derive(Debug, Clone)]
pub(crate) struct Trace {
    pub from: f64,
    pub to: f64,
    pub start: Matrix,
    pub changes: Vec<Change>,
}

/// Values from `from` to `to`, both included, over which no decision changes.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Stretch<'a> {
    pub from: f64,
    pub to: f64,
    /// The changes at `from`.
    pub opened_by: &'a [Change],
}

/// The matrix that holds from `from` to `to`, both included.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Interval {
    pub from: f64,
    pub to: f64,
    pub matrix: Matrix,
}

impl<'a> Line<'a> {
    /// The exact line along the only axis of `compiled`, which is `key`.
    pub(crate) fn new(
        compiled: &'a CompiledRules<'a>,
        key: ParamKey,
        (from, to): (f64, f64),
    ) -> Result<Self> {
        let Err(inexact) = Flips::new(compiled, 0) else {
            return Ok(Self::exact_or_sampled(compiled, 0, (from, to)));
        };
        let name = compiled.guard.params.name(key);
        let rule = &compiled.guard.rules[inexact.rule].name;
        let step = shortest_decimal((to - from) / 200.0, (to - from) / 50.0);
        let error = Error::usage(format!(
            "no exact sweep: rule `{rule}` reads {name} twice in one comparison, or divides by it"
        ));
        Err(error.help(format!("sweep a grid: --sweep {name}={from}:{to}:{step}")))
    }

    /// The exact line if the rules allow it, and else a fine grid.
    pub(crate) fn exact_or_sampled(
        compiled: &'a CompiledRules<'a>,
        axis: usize,
        (from, to): (f64, f64),
    ) -> Self {
        let stops = match Flips::new(compiled, axis) {
            Ok(flips) => Stops::Exact(flips),
            Err(_) => Stops::Sampled(spread(from, to, SAMPLED_STEPS)),
        };
        Self {
            compiled,
            axis,
            from,
            to,
            stops,
        }
    }

    pub(crate) fn is_exact(&self) -> bool {
        matches!(self.stops, Stops::Exact(_))
    }

    /// The values that stand in for an exact search. An exact line has none.
    pub(crate) fn samples(&self) -> &[f64] {
        match &self.stops {
            Stops::Sampled(values) => values,
            Stops::Exact(_) => &[],
        }
    }

    /// Traces rules that have one axis.
    pub(crate) fn trace(&self, cases: &Cases) -> Trace {
        self.trace_through(cases, &[self.from])
    }

    /// Traces this axis with the others held at `point`.
    pub(crate) fn trace_through(&self, cases: &Cases, point: &[f64]) -> Trace {
        let (start, mut changes) = self.changes(cases, point);
        changes.par_sort_unstable_by_key(|change| ordinal(change.at));
        Trace {
            from: self.from,
            to: self.to,
            start,
            changes,
        }
    }
}

impl Trace {
    /// The stretches that tile the range, in order.
    pub(crate) fn stretches(&self) -> Vec<Stretch<'_>> {
        let mut stretches = Vec::with_capacity(self.changes.len() + 1);
        let mut current = Stretch {
            from: self.from,
            to: self.to,
            opened_by: &[],
        };
        for changes in self.changes.chunk_by(|a, b| a.at == b.at) {
            let at = changes[0].at;
            current.to = at.next_down();
            stretches.push(current);
            current = Stretch {
                from: at,
                to: self.to,
                opened_by: changes,
            };
        }
        stretches.push(current);
        stretches
    }

    /// Every distinct matrix. The intervals tile the range, and neighbours differ.
    pub(crate) fn intervals(&self, cases: &Cases) -> Vec<Interval> {
        let mut intervals: Vec<Interval> = Vec::with_capacity(self.changes.len() + 1);
        let mut matrix = self.start;
        for Stretch {
            from,
            to,
            opened_by,
        } in self.stretches()
        {
            for change in opened_by {
                let want = cases.want(change.call as usize);
                matrix.shift(want, change.before, change.after);
            }
            match intervals.last_mut() {
                Some(last) if last.matrix == matrix => last.to = to,
                _ => intervals.push(Interval { from, to, matrix }),
            }
        }
        intervals
    }
}
