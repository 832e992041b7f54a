//! Rules first: what a call's text alone says about how it is decided.
//!
//! Every command and the hook come through here, so they agree on which calls the model sees.

use indexmap::IndexMap;

use super::Guard;
use super::eval::{Cause, CompiledRules, Judgement};
use crate::domain::Call;
use crate::error::{Error, Result};

/// How a call is decided.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Triage {
    /// Its tool is outside the matcher.
    NotMatched,
    /// Its text leads to one decision, whatever the answers and the parameters are.
    Settled(Cause),
    /// It would need the model, but its state is too long to send.
    TooLong,
    NeedsModel,
    /// The guard has no questions, and a parameter bears on the decision.
    ByParameters,
}

impl Triage {
    pub(crate) fn needs_model(self) -> bool {
        self == Self::NeedsModel
    }

    /// What decides the call, if that is known already.
    pub(crate) fn cause(self) -> Option<Cause> {
        match self {
            Self::NotMatched => Some(Cause::NotMatched),
            Self::Settled(cause) => Some(cause),
            Self::TooLong => Some(Cause::TooLong),
            Self::NeedsModel | Self::ByParameters => None,
        }
    }
}

/// All that the rules need to know of a call's text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Triaged {
    pub triage: Triage,
    /// Whether any answer could get the call allowed.
    pub may_allow: bool,
    /// Whether each of the guard's facts holds.
    pub(super) facts: Vec<bool>,
    pub(super) is_too_long: bool,
}

/// What sets one call's triage apart from another's.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Traits {
    is_matched: bool,
    is_too_long: bool,
    /// Never empty. Comparing two empty lists is slow in glibc, and cost a large replay 6%.
    facts_holding: Option<Vec<usize>>,
}

impl Traits {
    fn of(guard: &Guard, call: &Call<'_>, state: &str, holding: Vec<usize>) -> Self {
        Self {
            is_matched: guard.judges(&call.tool),
            is_too_long: guard.is_too_long(state),
            facts_holding: Some(holding).filter(|facts| !facts.is_empty()),
        }
    }

    fn triage(&self, guard: &Guard) -> Triaged {
        let mut facts = vec![false; guard.facts.len()];
        for &fact in self.facts_holding.iter().flatten() {
            facts[fact] = true;
        }
        let outlook = guard.text_rules.outlook(&facts);
        let triage = match outlook.settled_by {
            _ if !self.is_matched => Triage::NotMatched,
            Some(cause) => Triage::Settled(cause),
            None if guard.questions.list.is_empty() => Triage::ByParameters,
            None if self.is_too_long => Triage::TooLong,
            None => Triage::NeedsModel,
        };
        let may_allow = match triage {
            Triage::NotMatched => true,
            Triage::TooLong => false,
            _ => outlook.may_allow,
        };
        Triaged {
            triage,
            may_allow,
            facts,
            is_too_long: self.is_too_long,
        }
    }
}

impl Guard {
    /// Triages one call, whose state is `state`. [`Triages`] is faster for many.
    pub(crate) fn triage(&self, call: &Call<'_>, state: &str) -> Triaged {
        let holding = self.facts.holding(call, &self.facts.read(call));
        Traits::of(self, call, state, holding).triage(self)
    }

    /// Decides one call at the file's parameters. `answers` is read only if the call needs the model.
    pub(crate) fn judge(&self, call: &Triaged, answers: &[f64]) -> Result<Judgement> {
        if let Some(cause) = call.triage.cause() {
            return Ok(Judgement::without_reasons(cause, self));
        }
        for column in self.columns_read() {
            if answers.get(column).is_none_or(|answer| answer.is_nan()) {
                let name = &self.questions.columns[column].name;
                return Err(Error::input(format!("bad reply: it has no `{name}`")));
            }
        }
        let compiled = CompiledRules::new(self, &self.settings);
        Ok(compiled.work_out(&call.facts, answers, |working| working.judgement()))
    }

    /// The limit is on what is sent, so it means nothing to a guard with no questions.
    fn is_too_long(&self, state: &str) -> bool {
        // Counting characters is slow, and there are never more of them than bytes.
        !self.questions.list.is_empty()
            && state.len() > self.max_state_chars
            && state.chars().count() > self.max_state_chars
    }
}

/// The triage of many calls under one guard. Calls with the same traits share one entry.
#[derive(Debug, Clone, Default)]
pub(crate) struct Triages {
    entries: IndexMap<Traits, Triaged, foldhash::fast::RandomState>,
    entry_of_call: Vec<u32>,
    /// For each text that the guard's facts read, whether it was not empty in some call.
    pub(super) texts_seen: Vec<bool>,
    /// In how many calls a rule's test depends on `file_path` being relative, as no hook sees it.
    pub relative_paths: usize,
}

impl Triages {
    /// Adds a call, whose state is `state`.
    pub(crate) fn push(&mut self, guard: &Guard, call: &Call<'_>, state: &str) {
        let mut holding = Vec::new();
        if guard.facts.len() > 0 {
            let texts = guard.facts.read(call);
            self.note_seen(texts.iter().map(|text| !text.is_empty()));
            self.relative_paths += usize::from(guard.facts.hinge_on_relative_path(call, &texts));
            holding = guard.facts.holding(call, &texts);
        }
        let traits = Traits::of(guard, call, state, holding);
        let entry = self.entries.get_index_of(&traits).unwrap_or_else(|| {
            let triaged = traits.triage(guard);
            self.entries.insert_full(traits, triaged).0
        });
        self.entry_of_call.push(entry as u32);
    }

    /// Adds the calls of `other`, which were triaged under the same guard.
    pub(crate) fn append(&mut self, other: Self) {
        self.note_seen(other.texts_seen.into_iter());
        self.relative_paths += other.relative_paths;
        let mut renumbered = Vec::new();
        for (traits, triaged) in other.entries {
            renumbered.push(self.entries.insert_full(traits, triaged).0 as u32);
        }
        let entries = other.entry_of_call.iter();
        self.entry_of_call
            .extend(entries.map(|&entry| renumbered[entry as usize]));
    }

    pub(crate) fn len(&self) -> usize {
        self.entry_of_call.len()
    }

    pub(crate) fn get(&self, call: usize) -> Triage {
        self.triaged(call).triage
    }

    /// Whether a call's state is too long to send. That holds for some settled calls too.
    pub(crate) fn is_too_long(&self, call: usize) -> bool {
        self.triaged(call).is_too_long
    }

    pub(super) fn triaged(&self, call: usize) -> &Triaged {
        &self.entries[self.entry_of_call[call] as usize]
    }

    fn note_seen(&mut self, seen: impl Iterator<Item = bool>) {
        for (text, is_seen) in seen.enumerate() {
            match self.texts_seen.get_mut(text) {
                Some(seen_before) => *seen_before |= is_seen,
                None => self.texts_seen.push(is_seen),
            }
        }
    }
}
