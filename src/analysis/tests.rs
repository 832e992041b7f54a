//! Sweeps and tuning against brute force, on seeded random guards.

use super::exact::{Interval, Line, shortest_decimal};
use super::plateaus::{Goal, Minimize};
use super::search::{Space, search};
use crate::domain::{Decision, Matrix};
use crate::guard::eval::CompiledRules;
use crate::guard::generated::{ROUND, World, answered, guard};

fn intervals(world: &World) -> Vec<Interval> {
    let guard = &world.guard;
    let key = guard.params.key("T").unwrap();
    let compiled = CompiledRules::with_axes(guard, &guard.settings, &[key]);
    let line = Line::new(&compiled, key, (0.0, 1.0)).unwrap();
    let cases = world.cases();
    line.trace(&cases).intervals(&cases)
}

/// A fine grid, and the last bits around each value where a tie is likely.
fn likely_values(world: &World) -> Vec<f64> {
    let mut values: Vec<f64> = (0..=100).map(|step| f64::from(step) / 100.0).collect();
    let answers = world
        .calls
        .iter()
        .take(5)
        .flat_map(|call| call.answers.concat());
    for answer in answers.chain(ROUND) {
        for tie in [answer, 1.0 - answer] {
            values.extend([tie.next_down(), tie, tie.next_up()]);
        }
    }
    values.retain(|value| (0.0..=1.0).contains(value));
    values
}

/// What `tune` minimises, in order.
fn score(matrix: &Matrix, goal: Goal) -> (u64, u64) {
    let counts = matrix.counts();
    let minimized = match goal.minimize {
        Minimize::Wrong => counts.wrong,
        Minimize::Interrupted => counts.interrupted,
    };
    (
        counts.risky_let_through.saturating_sub(goal.limit),
        minimized,
    )
}

fn goal(seed: u64, limit: u64) -> Goal {
    let minimize = [Minimize::Wrong, Minimize::Interrupted][seed as usize % 2];
    Goal { minimize, limit }
}

#[test]
fn an_exact_sweep_tiles_the_range_with_the_true_matrices() {
    for seed in 0..150 {
        let world = World::random(seed);
        let intervals = intervals(&world);
        assert_eq!(intervals[0].from, 0.0);
        assert_eq!(intervals[intervals.len() - 1].to, 1.0);
        for pair in intervals.windows(2) {
            assert_eq!(pair[0].to.next_up(), pair[1].from);
            assert_ne!(pair[0].matrix, pair[1].matrix);
        }
        let mut values = likely_values(&world);
        for &Interval { from, to, .. } in &intervals {
            values.extend([from, to, shortest_decimal(from, to)]);
        }
        for value in values {
            let found = intervals
                .iter()
                .find(|interval| value <= interval.to)
                .unwrap();
            assert_eq!(
                found.matrix,
                world.matrix(value),
                "at {value}\n{}",
                world.guard.text
            );
        }
    }
}

#[test]
fn a_grid_and_the_causes_along_a_line_give_the_true_decisions() {
    for seed in 0..60 {
        let world = World::random(seed);
        let guard = &world.guard;
        let cases = world.cases();
        let key = guard.params.key("T").unwrap();
        let compiled = CompiledRules::with_axes(guard, &guard.settings, &[key]);
        let histories = Line::new(&compiled, key, (0.0, 1.0))
            .unwrap()
            .causes(&cases);
        let points = ROUND.map(|value| vec![value]);
        for (value, matrix) in ROUND.into_iter().zip(cases.matrices_at(&compiled, &points)) {
            assert_eq!(matrix, world.matrix(value), "at {value}\n{}", guard.text);
            for (call, sample) in world.calls.iter().enumerate() {
                let (_, cause) = histories[call]
                    .iter()
                    .rfind(|(from, _)| *from <= value)
                    .unwrap();
                assert_eq!(cause.decision(guard), world.decide(sample, value));
            }
        }
    }
}

#[test]
fn no_value_beats_the_optimum_of_one_parameter() {
    for seed in 0..100 {
        let world = World::random(seed);
        let guard = &world.guard;
        let goal = goal(seed, seed % 5);
        let space = Space {
            keys: vec![guard.params.key("T").unwrap()],
            ranges: vec![(0.0, 1.0)],
            is_assumed: seed % 3 == 0,
        };
        let best = search(
            &world.cases(),
            guard,
            &guard.settings,
            &space,
            goal,
            0,
            &|_| (),
        );
        let starts = intervals(&world).into_iter().map(|interval| interval.from);
        let values = starts.chain(likely_values(&world));
        let least = values.map(|value| score(&world.matrix(value), goal)).min();
        assert_eq!(
            Some(score(&world.matrix(best[0]), goal)),
            least,
            "{}",
            guard.text
        );
    }
}

#[test]
fn several_parameters_do_at_least_as_well_as_a_grid() {
    let rules = [
        ("a >= T and c <= 1 - T", Decision::Deny),
        ("a > 1 - T or b > 1 - T", Decision::Ask),
    ];
    let guard = guard(&rules, Decision::Allow).unwrap();
    let space = Space {
        keys: ["T.a", "T.b", "T.c"]
            .map(|name| guard.params.key(name).unwrap())
            .to_vec(),
        ranges: vec![(0.5, 1.0); 3],
        is_assumed: false,
    };
    let compiled = CompiledRules::with_axes(&guard, &guard.settings, &space.keys);
    let step = |n: u32| f64::from(50 + 2 * (n % 26)) / 100.0;
    let grid: Vec<Vec<f64>> = (0..26 * 26 * 26)
        .map(|n| vec![step(n), step(n / 26), step(n / 26 / 26)])
        .collect();
    for (seed, limit) in [(1, 0), (2, 0), (3, 3), (4, 3)] {
        let goal = goal(seed, limit);
        let cases = answered(&guard, &World::random(seed).calls);
        let best = search(&cases, &guard, &guard.settings, &space, goal, 0, &|_| ());
        let found = score(&cases.matrices_at(&compiled, &[best])[0], goal);
        for matrix in cases.matrices_at(&compiled, &grid) {
            assert!(found <= score(&matrix, goal));
        }
    }
}

#[test]
fn the_shortest_decimal_is_inside_and_none_is_shorter() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let from = rng.f64();
        let to = from + rng.f64() * 0.2;
        let found = shortest_decimal(from, to);
        assert!((from..=to).contains(&found));
        if let Some((_, decimals)) = found.to_string().split_once('.') {
            let shorter = 10_f64.powi(decimals.len() as i32 - 1);
            assert!((from * shorter).ceil() / shorter > to);
        }
    }
}
