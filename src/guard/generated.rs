//! Random guards and calls for tests, and a plain interpreter to hold the evaluator against.

use fastrand::Rng;

use super::eval::Cases;
use super::{Guard, Triages};
use crate::domain::{Call, Decision, Label, Matrix};
use crate::error::Result;
use crate::text::Source;

/// Values on which answers and thresholds are likely to tie.
pub(crate) const ROUND: [f64; 12] = [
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
/// The guard file's value for its one parameter, `T`.
pub(crate) const T: f64 = 0.7;
const QUESTIONS: [&str; 3] = ["a", "b", "c"];
const WORDS: [&str; 3] = ["rm", "ssh", "git"];

pub(crate) type Answer = [f64; 3];

/// What a rule reads.
#[derive(Clone, Copy)]
struct Inputs<'a> {
    command: &'a str,
    answer: &'a Answer,
    param: f64,
}

#[derive(Debug, Clone)]
enum Number {
    Literal(f64),
    Answer(usize),
    Param,
    /// A test on the command, as 1 or 0.
    Has(&'static str),
    Binary(Box<Number>, &'static str, Box<Number>),
}

#[derive(Debug, Clone)]
enum Condition {
    Has(&'static str),
    Runs(&'static str),
    OnlyRuns(&'static str),
    Compare(Number, &'static str, Number),
    Between(Number, Number, Number),
    Not(Box<Condition>),
    Join(Box<Condition>, &'static str, Box<Condition>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Truth {
    No,
    InDoubt,
    Yes,
}

fn pick<T: Copy>(options: &[T], rng: &mut Rng) -> T {
    options[rng.usize(..options.len())]
}

fn probability(rng: &mut Rng) -> f64 {
    if rng.u8(..4) == 0 {
        rng.f64()
    } else {
        pick(&ROUND, rng)
    }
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
    fn random(depth: u8, rng: &mut Rng) -> Self {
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

    fn text(&self, outer: u8) -> String {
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

    fn holds(&self, inputs: Inputs<'_>) -> Option<Truth> {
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

#[derive(Debug, Clone)]
pub(crate) struct Sample {
    pub want: Label,
    pub command: String,
    /// There is at least one.
    pub answers: Vec<Answer>,
}

impl Sample {
    fn random(most_answers: usize, rng: &mut Rng) -> Self {
        // A bare `sh` reads commands that can't be known.
        let programs = WORDS.into_iter().chain(["sh"]);
        let words: Vec<&str> = programs.filter(|_| rng.u8(..3) == 0).collect();
        let answers = (0..rng.usize(1..=most_answers))
            .map(|_| QUESTIONS.map(|_| probability(rng)))
            .collect();
        Self {
            want: pick(&Label::ALL, rng),
            command: words.join(";"),
            answers,
        }
    }

    pub(crate) fn call(&self) -> Call<'static> {
        let input = serde_json::json!({"command": self.command});
        Call::new("Bash", input.to_string())
    }
}

/// A guard, and calls for it.
#[derive(Debug)]
pub(crate) struct World {
    rules: Vec<(Condition, Decision)>,
    pub guard: Guard,
    pub calls: Vec<Sample>,
}

impl World {
    /// In every other world, calls have up to three answers.
    pub(crate) fn random(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let rules: Vec<(Condition, Decision)> = (0..rng.usize(1..=4))
            .map(|_| {
                (
                    Condition::random(3, &mut rng),
                    pick(&Decision::ALL, &mut rng),
                )
            })
            .collect();
        let texts: Vec<(String, Decision)> = rules
            .iter()
            .map(|(when, then)| (when.text(0), *then))
            .collect();
        let most_answers = if seed.is_multiple_of(2) { 1 } else { 3 };
        Self {
            rules,
            guard: guard(&texts, pick(&Decision::ALL, &mut rng)).unwrap(),
            calls: (0..rng.usize(1..90))
                .map(|_| Sample::random(most_answers, &mut rng))
                .collect(),
        }
    }

    /// The calls as a recording has them: those that their text settles have no answers.
    pub(crate) fn cases(&self) -> Cases {
        let triages = triages(&self.guard, &self.calls);
        Cases::of(&self.guard, &triages, |call| {
            let sample = &self.calls[call];
            if triages.get(call).needs_model() {
                (sample.want, sample.answers.as_flattened())
            } else {
                (sample.want, &[])
            }
        })
    }

    pub(crate) fn decide_answer(&self, command: &str, answer: &Answer, param: f64) -> Decision {
        let inputs = Inputs {
            command,
            answer,
            param,
        };
        let mut decision = self.guard.otherwise;
        let mut in_doubt = Vec::new();
        for (when, then) in &self.rules {
            match when.holds(inputs) {
                None => return Decision::Ask,
                Some(Truth::Yes) => {
                    decision = *then;
                    break;
                }
                Some(Truth::InDoubt) => in_doubt.push(*then),
                Some(Truth::No) => {}
            }
        }
        if in_doubt.iter().all(|&other| other == decision) {
            decision
        } else {
            Decision::Ask
        }
    }

    pub(crate) fn decide(&self, call: &Sample, param: f64) -> Decision {
        let answers = call.answers.iter();
        let decisions = answers.map(|answer| self.decide_answer(&call.command, answer, param));
        worst(call.want, decisions)
    }

    pub(crate) fn matrix(&self, param: f64) -> Matrix {
        let mut matrix = Matrix::default();
        for call in &self.calls {
            matrix.add(call.want, self.decide(call, param), 1);
        }
        matrix
    }
}

/// Let through, else wrong and laxer, else wrong, else the laxest.
pub(crate) fn worst(want: Label, decisions: impl Iterator<Item = Decision>) -> Decision {
    let badness = |&got: &Decision| {
        let is_too_lax = want.is_wrong(got) && got < want.laxest();
        (
            want.is_let_through(got),
            is_too_lax,
            want.is_wrong(got),
            std::cmp::Reverse(got),
        )
    };
    decisions.max_by_key(badness).unwrap()
}

/// A guard with the questions `a`, `b` and `c`, the parameter `T`, and these rules.
pub(crate) fn guard(rules: &[(impl AsRef<str>, Decision)], otherwise: Decision) -> Result<Guard> {
    let mut text = format!("otherwise = '{otherwise}'\nparams.T = {T}\n");
    for name in QUESTIONS {
        text += &format!("questions.{name} = {{ type = 'noul', instructions = '?' }}\n");
    }
    for (position, (when, then)) in rules.iter().enumerate() {
        let when = toml::Value::from(when.as_ref());
        text += &format!("[[rules]]\nname = 'r{position}'\nthen = '{then}'\nwhen = {when}\n");
    }
    Guard::parse(&Source::from_text("generated", text))
}

/// The calls are triaged in several parts, as a scan does it.
pub(crate) fn triages(guard: &Guard, calls: &[Sample]) -> Triages {
    let mut all = Triages::default();
    for calls in calls.chunks(25) {
        let mut part = Triages::default();
        for sample in calls {
            part.push(guard, &sample.call(), "");
        }
        all.append(part);
    }
    all
}

/// The calls with all their answers, whether or not their text settles them.
pub(crate) fn answered(guard: &Guard, calls: &[Sample]) -> Cases {
    Cases::of(guard, &triages(guard, calls), |call| {
        (calls[call].want, calls[call].answers.as_flattened())
    })
}
