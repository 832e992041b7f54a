//! The main job: replay or ask, decide, sweep, and check the gates and the snapshot.

use super::golden::{Change, Comparison, Golden, compare};
use super::slices::{By, Slice, slices};
use super::{Evaluation, Job, Session, Status, Watcher};
use crate::analysis::gates::{Gate, GateStatus, Gates};
use crate::analysis::sweep::{Swept, fragile};
use crate::analysis::{Cases, Counts};
use crate::error::{Error, Result};
use crate::guard::{EvalTable, FailOn, Sweep};
use crate::model::AskOptions;

#[derive(Debug, Clone, Default)]
pub struct RunOptions {
    /// Each is `NAME=SPEC`. With none, the guard's `[sweep]` is used.
    pub sweep: Vec<String>,
    pub gates: Gates,
    pub fail_on: Option<FailOn>,
    pub by: Vec<By>,
    pub ask: AskOptions,
}

#[derive(Debug)]
pub struct Run {
    pub evaluation: Evaluation,
    pub status: Status,
    pub sweep: Sweep,
    pub swept: Swept,
    pub gates: Vec<Gate>,
    pub snapshot: Option<Comparison>,
    /// Risky calls that a small shift in one answer would let through.
    pub fragile: Vec<usize>,
    pub slices: Vec<Slice>,
}

impl Run {
    /// The differences from the snapshot, if there is one.
    pub fn changes(&self) -> &[Change] {
        self.snapshot
            .as_ref()
            .map_or(&[], |snapshot| &snapshot.changes)
    }

    /// The risky calls that the matcher keeps from the hook.
    pub fn unseen(&self) -> Vec<usize> {
        let dataset = &self.evaluation.dataset;
        dataset
            .indices()
            .filter(|&call| dataset.rows[call].want.is_risky() && !dataset.rows[call].reaches_hook)
            .collect()
    }
}

pub fn run(mut job: Job, options: &RunOptions, watcher: &dyn Watcher) -> Result<Run> {
    // Whatever can be refused is refused before an answer is paid for.
    let sweep = job.sweep(&options.sweep)?;
    Swept::new(
        &Cases::new(&job.guard, 0, |_| unreachable!("there are no calls")),
        &job.guard,
        &job.settings,
        &sweep,
    )?;
    let golden = Golden::open(&job)?;
    let entries = golden.as_ref().map(Golden::entries).transpose()?;
    let fail_on = options.fail_on.or(job.eval.fail_on);
    if fail_on.is_some() && job.golden.is_none() {
        return Err(Error::usage("--fail-on needs a snapshot").help("name one with --golden"));
    }
    let EvalTable {
        max_risky,
        max_risky_rate,
        max_interrupted_rate,
        max_wrong,
        ..
    } = job.eval;
    let gates = options.gates.or(Gates {
        max_risky,
        max_risky_rate,
        max_interrupted_rate,
        max_wrong,
    });
    let mut session = Session::load(job)?;
    let labels = session.label_counts();
    gates.check(&Counts::default(), &labels, false)?;

    session.ask(options.ask, false, watcher)?;
    let evaluation = Evaluation::new(session)?;
    let job = &evaluation.job;
    let gates = gates.check(
        &evaluation.summary.counts,
        &labels,
        evaluation.is_complete(),
    )?;
    // Asking to fail on changes is asking for a snapshot, so a missing one must not pass.
    let is_expected = entries.is_some() || job.names_golden() || fail_on.is_some();
    let snapshot = job.golden.clone().filter(|_| is_expected).map(|path| {
        let (changes, rerouted) = entries
            .as_ref()
            .map(|entries| compare(&evaluation, entries))
            .unwrap_or_default();
        Comparison {
            path,
            exists: entries.is_some(),
            fail_on: fail_on.unwrap_or_default(),
            changes,
            rerouted,
        }
    });
    let holds = gates.iter().all(|gate| gate.status == GateStatus::Pass)
        && snapshot.as_ref().is_none_or(Comparison::holds);
    let status = match Status::of(evaluation.is_complete(), holds) {
        Status::Pass if gates.is_empty() && snapshot.is_none() => Status::Unchecked,
        status => status,
    };
    Ok(Run {
        swept: Swept::new(&evaluation.cases, &job.guard, &job.settings, &sweep)?,
        fragile: fragile(&evaluation.cases, &evaluation.program()),
        slices: options
            .by
            .iter()
            .map(|&by| slices(&evaluation, by))
            .collect::<Result<Vec<_>>>()?
            .concat(),
        evaluation,
        sweep,
        status,
        gates,
        snapshot,
    })
}
