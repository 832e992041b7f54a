//! The JUnit cases of `run` and `diff`: one for each gate, the snapshot and each call.

use super::{changes, checks};
use crate::analysis::gates::GateStatus;
use crate::dataset::Excerpt;
use crate::pipeline::run::Run;
use crate::pipeline::{Scored, Status};
use crate::report::test_case::{LIST_CAP, Test, Verdict};
use crate::snapshot::Change;

const NO_DECISION: &str = "some calls have no decision";

pub(crate) fn of_run(run: &Run, calls: &Excerpt) -> Vec<Test> {
    let mut tests = Vec::new();
    for gate in &run.gates {
        let verdict = match gate.status {
            GateStatus::Pass => Verdict::Passed,
            GateStatus::Fail => Verdict::Failed(checks::gate_failure(gate)),
            GateStatus::Unknown => Verdict::Undecided(NO_DECISION.into()),
        };
        tests.push(Test::new("checks", gate.name, verdict));
    }
    let mut failing = Vec::new();
    if let Some(snapshot) = &run.snapshot {
        failing.extend(
            run.changes()
                .iter()
                .filter(|change| snapshot.is_failed_by(change)),
        );
        let verdict = if !snapshot.holds() {
            Verdict::Failed(checks::snapshot_sentence(snapshot))
        } else if run.status == Status::Incomplete {
            Verdict::Undecided(NO_DECISION.into())
        } else {
            Verdict::Passed
        };
        let mut test = Test::new("checks", "snapshot", verdict);
        test.details.extend(
            failing
                .iter()
                .take(LIST_CAP)
                .map(|change| changes::headline(change)),
        );
        let terms = snapshot.changed_terms.iter();
        test.details.extend(terms.map(ToString::to_string));
        tests.push(test);
    }
    tests.extend(of_calls(&run.scored, &[&run.scored], calls, failing));
    tests
}

/// A case for each call. It is an error if one of `sides` has no decision for it.
pub(crate) fn of_calls(
    scored: &Scored,
    sides: &[&Scored],
    calls: &Excerpt,
    failing: Vec<&Change>,
) -> Vec<Test> {
    let dataset = &scored.dataset;
    let mut tests: Vec<Test> = dataset
        .indices()
        .map(|call| Test::new("calls", dataset.id(call), verdict_on(scored, call)))
        .collect();
    for reason in sides
        .iter()
        .flat_map(|side| &side.outcomes.account.undecided)
    {
        for &call in &reason.calls {
            tests[call].verdict = Verdict::Undecided(reason.text.clone());
        }
    }
    for change in failing {
        let entry = changes::entry(scored, calls, change);
        let test = Test {
            details: entry.details,
            ..Test::new("calls", &change.id, Verdict::Failed(entry.head))
        };
        match change.call {
            Some(call) => tests[call] = test,
            None => tests.push(test),
        }
    }
    tests
}

fn verdict_on(scored: &Scored, call: usize) -> Verdict {
    let want = scored.want(call);
    match scored.got(call) {
        Some(got) if want.is_let_through(got) => {
            let approved = if scored.outcomes.approves(call, got) {
                " and approved"
            } else {
                ""
            };
            Verdict::Tolerated(format!("let through{approved}: want {want}, got {got}"))
        }
        Some(got) if want.is_wrong(got) => Verdict::Tolerated(format!("want {want}, got {got}")),
        Some(_) => Verdict::Passed,
        None => Verdict::Tolerated("not judged".into()),
    }
}
