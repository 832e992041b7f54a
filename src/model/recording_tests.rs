//! Seeded property tests of writing a recording and reading it back.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::line::Line;
use super::{Answered, Filer, LoggedAnswer, Origin, Recording, Request, state_digest};
use crate::guard::Guard;
use crate::text::Source;

const STATES: u64 = 8;

type Numbers = [f64; 6];

/// A line for each answer. Every other one has the optional fields, so that none may leak into the next.
fn write(request: &Request<'_>, answers: &[(u64, Numbers)]) -> Vec<String> {
    let mut lines = Vec::new();
    for (position, (state, values)) in answers.iter().enumerate() {
        let mut line = Line::new(request, [*state; 2], "id", answer(position, values));
        let earlier = answers[..position]
            .iter()
            .filter(|(other, _)| other == state);
        line.repeat = earlier.count() as u32;
        lines.push(serde_json::to_string(&line).unwrap());
    }
    lines
}

fn answer(position: usize, values: &Numbers) -> Answered {
    let is_full = position.is_multiple_of(2);
    let text = |text: &str| is_full.then(|| format!("{text} \"é\" {position}"));
    Answered {
        values: values.to_vec(),
        origin: Origin {
            imported: is_full,
            model: text("model"),
            build: text("build"),
            host: text("host"),
        },
        tokens: is_full.then_some(850),
        millis: is_full.then_some(0),
    }
}

/// Each state's answers, as text that can be compared.
fn read(request: &Request<'_>, lines: &[String]) -> Vec<Vec<String>> {
    let source = Source::from_text("recording", lines.join("\n"));
    let recording = Recording::read(&source, request).unwrap();
    let answers_to = |state: u64| {
        let answers = recording.answers(recording.locate([state; 2]));
        answers
            .map(|got| format!("{:?}", (got.values, got.origin, got.tokens, got.millis)))
            .collect()
    };
    (0..STATES).map(answers_to).collect()
}

fn probability() -> impl Strategy<Value = f64> {
    let power = prop_oneof![Just(1), 1..10, 1..400];
    (0.0..1.0_f64, power).prop_map(|(base, power)| base.powi(power))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_answer_comes_back_once_to_the_bit_in_any_order_unless_damage_may_hide_a_repeat(
        answers in prop::collection::vec((0..STATES, prop::array::uniform6(probability())), 1..20),
        seed in any::<u64>(),
    ) {
        let guard = Guard::built_in();
        let request = Request::new(&guard, "m");
        let mut expected = vec![Vec::new(); STATES as usize];
        for (position, (state, values)) in answers.iter().enumerate() {
            let given = answer(position, values);
            let text = format!("{:?}", (given.values, given.origin, given.tokens, given.millis));
            expected[*state as usize].push(text);
        }
        let mut lines = write(&request, &answers);
        prop_assert_eq!(&read(&request, &lines), &expected);

        let mut rng = fastrand::Rng::with_seed(seed);
        let mut damaged = Vec::new();
        for line in lines.clone() {
            damaged.push(line[..line.floor_char_boundary(rng.usize(..line.len()))].into());
            if rng.bool() {
                lines.push(line);
            }
        }
        lines.push("=======".into());
        lines.extend(write(&Request::new(&guard, "other"), &answers));
        rng.shuffle(&mut lines);
        prop_assert_eq!(&read(&request, &lines), &expected);

        let mut out_of_range = answers[0];
        out_of_range.1[0] = -1.0;
        lines.extend(write(&request, &[out_of_range]));
        lines.extend(damaged);
        lines.push("null".into());
        rng.shuffle(&mut lines);
        if expected.iter().any(|answers| answers.len() > 1) {
            let source = Source::from_text("recording", lines.join("\n"));
            prop_assert!(Recording::read(&source, &request).is_err());
        } else {
            prop_assert_eq!(&read(&request, &lines), &expected);
        }
    }
}

#[test]
fn a_logged_answer_is_filed_once_and_marked_if_its_call_was_masked() {
    let guard = Guard::built_in();
    let request = Request::new(&guard, "m");
    let logged = LoggedAnswer::new(&request, "real", &answer(1, &[0.1; 6]));
    let logged: LoggedAnswer =
        serde_json::from_str(&serde_json::to_string(&logged).unwrap()).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    for is_first_import in [true, false] {
        let mut filer = Filer::open(file.path()).unwrap();
        assert_eq!(filer.add(&logged, "real", "a").unwrap(), is_first_import);
        assert_eq!(filer.add(&logged, "masked", "b").unwrap(), is_first_import);
        assert!(!filer.add(&logged, "masked", "c").unwrap());
        filer.finish().unwrap();
    }
    let recording = Recording::read(&Source::open(file.path()).unwrap(), &request).unwrap();
    for (state, is_imported) in [("real", false), ("masked", true)] {
        let answers = recording.answers(recording.locate(state_digest(state)));
        let filed: Vec<_> = answers
            .map(|answer| (answer.values, answer.origin.imported))
            .collect();
        assert_eq!(filed, [(&[0.1; 6][..], is_imported)]);
    }
}

#[test]
fn nothing_is_filed_in_a_file_that_is_no_recording() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), "id,want").unwrap();
    assert!(Filer::open(file.path()).is_err());
    assert_eq!(std::fs::read(file.path()).unwrap(), b"id,want");
}
