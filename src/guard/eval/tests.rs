//! The evaluator against a plain interpreter, on seeded random guards.

use super::{Cause, CompiledRules, Judge, Mutation, Standing};
use crate::domain::Decision::{Allow, Ask, Deny};
use crate::domain::{Call, Decision};
use crate::guard::Triage;
use crate::guard::expr::Expr;
use crate::guard::generated::{Sample, T, World, answered, guard, worst};

#[test]
fn a_call_gets_the_worst_decision_of_a_plain_interpreter() {
    let mut settled_calls = 0;
    for seed in 0..300 {
        let world = World::random(seed);
        let cases = world.cases();
        let compiled = CompiledRules::new(&world.guard, &world.guard.settings);
        let decisions = cases.decide(&compiled);
        let mut judge = Judge::new(&cases, &compiled);
        for (call, sample) in world.calls.iter().enumerate() {
            let expected = Some(world.decide(sample, T));
            assert_eq!(decisions[call], expected, "{}{sample:?}", world.guard.text);
            assert_eq!(
                judge.judgement(call).map(|judged| judged.decision),
                expected
            );
            settled_calls += usize::from(cases.standing(call) != Standing::Judged);
        }
        assert_eq!(cases.matrices_at(&compiled, &[vec![]]), [world.matrix(T)]);
    }
    assert!(settled_calls > 1000, "the worlds must exercise text rules");
}

#[test]
fn one_call_is_judged_as_it_is_among_many() {
    for seed in (0..100).step_by(2) {
        let World { guard, calls, .. } = World::random(seed);
        let cases = answered(&guard, &calls);
        let compiled = CompiledRules::new(&guard, &guard.settings);
        let mut judge = Judge::new(&cases, &compiled);
        for (call, sample) in calls.iter().enumerate() {
            let triaged = guard.triage(&sample.call(), "");
            let alone = guard.judge(&triaged, &sample.answers[0]).unwrap();
            assert!(triaged.may_allow || alone.decision != Allow);
            assert_eq!(Some(alone), judge.judgement(call), "{}", guard.text);
        }
    }
}

#[test]
fn unstable_calls_are_found_and_show_their_worst_answer() {
    for seed in (1..200).step_by(2) {
        let world = World::random(seed);
        let compiled = CompiledRules::new(&world.guard, &world.guard.settings);
        let mut cases = world.cases();
        cases.put_worst_first(&compiled);
        let all: Vec<usize> = (0..cases.calls()).collect();
        let cases = cases.subset(&world.guard, &all);
        let unstable = cases.unstable(&compiled);
        for (call, sample) in world.calls.iter().enumerate() {
            let decide = |answer| world.decide_answer(&sample.command, answer, T);
            let decided = world.decide(sample, T);
            let is_unstable = sample
                .answers
                .iter()
                .any(|answer| decide(answer) != decided);
            assert_eq!(
                unstable.contains(&call),
                is_unstable,
                "{}",
                world.guard.text
            );
            if cases.standing(call) == Standing::Judged {
                let shown = cases.answers(call).try_into().unwrap();
                assert_eq!(decide(&shown), decided);
                assert_eq!(cases.repeats(call), sample.answers.len());
            }
        }
        assert_eq!(cases.matrices_at(&compiled, &[vec![]]), [world.matrix(T)]);
    }
}

