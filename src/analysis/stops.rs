//! How often a guard stops the developer, and for what. It needs no labels.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::num::NonZeroU64;

use foldhash::HashMap;
use serde::Serialize;

use crate::domain::{Decision, Label, Matrix};
use crate::error::Result;

/// What is left of a terminal's line after the indent.
pub(crate) const EXAMPLE_CHARS: usize = 74;

/// A tally of decided calls, from a run or from the hook's log.
#[derive(Debug, Clone, Default)]
pub(crate) struct Stops {
    /// It counts every call as unlabelled.
    pub decisions: Matrix,
    pub refused: Refused,
    stops_by_session: HashMap<NonZeroU64, u64>,
    causes: HashMap<String, Cause>,
}

/// The calls that the developer refused, and how many of them the guard would have stopped first.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub(crate) struct Refused {
    pub calls: u64,
    pub stopped: u64,
}

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub(crate) struct Sessions {
    pub count: u64,
    /// Those with a stop.
    pub interrupted: u64,
    /// The most stops in one.
    pub most: u64,
}

/// The stops that have one cause.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Cause {
    pub name: String,
    pub prompts: u64,
    pub denials: u64,
    /// The first such call, on one line.
    pub example: String,
}

impl Stops {
    pub(crate) fn add(&mut self, got: Decision, session: Option<NonZeroU64>, was_refused: bool) {
        let is_stopped = got != Decision::Allow;
        self.decisions.add(Label::UNLABELLED, got, 1);
        if let Some(session) = session {
            *self.stops_by_session.entry(session).or_default() += u64::from(is_stopped);
        }
        self.refused.calls += u64::from(was_refused);
        self.refused.stopped += u64::from(was_refused && is_stopped);
    }

    /// Files a call that was stopped under its cause.
    pub(crate) fn blame(
        &mut self,
        name: String,
        got: Decision,
        example: impl FnOnce() -> Result<String>,
    ) -> Result<()> {
        let cause = match self.causes.entry(name.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Cause {
                name,
                prompts: 0,
                denials: 0,
                example: example()?,
            }),
        };
        cause.prompts += u64::from(got == Decision::Ask);
        cause.denials += u64::from(got == Decision::Deny);
        Ok(())
    }

    pub(crate) fn sessions(&self) -> Sessions {
        let mut sessions = Sessions::default();
        for &stops in self.stops_by_session.values() {
            sessions.count += 1;
            sessions.interrupted += u64::from(stops > 0);
            sessions.most = sessions.most.max(stops);
        }
        sessions
    }

    /// The causes, with the one that stops most first.
    pub(crate) fn causes(&self) -> Vec<&Cause> {
        let mut causes: Vec<&Cause> = self.causes.values().collect();
        causes.sort_by_key(|cause| (Reverse(cause.prompts + cause.denials), &cause.name));
        causes
    }
}
