//! What a guard takes from each call's text. It is settled once, so that sweeps need no text.

use crate::dataset::{Dataset, Filter, Reader};
use crate::domain::Call;
use crate::error::Result;
use crate::guard::{Guard, Triages};
use crate::model::{StateDigest, state_digest};

#[derive(Debug, Default)]
pub struct Readings {
    pub states: Vec<StateDigest>,
    pub triages: Triages,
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
        self.triages.push(guard, call, &self.state);
    }

    fn append(&mut self, part: Self) {
        self.states.extend(part.states);
        self.triages.append(part.triages);
    }
}
