//! What a guard takes from each call's text. It is settled once, so that sweeps need no text.

use crate::dataset::{Dataset, Filter, Reader};
use crate::domain::Call;
use crate::error::Result;
use crate::guard::Guard;
use crate::guard::eval::Cause;
use crate::model::StateDigest;

#[derive(Debug, Default)]
pub struct Readings {
    pub states: Vec<StateDigest>,
    /// Why each call is decided without the model, if it is.
    pub bypasses: Vec<Option<Cause>>,
    /// For each call in turn, each of the guard's facts.
    facts: Vec<bool>,
    /// The state of the call that is being read. It is kept only so that its memory is used again.
    state: String,
}

impl Readings {
    /// Loads a dataset and reads its calls in one pass.
    pub fn load(reader: Reader, filter: &Filter, guard: &Guard) -> Result<(Dataset, Self)> {
        let mut whole = Self::default();
        let dataset = Dataset::load_observed(
            reader,
            filter,
            |part: &mut Self, call, input| part.add(guard, call, input),
            |part| whole.append(part),
        )?;
        Ok((dataset, whole))
    }

    /// Reads the calls of a dataset that is loaded already.
    pub fn of(dataset: &Dataset, guard: &Guard) -> Result<Self> {
        let mut whole = Self::default();
        dataset.observe(
            |part: &mut Self, call, input| part.add(guard, call, input),
            |part| whole.append(part),
        )?;
        Ok(whole)
    }

    fn add(&mut self, guard: &Guard, call: &Call<'_>, input: &str) {
        guard.template.fill(call, input, &mut self.state);
        self.states.push(state_digest(&self.state));
        self.bypasses.push(guard.bypass(call, &self.state));
        self.facts
            .extend(guard.facts.iter().map(|fact| fact.holds(call)));
    }

    fn append(&mut self, part: Self) {
        self.states.extend(part.states);
        self.bypasses.extend(part.bypasses);
        self.facts.extend(part.facts);
    }

    pub fn facts(&self, call: usize) -> &[bool] {
        let width = self.facts.len() / self.states.len();
        &self.facts[call * width..][..width]
    }
}

/// Digests a state. Recordings are filed under it, so it must never change.
pub fn state_digest(state: &str) -> StateDigest {
    let digest = xxhash_rust::xxh3::xxh3_128(state.as_bytes());
    [(digest >> 64) as u64, digest as u64]
}
