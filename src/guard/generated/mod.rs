//! Random guards and calls for tests, and the decisions that they should get.

mod conditions;

use fastrand::Rng;

use super::eval::Cases;
use super::{Guard, Triages};
use crate::domain::{Call, Decision, Label, Matrix};
use crate::error::Result;
use crate::text::Source;
use conditions::{Condition, Inputs, Truth};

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
