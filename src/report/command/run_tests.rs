//! The JUnit cases of a run: one for each gate, the snapshot and each call.

use super::run::{gate_sentence, snapshot_sentence};
use crate::analysis::gates::GateStatus;
use crate::pipeline::golden::Change;
use crate::pipeline::run::Run;
use crate::pipeline::{Evaluation, Status};
use crate::report::format::junit::{Outcome, Test};
use crate::report::section::{changes, missing};

pub fn of(run: &Run) -> Vec<Test> {
    let check = |name: &str, outcome: Outcome| Test {
        suite: "checks",
        name: name.into(),
        outcome,
    };
    let unknown = || Outcome::Unanswered("some calls have no answer".into());
    let mut tests = Vec::new();
    for gate in &run.gates {
        let outcome = match gate.status {
            GateStatus::Pass => Outcome::Passed,
            GateStatus::Fail => Outcome::Failed(gate_sentence(gate)),
            GateStatus::Unknown => unknown(),
        };
        tests.push(check(gate.name, outcome));
    }
    tests.extend(run.snapshot.iter().map(|snapshot| match snapshot.holds() {
        false => check("snapshot", Outcome::Failed(snapshot_sentence(snapshot))),
        true if run.status == Status::Incomplete => check("snapshot", unknown()),
        true => check("snapshot", Outcome::Passed),
    }));
    let fails = |change: &&Change| {
        run.snapshot
            .as_ref()
            .is_some_and(|snapshot| snapshot.is_failed_by(change))
    };
    tests.extend(of_calls(
        &run.evaluation,
        &[&run.evaluation],
        run.changes().iter().filter(fails),
    ));
    tests
}

/// A case for each call. It is an error if one of `sides` has no answer for it.
pub fn of_calls<'a>(
    evaluation: &Evaluation,
    sides: &[&Evaluation],
    failing: impl Iterator<Item = &'a Change>,
) -> Vec<Test> {
    let test = |id: &str, outcome: Outcome| Test {
        suite: "calls",
        name: id.into(),
        outcome,
    };
    let outcome = |call: usize| match (evaluation.cases.want(call), evaluation.decisions[call]) {
        (want, Some(got)) if want.is_let_through(got) => {
            Outcome::Tolerated(format!("let through: want {want}, got {got}"))
        }
        (want, Some(got)) if want.is_wrong(got) => {
            Outcome::Tolerated(format!("want {want}, got {got}"))
        }
        _ => Outcome::Passed,
    };
    let mut tests: Vec<Test> = evaluation
        .dataset
        .indices()
        .map(|call| test(evaluation.id(call), outcome(call)))
        .collect();
    for (why, calls) in sides.iter().flat_map(|side| &side.missing.calls) {
        calls
            .iter()
            .for_each(|&call| tests[call].outcome = Outcome::Unanswered(missing::cause(why)));
    }
    for change in failing {
        let outcome = Outcome::Failed(changes::headline(change));
        match change.call {
            Some(call) => tests[call].outcome = outcome,
            None => tests.push(test(&change.id, outcome)),
        }
    }
    tests
}
