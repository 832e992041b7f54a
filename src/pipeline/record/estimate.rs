//! What asking would take, for `record --dry-run`.

use rayon::prelude::*;

use crate::error::Result;
use crate::subject::rules::{Answers, Demand, Unlabelled};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Estimate {
    pub to_send: Requests,
    /// How many of those are for calls labelled `?`.
    pub unlabelled: usize,
    /// The further requests that it would take if no rule settled a call by its text.
    pub saved: Requests,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Requests {
    pub count: usize,
    pub tokens: u64,
    /// In dollars, where the price is known.
    pub cost: Option<f64>,
}

impl Estimate {
    pub(super) fn of(answers: &Answers, demand: Demand) -> Result<Self> {
        let labelled_only = Demand {
            unlabelled: Unlabelled::Keep,
            ..demand
        };
        let with_settled = Demand {
            with_settled: true,
            ..demand
        };
        let calls = demand.requests(answers);
        let to_send = Requests::of(answers, &calls)?;
        let mut spared = Vec::new();
        if !demand.with_settled {
            spared = with_settled.requests(answers);
            spared.retain(|&call| answers.is_spared(call));
        }
        Ok(Self {
            to_send,
            unlabelled: calls.len() - labelled_only.requests(answers).len(),
            saved: Requests::of(answers, &spared)?,
        })
    }
}

impl Requests {
    fn of(answers: &Answers, calls: &[usize]) -> Result<Self> {
        let request = answers.rules.request();
        let tokens = calls
            .par_iter()
            .map(|&call| Ok(request.estimate_tokens(&answers.state(call)?)))
            .sum::<Result<u64>>()?;
        Ok(Self {
            count: calls.len(),
            tokens,
            cost: request.cost(tokens),
        })
    }
}
