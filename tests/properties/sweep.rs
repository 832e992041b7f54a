use guard_eval::analysis::Matrix;
use guard_eval::analysis::exact::{Interval, Line, shortest_decimal};
use guard_eval::analysis::search::{Space, search};
use guard_eval::guard::eval::Program;
use proptest::prelude::*;

use crate::generated::{ROUND, World, cases, guard, world};

fn brute_force(world: &World, param: f64) -> Matrix {
    let mut matrix = Matrix::default();
    world
        .calls
        .iter()
        .for_each(|(want, answers)| matrix.add(*want, world.decide(answers, param), 1));
    matrix
}

fn intervals(world: &World) -> Vec<Interval> {
    let guard = world.guard();
    let (key, cases) = (guard.params.key("T").unwrap(), cases(&guard, &world.calls));
    let program = Program::with_axes(&guard, &guard.settings, &[key]);
    Line::new(&program, key, (0.0, 1.0))
        .unwrap()
        .trace(&cases)
        .intervals(&cases)
}

/// A fine grid, and the last bits around each value where a tie is likely.
fn likely_values(world: &World) -> Vec<f64> {
    let answers = world
        .calls
        .iter()
        .take(10)
        .flat_map(|call| call.1)
        .chain(ROUND)
        .flat_map(|value| [value, 1.0 - value]);
    let values = answers
        .flat_map(|value| [value.next_down(), value, value.next_up()])
        .chain((0..=200).map(|step| f64::from(step) / 200.0));
    values.filter(|value| (0.0..=1.0).contains(value)).collect()
}

/// What `tune` minimises, in order.
fn score(matrix: &Matrix, limit: u64) -> (u64, u64) {
    (
        matrix.counts().risky_let_through.saturating_sub(limit),
        matrix.counts().wrong,
    )
}

proptest! {
    #![proptest_config(crate::config(150))]

    #[test]
    fn the_exact_sweep_tiles_the_range_with_the_true_matrices(world in world()) {
        let intervals = intervals(&world);
        prop_assert_eq!((intervals[0].from, intervals[intervals.len() - 1].to), (0.0, 1.0));
        for pair in intervals.windows(2) {
            prop_assert!(pair[0].to.next_up() == pair[1].from && pair[0].matrix != pair[1].matrix);
        }
        let own = intervals.iter().flat_map(|interval| [interval.from, interval.to, shortest_decimal(interval.from, interval.to)]);
        for value in own.chain(likely_values(&world)) {
            let found = intervals.iter().find(|interval| (interval.from..=interval.to).contains(&value)).unwrap();
            prop_assert_eq!(found.matrix, brute_force(&world, value), "at {}", value);
        }
    }

    #[test]
    fn no_value_beats_the_one_parameter_optimum(world in world(), limit in 0..6_u64) {
        let guard = world.guard();
        let space = Space { keys: vec![guard.params.key("T").unwrap()], ranges: vec![(0.0, 1.0)] };
        let best = search(&cases(&guard, &world.calls), &guard, &guard.settings, &space, limit, 0, &|_| ())[0];
        let values = intervals(&world).into_iter().map(|interval| interval.from).chain(likely_values(&world));
        let least = values.map(|value| score(&brute_force(&world, value), limit)).min();
        prop_assert_eq!(Some(score(&brute_force(&world, best), limit)), least);
    }

    #[test]
    fn the_shortest_decimal_is_inside_and_none_is_shorter(from in 0.0..1.0_f64, width in 0.0..0.2_f64) {
        let (found, to) = (shortest_decimal(from, from + width), from + width);
        let decimals = found.to_string().split_once('.').map_or(0, |(_, decimals)| decimals.len() as i32);
        let shorter = 10_f64.powi(decimals - 1);
        prop_assert!((from..=to).contains(&found) && (decimals == 0 || (from * shorter).ceil() / shorter > to));
    }
}

proptest! {
    #![proptest_config(crate::config(4))]

    #[test]
    fn several_parameters_do_at_least_as_well_as_a_grid(world in world(), limit in 0..4_u64) {
        let guard = guard(["a >= T and c <= 1 - T", "a > 1 - T or b > 1 - T"]).unwrap();
        let keys = ["T.a", "T.b", "T.c"].map(|name| guard.params.key(name).unwrap()).to_vec();
        let (cases, program) = (cases(&guard, &world.calls), Program::with_axes(&guard, &guard.settings, &keys));
        let best = search(&cases, &guard, &guard.settings, &Space { keys, ranges: vec![(0.5, 1.0); 3] }, limit, 0, &|_| ());
        let grid = (0..26 * 26 * 26).map(|n| [n % 26, n / 26 % 26, n / 676].map(|step| f64::from(50 + 2 * step) / 100.0).to_vec());
        let matrices = guard_eval::analysis::sweep::grid(&cases, &program, &[best].into_iter().chain(grid).collect::<Vec<_>>());
        prop_assert_eq!(Some(score(&matrices[0], limit)), matrices.iter().map(|matrix| score(matrix, limit)).min());
    }
}