#[test]
fn text_settles_a_call_only_when_no_answer_or_parameter_could_matter() {
    let by_rule = |rule| Triage::Settled(Cause::Rule(rule));
    let sudo = "'sudo' in input.command";
    let table: [(&[(&str, Decision)], Triage); 9] = [
        (&[(sudo, Deny), ("a > T", Ask)], by_rule(0)),
        (
            &[("tool == 'Read' and a > T", Ask), (sudo, Deny)],
            by_rule(1),
        ),
        (&[("a > T", Deny), (sudo, Deny)], by_rule(1)),
        (&[("a > T or tool == 'Bash'", Ask)], by_rule(0)),
        (
            &[
                ("(tool == 'Bash') + ('ls' in input) >= 2", Deny),
                ("a > T", Ask),
            ],
            by_rule(0),
        ),
        (
            &[("tool == 'Read' and a > T", Ask)],
            Triage::Settled(Cause::Otherwise),
        ),
        (&[("a > T", Ask), (sudo, Deny)], Triage::NeedsModel),
        (&[("(tool == 'Bash') > T", Deny)], Triage::NeedsModel),
        (&[("a / b > 2", Deny), (sudo, Deny)], Triage::NeedsModel),
    ];
    let call = Call::new("Bash", r#"{"command": "sudo ls"}"#);
    let long_state = "x".repeat(33_000);
    for (rules, expected) in table {
        let guard = guard(rules, Allow).unwrap();
        assert_eq!(guard.triage(&call, "").triage, expected, "{rules:?}");
        let when_long = if expected.needs_model() {
            Triage::TooLong
        } else {
            expected
        };
        assert_eq!(
            guard.triage(&call, &long_state).triage,
            when_long,
            "{rules:?}"
        );
    }
}

/// How many calls a whole mutated guard decides otherwise, given every answer.
fn changed_by(world: &World, mutation: Mutation) -> u64 {
    let guard = &world.guard;
    let mutant = CompiledRules::mutant(guard, &guard.settings, mutation);
    let is_changed = |sample: &&Sample| {
        let facts = guard.triage(&sample.call(), "").facts;
        // An answer that comes again can't change the worst.
        let rows = std::array::from_fn(|row| sample.answers[row % sample.answers.len()].to_vec());
        let decisions = super::MadeUp::new(&facts, &rows).decide(&mutant);
        worst(sample.want, decisions.into_iter()) != world.decide(sample, T)
    };
    world.calls.iter().filter(is_changed).count() as u64
}

#[test]
fn a_mutant_is_unnoticed_only_if_no_missing_answer_could_show_it() {
    let mut waiting_on_answers = 0;
    for seed in 0..40 {
        let world = World::random(seed);
        let guard = &world.guard;
        let mut mutants = Vec::new();
        for (position, rule) in guard.rules.iter().enumerate() {
            for node in rule.when.walk().filter(|node| Expr::is_condition(node)) {
                mutants.push((position, Mutation::Force(node.id, false)));
                mutants.push((position, Mutation::Force(node.id, true)));
            }
        }
        let with_all = answered(guard, &world.calls).try_mutants(guard, &guard.settings, &mutants);
        let with_fewer = world.cases().try_mutants(guard, &guard.settings, &mutants);
        for (at, &(_, mutation)) in mutants.iter().enumerate() {
            let truth = changed_by(&world, mutation);
            assert_eq!(
                (with_all[at].calls_changed, with_all[at].calls_unanswered),
                (truth, 0)
            );
            let known = with_fewer[at].calls_changed;
            assert!((known..=known + with_fewer[at].calls_unanswered).contains(&truth));
            waiting_on_answers += with_fewer[at].calls_unanswered;
        }
    }
    assert!(waiting_on_answers > 0);
}

#[test]
fn any_text_is_a_rule_or_an_error_with_a_place() {
    let tokens = [
        "a",
        "T",
        "0.5",
        "1e",
        "(",
        ")",
        "[",
        "]",
        ",",
        ".",
        "'x'",
        "\"",
        "\\",
        "é",
        " ",
        "\n",
        "#",
        ">=",
        "<",
        "=",
        "-",
        "/",
        " and ",
        " not ",
        " in ",
        " for ",
        "any(",
        "max(",
        "matches(",
        "runs(",
        "only_runs(",
        "input",
        "tool",
        "r",
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let soup: String = (0..rng.usize(..9))
            .filter_map(|_| rng.choice(tokens))
            .collect();
        match guard(&[(&soup, Deny)], Allow) {
            Ok(guard) => assert_eq!(guard.rules.len(), 1),
            Err(error) => assert!(error.to_string().contains("generated:"), "{error}"),
        }
    }
}
