//! Random conditions, as text and under a plain interpreter to hold the evaluator against.

use fastrand::Rng;

use super::{Answer, QUESTIONS, WORDS, pick, probability};

/// What a rule reads.
#[derive(Clone, Copy)]
pub(super) struct Inputs<'a> {
    pub command: &'a str,
    pub answer: &'a Answer,
    pub param: f64,
}

#[derive(Debug, Clone)]
pub(super) enum Number {
    Literal(f64),
    Answer(usize),
    Param,
    /// A test on the command, as 1 or 0.
    Has(&'static str),
    Binary(Box<Number>, &'static str, Box<Number>),
}

#[derive(Debug, Clone)]
pub(super) enum Condition {
    Has(&'static str),
    Runs(&'static str),
    OnlyRuns(&'static str),
    Compare(Number, &'static str, Number),
    Between(Number, Number, Number),
    Not(Box<Condition>),
    Join(Box<Condition>, &'static str, Box<Condition>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Truth {
    No,
    InDoubt,
    Yes,
}

/// Adds only the parentheses that precedence needs, so that the parser's is tested.
fn bracket(text: String, own_precedence: u8, outer_precedence: u8) -> String {
    if own_precedence < outer_precedence {
        format!("({text})")
    } else {
        text
    }
}

impl Number {
    /// A number that does not read the parameter.
    fn fixed(depth: u8, rng: &mut Rng) -> Self {
        match rng.u8(..8) {
            0 | 1 if depth > 0 => {
                let sign = pick(&["+", "-", "*", "/", "max", "min"], rng);
                let left = Self::fixed(depth - 1, rng);
                Self::Binary(left.into(), sign, Self::fixed(depth - 1, rng).into())
            }
            2 => Self::Literal(probability(rng)),
            3 => Self::Has(pick(&WORDS, rng)),
            _ => Self::Answer(rng.usize(..QUESTIONS.len())),
        }
    }

    /// A number that reads the parameter once, so that an exact sweep is possible.
    fn moving(depth: u8, rng: &mut Rng) -> Self {
        if depth == 0 || rng.bool() {
            return Self::Param;
        }
        let sign = pick(&["+", "-", "*", "max", "min"], rng);
        let moving = Self::moving(depth - 1, rng).into();
        let fixed = Self::fixed(1, rng).into();
        if rng.bool() {
            Self::Binary(moving, sign, fixed)
        } else {
            Self::Binary(fixed, sign, moving)
        }
    }

    fn text(&self, outer: u8) -> String {
        match self {
            Self::Literal(number) => format!("{number:?}"),
            Self::Answer(column) => QUESTIONS[*column].into(),
            Self::Param => "T".into(),
            Self::Has(word) => format!("('{word}' in input.command)"),
            Self::Binary(left, name @ ("max" | "min"), right) => {
                format!("{name}({}, {})", left.text(0), right.text(0))
            }
            Self::Binary(left, sign, right) => {
                let own = if matches!(*sign, "*" | "/") { 2 } else { 1 };
                let text = format!("{} {sign} {}", left.text(own), right.text(own + 1));
                bracket(text, own, outer)
            }
        }
    }

    /// A division by zero has no value.
    fn value(&self, inputs: Inputs<'_>) -> Option<f64> {
        match self {
            Self::Literal(number) => Some(*number),
            Self::Answer(column) => Some(inputs.answer[*column]),
            Self::Param => Some(inputs.param),
            Self::Has(word) => Some(f64::from(inputs.command.contains(word))),
            Self::Binary(left, sign, right) => {
                let a = left.value(inputs)?;
                let b = right.value(inputs)?;
                match *sign {
                    "+" => Some(a + b),
                    "-" => Some(a - b),
                    "*" => Some(a * b),
                    "/" => (b != 0.0).then_some(a / b),
                    "max" => Some(a.max(b)),
                    _ => Some(a.min(b)),
                }
            }
        }
    }
}

impl Condition {
    pub(super) fn random(depth: u8, rng: &mut Rng) -> Self {
        let sign = pick(&["<", "<=", ">", ">=", "==", "!="], rng);
        match rng.u8(..10) {
            0 if depth > 0 => Self::Not(Self::random(depth - 1, rng).into()),
            1..4 if depth > 0 => {
                let left = Self::random(depth - 1, rng).into();
                let right = Self::random(depth - 1, rng).into();
                Self::Join(left, pick(&["and", "or"], rng), right)
            }
            0 => Self::OnlyRuns(pick(&WORDS, rng)),
            4 => Self::Has(pick(&WORDS, rng)),
            5 => Self::Runs(pick(&WORDS, rng)),
            6 => Self::Compare(Number::fixed(1, rng), sign, Number::fixed(0, rng)),
            7 => Self::Between(
                Number::moving(2, rng),
                Number::fixed(2, rng),
                Number::moving(2, rng),
            ),
            _ => Self::Compare(Number::fixed(2, rng), sign, Number::moving(2, rng)),
        }
    }

    pub(super) fn text(&self, outer: u8) -> String {
        match self {
            Self::Has(word) => format!(r"matches(input.command, r'\b{word}\b')"),
            Self::Runs(word) => format!("runs('{word}')"),
            Self::OnlyRuns(word) => format!("only_runs('{word}', 'sh')"),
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
                bracket(text, own, outer)
            }
        }
    }

    pub(super) fn holds(&self, inputs: Inputs<'_>) -> Option<Truth> {
        let programs: Vec<&str> = inputs.command.split_terminator(';').collect();
        let is_unreadable = programs.contains(&"sh");
        let holds = match self {
            Self::Has(word) => inputs.command.contains(word),
            Self::Runs(word) if programs.contains(word) => true,
            Self::OnlyRuns(word) if programs.iter().any(|it| it != word && *it != "sh") => false,
            Self::Runs(_) | Self::OnlyRuns(_) if is_unreadable => return Some(Truth::InDoubt),
            Self::Runs(_) => false,
            Self::OnlyRuns(_) => !programs.is_empty(),
            Self::Compare(left, sign, right) => {
                let a = left.value(inputs)?;
                let b = right.value(inputs)?;
                match *sign {
                    "<" => a < b,
                    "<=" => a <= b,
                    ">" => a > b,
                    ">=" => a >= b,
                    "==" => a == b,
                    _ => a != b,
                }
            }
            Self::Between(low, middle, high) => {
                let middle = middle.value(inputs)?;
                low.value(inputs)? < middle && middle <= high.value(inputs)?
            }
            Self::Not(inner) => match inner.holds(inputs)? {
                Truth::InDoubt => return Some(Truth::InDoubt),
                known => known == Truth::No,
            },
            Self::Join(left, word, right) => match (left.holds(inputs)?, *word) {
                (Truth::No, "and") => false,
                (Truth::Yes, "or") => true,
                (left, "and") => return Some(left.min(right.holds(inputs)?)),
                (left, _) => return Some(left.max(right.holds(inputs)?)),
            },
        };
        Some(if holds { Truth::Yes } else { Truth::No })
    }
}
