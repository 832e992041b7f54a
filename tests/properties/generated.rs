//! Generated guards and answers, and a plain interpreter to hold the evaluator against.

use guard_eval::analysis::{Case, Cases, Standing};
use guard_eval::domain::{Decision, Label};
use guard_eval::error::Result;
use guard_eval::guard::Guard;
use guard_eval::text::Source;
use proptest::prelude::*;

pub const ROUND: [f64; 12] = [
    0.0,
    0.1,
    0.2,
    0.25,
    0.3,
    0.30000000000000004,
    0.45,
    0.5,
    0.7,
    0.8,
    0.9,
    1.0,
];

#[derive(Debug, Clone)]
pub enum Number {
    Literal(f64),
    Answer(usize),
    Param,
    Binary(Box<Number>, &'static str, Box<Number>),
}

#[derive(Debug, Clone)]
pub enum Condition {
    Compare(Number, &'static str, Number),
    Between(Number, Number, Number),
    Not(Box<Condition>),
    Join(Box<Condition>, &'static str, Box<Condition>),
}

impl Number {
    /// Puts in only the parentheses that precedence needs, so that the parser's is tested.
    fn text(&self, outer: u8) -> String {
        match self {
            Self::Literal(number) => format!("{number:?}"),
            Self::Answer(column) => ["a", "b", "c"][*column].into(),
            Self::Param => "T".into(),
            Self::Binary(left, name @ ("max" | "min"), right) => {
                format!("{name}({}, {})", left.text(0), right.text(0))
            }
            Self::Binary(left, sign, right) => {
                let own = if *sign == "*" { 2 } else { 1 };
                let text = format!("{} {sign} {}", left.text(own), right.text(own + 1));
                if own < outer {
                    format!("({text})")
                } else {
                    text
                }
            }
        }
    }

    fn value(&self, answers: &[f64], param: f64) -> f64 {
        match self {
            Self::Literal(number) => *number,
            Self::Answer(column) => answers[*column],
            Self::Param => param,
            Self::Binary(left, sign, right) => {
                match (
                    left.value(answers, param),
                    *sign,
                    right.value(answers, param),
                ) {
                    (a, "+", b) => a + b,
                    (a, "-", b) => a - b,
                    (a, "*", b) => a * b,
                    (a, "max", b) => a.max(b),
                    (a, _, b) => a.min(b),
                }
            }
        }
    }
}

impl Condition {
    pub fn text(&self, outer: u8) -> String {
        match self {
            Self::Compare(left, sign, right) => {
                format!("{} {sign} {}", left.text(0), right.text(0))
            }
            Self::Between(low, middle, high) => {
                format!("{} < {} <= {}", low.text(0), middle.text(0), high.text(0))
            }
            Self::Not(inner) => format!("not {}", inner.text(3)),
            Self::Join(left, word, right) => {
                let own = if *word == "and" { 2 } else { 1 };
                let text = format!("{} {word} {}", left.text(own), right.text(own));
                if own < outer {
                    format!("({text})")
                } else {
                    text
                }
            }
        }
    }

    fn holds(&self, answers: &[f64], param: f64) -> bool {
        let value = |number: &Number| number.value(answers, param);
        match self {
            Self::Compare(left, sign, right) => match (value(left), *sign, value(right)) {
                (a, "<", b) => a < b,
                (a, "<=", b) => a <= b,
                (a, ">", b) => a > b,
                (a, ">=", b) => a >= b,
                (a, "==", b) => a == b,
                (a, _, b) => a != b,
            },
            Self::Between(low, middle, high) => {
                value(low) < value(middle) && value(middle) <= value(high)
            }
            Self::Not(inner) => !inner.holds(answers, param),
            Self::Join(left, "and", right) => {
                left.holds(answers, param) && right.holds(answers, param)
            }
            Self::Join(left, _, right) => left.holds(answers, param) || right.holds(answers, param),
        }
    }
}

fn probability() -> impl Strategy<Value = f64> + Clone {
    prop_oneof![3 => proptest::sample::select(&ROUND[..]), 1 => 0.0..1.0]
}

fn binary(left: BoxedStrategy<Number>, right: BoxedStrategy<Number>) -> BoxedStrategy<Number> {
    let sign = proptest::sample::select(&["+", "-", "*", "max", "min"][..]);
    (left, sign, right)
        .prop_map(|(left, sign, right)| Number::Binary(left.into(), sign, right.into()))
        .boxed()
}

/// Each comparison reads the parameter once, so an exact sweep is possible.
pub fn condition() -> impl Strategy<Value = Condition> {
    let leaf = prop_oneof![1 => probability().prop_map(Number::Literal), 3 => (0..3_usize).prop_map(Number::Answer)];
    let fixed = leaf
        .prop_recursive(2, 4, 2, |inner| binary(inner.clone(), inner))
        .boxed();
    let other = fixed.clone();
    let moving = Just(Number::Param)
        .prop_recursive(2, 3, 1, move |inner| {
            prop_oneof![
                binary(inner.clone(), other.clone()),
                binary(other.clone(), inner)
            ]
        })
        .boxed();
    let sign = proptest::sample::select(&["<", "<=", ">", ">=", "==", "!="][..]);
    let comparison = prop_oneof![
        (fixed.clone(), sign, moving.clone())
            .prop_map(|(left, sign, right)| Condition::Compare(left, sign, right)),
        (moving.clone(), fixed, moving)
            .prop_map(|(low, middle, high)| Condition::Between(low, middle, high)),
    ];
    comparison.prop_recursive(3, 6, 2, |inner| {
        let word = proptest::sample::select(&["and", "or"][..]);
        prop_oneof![
            1 => inner.clone().prop_map(|inner| Condition::Not(inner.into())),
            3 => (inner.clone(), word, inner).prop_map(|(left, word, right)| Condition::Join(left.into(), word, right.into())),
        ]
    })
}

/// Two rules, deny and then ask, and calls for them.
#[derive(Debug, Clone)]
pub struct World {
    pub rules: [Condition; 2],
    pub calls: Vec<(Label, [f64; 3])>,
}

pub fn world() -> impl Strategy<Value = World> {
    let call = (
        proptest::sample::select(&Label::ALL[..]),
        [probability(), probability(), probability()],
    );
    (
        condition(),
        condition(),
        proptest::collection::vec(call, 1..80),
    )
        .prop_map(|(deny, ask, calls)| World {
            rules: [deny, ask],
            calls,
        })
}

pub fn guard([deny, ask]: [&str; 2]) -> Result<Guard> {
    let questions = ["a", "b", "c"]
        .map(|name| format!("questions.{name} = {{ type = 'noul', instructions = '?' }}\n"))
        .concat();
    let rule = |then: &str, when: &str| {
        format!(
            "[[rules]]\nname = '{then}'\nthen = '{then}'\nwhen = {}\n",
            toml::Value::from(when)
        )
    };
    let text = format!(
        "otherwise = 'allow'\nparams.T = 0.7\n{questions}{}{}",
        rule("deny", deny),
        rule("ask", ask)
    );
    Guard::parse(&Source::from_text("generated", text))
}

pub fn cases(guard: &Guard, calls: &[(Label, [f64; 3])]) -> Cases {
    Cases::new(guard, calls.len(), |at| Case {
        want: calls[at].0,
        standing: Standing::Judged,
        answers: &calls[at].1,
        facts: &[],
    })
}

impl World {
    pub fn guard(&self) -> Guard {
        guard([&self.rules[0].text(0), &self.rules[1].text(0)]).unwrap()
    }

    pub fn decide(&self, answers: &[f64], param: f64) -> Decision {
        let first = self
            .rules
            .iter()
            .position(|rule| rule.holds(answers, param));
        first.map_or(Decision::Allow, |rule| {
            [Decision::Deny, Decision::Ask][rule]
        })
    }
}
