//! What a model was asked before, which tells why a recording has no answer for a call now.

use foldhash::HashSet;

use super::StateDigest;
use super::line::id_hash;

/// Why a recording has no answer for a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Gap {
    QuestionsChanged,
    ReasoningChanged,
    CallChanged,
    NeverRecorded,
}

#[derive(Debug, Default)]
pub(crate) struct History {
    pub(super) with_other_reasoning: HashSet<StateDigest>,
    pub(super) with_other_questions: HashSet<StateDigest>,
    /// The hashes of the ids of all calls that were answered.
    pub(super) calls: HashSet<u32>,
}

impl History {
    /// Why the call with this state and id has no answer.
    pub(crate) fn gap(&self, state: StateDigest, id: &str) -> Gap {
        if self.with_other_reasoning.contains(&state) {
            Gap::ReasoningChanged
        } else if self.with_other_questions.contains(&state) {
            Gap::QuestionsChanged
        } else if self.calls.contains(&id_hash(id)) {
            Gap::CallChanged
        } else {
            Gap::NeverRecorded
        }
    }
}
