//! How many calls need the model, and what the rules save by settling the others.

use super::Answers;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct ModelShare {
    pub calls: usize,
    /// The calls whose decision takes an answer.
    pub needs_model: usize,
    /// The calls that would take one, but that their text settles. Each saves a request and its wait.
    pub spared: usize,
    /// What those would cost in dollars, at the mean of the recorded answers, where the price is known.
    pub saved_cost: Option<f64>,
}

impl ModelShare {
    pub(crate) fn of(answers: &Answers) -> Self {
        let calls = answers.dataset.indices();
        let spared = calls
            .clone()
            .filter(|&call| answers.is_spared(call))
            .count();
        Self {
            calls: calls.len(),
            needs_model: calls.filter(|&call| answers.needs_answer(call)).count(),
            spared,
            saved_cost: cost_of(answers, spared),
        }
    }
}

fn cost_of(answers: &Answers, requests: usize) -> Option<f64> {
    if requests == 0 {
        return None;
    }
    let mut tokens = 0;
    let mut counted = 0;
    for call in answers.dataset.indices() {
        for recorded in answers.stored(call).filter_map(|answer| answer.tokens) {
            tokens += u64::from(recorded);
            counted += 1;
        }
    }
    let mean = tokens.checked_div(counted)?;
    answers.rules.request().cost(mean * requests as u64)
}
