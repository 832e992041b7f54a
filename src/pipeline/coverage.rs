//! Finds the parts of the rules that the dataset does not test.

use super::{Plan, Replayed, Scored, replay};
use crate::analysis::coverage::{Mutant, mutants};
use crate::error::Result;

#[derive(Debug)]
pub(crate) struct Coverage {
    pub scored: Scored,
    /// There are none unless every call has a decision.
    pub mutants: Vec<Mutant>,
}

pub(crate) fn coverage(plan: Plan) -> Result<Coverage> {
    let Replayed { scored, rules } = replay(plan)?;
    let mutants = if scored.is_complete() {
        mutants(&rules.cases, rules.guard(), rules.settings())
    } else {
        Vec::new()
    };
    Ok(Coverage { scored, mutants })
}
