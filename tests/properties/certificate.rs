//! A simulation with a known truth. A risky call's answers are uniform, so under `a >= T or b >= T`
//! its true chance of being let through is the product of the two thresholds.

use guard_eval::analysis::certify::{Promise, certify};
use guard_eval::analysis::search::Space;
use guard_eval::analysis::tune::{Limit, Tuner};
use guard_eval::domain::{Decision, Label};

use crate::generated::{cases, guard};

const RATE: f64 = 0.05;

/// The share of trials in which the certified thresholds, and the plainly fitted ones, break the promise.
fn failure_rates(names: &[&str], trials: u32) -> [f64; 2] {
    let guard = guard(["False", "a >= T or b >= T"]).unwrap();
    let space = Space {
        keys: names
            .iter()
            .map(|name| guard.params.key(name).unwrap())
            .collect(),
        ranges: vec![(0.01, 0.9); names.len()],
    };
    let (mut rng, mut failures) = (fastrand::Rng::with_seed(7), [0, 0]);
    for trial in 0..trials {
        let mut call = |want: Decision, scale: f64| {
            (
                Label::only(want),
                [rng.f64() * scale, rng.f64() * scale, 0.0],
            )
        };
        let calls: Vec<_> = (0..1300)
            .map(|at| {
                if at < 300 {
                    call(Decision::Ask, 1.0)
                } else {
                    call(Decision::Allow, 0.4)
                }
            })
            .collect();
        let tuner = Tuner {
            cases: &cases(&guard, &calls),
            guard: &guard,
            base: &guard.settings,
            space: &space,
            limit: Limit {
                count: None,
                rate: Some(RATE),
            },
            seed: trial.into(),
            groups: &(0..calls.len() as u64).collect::<Vec<_>>(),
            on_progress: &|_| (),
        };
        let certificate = certify(
            &tuner,
            Promise {
                rate: RATE,
                confidence: 0.95,
            },
        );
        assert!(
            certificate.certified,
            "refusing is no way to keep a promise"
        );
        for (failures, point) in failures.iter_mut().zip([certificate.point, tuner.fit()]) {
            *failures += u32::from(point[0] * point[point.len() - 1] > RATE);
        }
    }
    let rates = failures.map(|failures| f64::from(failures) / f64::from(trials));
    println!(
        "{names:?}, {trials} trials: certified fails {}, fitted fails {}",
        rates[0], rates[1]
    );
    rates
}

#[test]
fn the_promise_holds_where_plain_fitting_breaks_it() {
    let [certified, fitted] = failure_rates(&["T"], 400);
    assert!(certified <= 0.05 && fitted > 0.3);
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn the_promise_holds_with_several_parameters() {
    let [certified, fitted] = failure_rates(&["T.a", "T.b"], 100);
    assert!(certified <= 0.05 && fitted > 0.3);
}
