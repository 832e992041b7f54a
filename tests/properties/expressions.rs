use guard_eval::guard::eval::Program;
use proptest::prelude::*;

use crate::generated::{cases, guard, world};

const TOKENS: [&str; 30] = [
    "a", "T", "0.5", "1e", "(", ")", "[", "]", ",", ".", "'x'", "\"", "\\", "é", " ", "\n", ">=",
    "<", "=", "-", "/", " and ", " not ", " in ", " for ", "any(", "max(", "matches(", "input",
    "tool",
];

proptest! {
    #![proptest_config(crate::config(300))]

    #[test]
    fn rules_decide_as_a_plain_interpreter_does(world in world()) {
        let guard = world.guard();
        let expected: Vec<_> = world.calls.iter().map(|(_, answers)| Some(world.decide(answers, 0.7))).collect();
        prop_assert_eq!(cases(&guard, &world.calls).decide(&Program::new(&guard, &guard.settings)), expected);
    }

    #[test]
    fn any_text_is_a_rule_or_an_error_with_a_place(soups in proptest::collection::vec(proptest::collection::vec(proptest::sample::select(&TOKENS[..]), 0..9), 8)) {
        for soup in soups {
            match guard([&soup.concat(), "a > T"]) {
                Ok(guard) => prop_assert_eq!(guard.rules.len(), 2),
                Err(error) => prop_assert!(error.to_string().contains("generated:9:") || soup.contains(&"\n") && error.to_string().contains("generated:"), "{error}"),
            }
        }
    }
}
