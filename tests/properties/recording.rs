use guard_eval::model::{Answered, Origin, Recorder, Recording, Request};
use guard_eval::text::Source;
use proptest::prelude::*;

use crate::generated::guard;

const STATES: u64 = 8;

fn write(request: &Request<'_>, answers: &[(u64, [f64; 3])]) -> Vec<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut recorder = Recorder::open(file.path(), || ()).unwrap();
    for (state, values) in answers {
        let answered = Answered {
            values: values.to_vec(),
            origin: Origin::IMPORTED,
            tokens: None,
            millis: None,
        };
        recorder.add(request, [*state; 2], "id", &answered);
    }
    recorder.flush().unwrap();
    std::fs::read_to_string(file.path())
        .unwrap()
        .lines()
        .map(String::from)
        .collect()
}

fn read(request: &Request<'_>, lines: &[String]) -> Vec<Option<Vec<f64>>> {
    let recording =
        Recording::read(&Source::from_text("recording", lines.join("\n")), request).unwrap();
    let mut find_in_order = recording.finder();
    (0..STATES).for_each(|state| assert_eq!(find_in_order([state; 2]), recording.find([state; 2])));
    (0..STATES)
        .map(|state| {
            recording
                .find([state; 2])
                .map(|at| recording.stored(at).values.to_vec())
        })
        .collect()
}

proptest! {
    #![proptest_config(crate::config(200))]

    #[test]
    fn answers_come_back_to_the_bit_whatever_the_order_and_the_damage(
        answers in proptest::collection::vec((0..STATES, [1, 9, 400].map(|most| (0.0..1.0_f64, 1..=most).prop_map(|(base, power)| base.powi(power)))), 1..20),
        seed in any::<u64>(),
    ) {
        let guard = guard(["a > T", "b > c"]).unwrap();
        let request = Request::new(&guard, "m");
        let mut lines = write(&request, &answers);
        let clean = read(&request, &lines);
        for (state, found) in (0..).zip(&clean) {
            let mut given = answers.iter().filter(|answer| answer.0 == state);
            prop_assert!(found.as_ref().map_or(given.clone().count() == 0, |found| given.any(|answer| answer.1[..] == *found)));
        }

        let mut rng = fastrand::Rng::with_seed(seed);
        let torn: Vec<String> = lines.iter().map(|line| line[..rng.usize(..line.len())].into()).collect();
        let out_of_range = lines[0].replace("\"answers\":[0", "\"answers\":[-1");
        lines.extend(torn.into_iter().chain([out_of_range, "=======".into(), "null".into()]));
        lines.extend(write(&Request::new(&guard, "other"), &[(0, [0.0; 3])]));
        rng.shuffle(&mut lines);
        prop_assert_eq!(read(&request, &lines), clean);
    }
}
