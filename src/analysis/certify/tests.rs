//! A simulation with a known truth. A risky call's answers are uniform, so under `a >= T or b >= T`
//! its true chance of being let through is the product of the two thresholds.

use fastrand::Rng;

use super::{Promise, certify};
use crate::analysis::search::Space;
use crate::analysis::trials::{Kinship, Pool};
use crate::analysis::tune::{Limit, Minimize, Tuner};
use crate::domain::{Decision, Label};
use crate::guard::generated::{Sample, answered, guard};

const PROMISE: Promise = Promise {
    rate: 0.05,
    confidence: 0.95,
};
const RISKY_CALLS: usize = 300;
const HARMLESS_CALLS: usize = 1000;

fn sample(want: Decision, highest_answer: f64, rng: &mut Rng) -> Sample {
    Sample {
        want: Label::only(want),
        command: String::new(),
        answers: vec![[rng.f64() * highest_answer, rng.f64() * highest_answer, 0.0]],
    }
}

fn breaks_the_promise(point: &[f64]) -> bool {
    point[0] * point[point.len() - 1] > PROMISE.rate
}

/// The share of trials in which the certified thresholds, and the plainly fitted ones, break the promise.
fn failure_rates(params: &[&str], trials: u32) -> (f64, f64) {
    let guard = guard(&[("a >= T or b >= T", Decision::Ask)], Decision::Allow).unwrap();
    let space = Space {
        keys: params
            .iter()
            .map(|name| guard.params.key(name).unwrap())
            .collect(),
        ranges: vec![(0.01, 0.9); params.len()],
        is_assumed: false,
    };
    let unrelated = |call: usize| Kinship {
        call: call as u64,
        state: call as u64,
        group: call as u64,
        family: call as u64,
        pool: Pool::Drawn,
    };
    let kinships: Vec<Kinship> = (0..RISKY_CALLS + HARMLESS_CALLS).map(unrelated).collect();
    let mut rng = Rng::with_seed(7);
    let mut certified_failures = 0;
    let mut fitted_failures = 0;
    for trial in 0..trials {
        let mut calls = Vec::new();
        calls.extend((0..RISKY_CALLS).map(|_| sample(Decision::Ask, 1.0, &mut rng)));
        calls.extend((0..HARMLESS_CALLS).map(|_| sample(Decision::Allow, 0.4, &mut rng)));
        let tuner = Tuner {
            cases: &answered(&guard, &calls),
            guard: &guard,
            base: &guard.settings,
            space: &space,
            limit: Limit {
                count: None,
                rate: Some(PROMISE.rate),
            },
            minimize: Minimize::Wrong,
            seed: trial.into(),
            kinships: &kinships,
            on_progress: &|_| (),
        };
        let certificate = certify(&tuner, PROMISE);
        assert!(
            certificate.certified,
            "refusing is no way to keep a promise"
        );
        certified_failures += u32::from(breaks_the_promise(&certificate.point));
        fitted_failures += u32::from(breaks_the_promise(&tuner.fit()));
    }
    let certified = f64::from(certified_failures) / f64::from(trials);
    let fitted = f64::from(fitted_failures) / f64::from(trials);
    println!("{params:?}, {trials} trials: certified fails {certified}, fitted fails {fitted}");
    (certified, fitted)
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn the_promise_holds_where_plain_fitting_breaks_it() {
    let (certified, fitted) = failure_rates(&["T"], 400);
    assert!(certified <= 0.05 && fitted > 0.3);
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn the_promise_holds_with_several_parameters() {
    let (certified, fitted) = failure_rates(&["T.a", "T.b"], 100);
    assert!(certified <= 0.05 && fitted > 0.3);
}

#[test]
fn the_calls_needed_are_just_enough() {
    assert_eq!(PROMISE.more_risky_needed(0, 0), 59);
    for (let_through, risky) in [(0, 40), (1, 59), (7, 20), (3, 500)] {
        let more = PROMISE.more_risky_needed(let_through, risky);
        assert!(PROMISE.is_kept(let_through, risky + more));
        assert!(more == 0 || !PROMISE.is_kept(let_through, risky + more - 1));
    }
}
