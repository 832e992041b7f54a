//! What many calls share. Each text, outcome and comparison is stored once, and known by its place.

use indexmap::IndexSet;
use serde::Serialize;

use super::json_bytes;
use crate::analysis::decisive::Decisive;
use crate::domain::Decision;
use crate::guard::Guard;
use crate::guard::eval::Cause;
use crate::report::words::clipped;
use crate::text::{inert, secrets};

/// Long texts are cut to the first of these lengths at which the page fits its size.
const TEXT_CHARS: [usize; 10] = [8000, 2000, 600, 300, 150, 100, 70, 40, 20, 10];

#[derive(Debug, Default, Serialize)]
pub(crate) struct Tables {
    #[serde(skip)]
    texts: Texts,
    /// The texts as the page has them, once their length is settled.
    #[serde(rename = "texts")]
    pub fitted_texts: Vec<String>,
    outcomes: IndexSet<OutcomeData>,
    hinges: IndexSet<Hinge>,
}

#[derive(Debug, Default)]
pub(crate) struct Texts(IndexSet<Text>);

#[derive(Debug, PartialEq, Eq, Hash)]
struct Text {
    text: String,
    may_be_cut: bool,
}

/// A decision, its cause, and the text of the rule if a rule is the cause. Where there is no
/// decision, the cause says why.
#[derive(Debug, PartialEq, Eq, Hash, Serialize)]
struct OutcomeData(Option<Decision>, usize, Option<usize>);

/// The comparison that a rule hinges on for some call.
#[derive(Debug, PartialEq, Eq, Hash, Serialize)]
struct Hinge {
    rule: usize,
    when: usize,
    then: Decision,
    text: usize,
    /// Whether the rule decided the call. If not, it only came near.
    decided: bool,
}

/// A hinge, and its comparison with one call's numbers.
#[derive(Debug, Serialize)]
pub(crate) struct Compared(usize, Option<String>);

/// Users' text with credentials masked and invisible characters spelled out.
pub(crate) fn shown(raw: &str) -> String {
    let masked = secrets::mask(raw);
    // One character more than the limit is kept, which tells that the text was cut.
    clipped(&inert::visible(&masked, &['\n', '\t']), TEXT_CHARS[0] + 1)
}

impl Tables {
    /// Adds a text that is never cut, such as a name.
    pub(crate) fn whole(&mut self, text: String) -> usize {
        let text = Text {
            text,
            may_be_cut: false,
        };
        self.texts.0.insert_full(text).0
    }

    /// Adds a text that may be cut to make the page fit.
    pub(crate) fn long(&mut self, text: String) -> usize {
        let text = Text {
            text,
            may_be_cut: true,
        };
        self.texts.0.insert_full(text).0
    }

    /// Adds an outcome whose cause is free text, such as a hook's reason.
    pub(crate) fn outcome(&mut self, got: Option<Decision>, cause: &str) -> usize {
        let outcome = OutcomeData(got, self.long(shown(cause)), None);
        self.outcomes.insert_full(outcome).0
    }

    pub(crate) fn rule_outcome(&mut self, cause: Cause, guard: &Guard) -> usize {
        let name = self.whole(inert::visible(cause.name(guard), &[]).into());
        let when = match cause {
            Cause::Rule(rule) => Some(self.whole(shown(&guard.rules[rule as usize].when_text))),
            _ => None,
        };
        let outcome = OutcomeData(Some(cause.decision(guard)), name, when);
        self.outcomes.insert_full(outcome).0
    }

    pub(crate) fn compared(&mut self, decisive: Decisive, guard: &Guard) -> Compared {
        let rule = &guard.rules[decisive.rule];
        let hinge = Hinge {
            rule: self.whole(inert::visible(&rule.name, &[]).into()),
            when: self.whole(shown(&rule.when_text)),
            then: rule.then,
            text: self.whole(shown(&decisive.text)),
            decided: decisive.decided,
        };
        Compared(self.hinges.insert_full(hinge).0, decisive.values)
    }

    pub(crate) fn take_texts(&mut self) -> Texts {
        std::mem::take(&mut self.texts)
    }
}

impl Texts {
    /// The room that the texts which are never cut take.
    pub(crate) fn uncut_bytes(&self) -> usize {
        json_bytes(&self.cut(0))
    }

    /// The texts, as long as `room` bytes allow, and the length that they were cut to if any was.
    pub(crate) fn cut_to_fit(&self, room: usize) -> (Vec<String>, Option<usize>) {
        let shortest = TEXT_CHARS[TEXT_CHARS.len() - 1];
        let fits = |&max_chars: &usize| json_bytes(&self.cut(max_chars)) <= room;
        let max_chars = TEXT_CHARS.into_iter().find(fits).unwrap_or(shortest);
        let is_cut = |text: &Text| text.may_be_cut && text.text.chars().count() > max_chars;
        (
            self.cut(max_chars),
            self.0.iter().any(is_cut).then_some(max_chars),
        )
    }

    fn cut(&self, max_chars: usize) -> Vec<String> {
        let mut texts = Vec::new();
        for Text { text, may_be_cut } in &self.0 {
            texts.push(if *may_be_cut {
                clipped(text, max_chars)
            } else {
                text.clone()
            });
        }
        texts
    }
}
