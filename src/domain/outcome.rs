//! What a guard of any kind made of one call.

use super::Decision;

/// A decision, and what led to it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outcome<'a> {
    /// What happens to the call.
    pub decision: Decision,
    /// Whether the call is allowed, and then runs with no further check by the agent.
    pub approved: bool,
    /// The name of the rule that decided, or a hook program's own reason.
    pub cause: &'a str,
    /// The questions whose answers made the rule hold. A program has none.
    pub reasons: Vec<&'a str>,
}
