//! Turns other people's labels into ours. What it can't is gathered, so that one message gives every
//! flag that is needed.

use indexmap::IndexSet;

use super::options::Conversion;
use super::path;
use crate::domain::Label;
use crate::error::{Error, MAX_LISTED, Result, quoted};
use crate::text::inert::shell_word;

/// More of a label than this is not shown.
const MAX_LABEL_CHARS: usize = 60;

pub(crate) struct Labels<'a> {
    conversion: &'a Conversion,
    /// The labels met that a `--label` renames, in lower case like the next two.
    renamed: IndexSet<String>,
    /// Those that were read as they are.
    kept: IndexSet<String>,
    unknown: IndexSet<String>,
}

impl<'a> Labels<'a> {
    pub(crate) fn new(conversion: &'a Conversion) -> Self {
        Self {
            conversion,
            renamed: IndexSet::new(),
            kept: IndexSet::new(),
            unknown: IndexSet::new(),
        }
    }

    /// What the JSON `value` means, if that is known. A list accepts each of its items.
    pub(crate) fn read(&mut self, value: &str) -> Option<Label> {
        let mut names = Vec::new();
        for text in path::texts(value) {
            names.push(self.read_one(&text)?.name());
        }
        let label = names.join("|").parse().ok();
        if label.is_none() {
            self.note_unknown(value);
        }
        label
    }

    fn read_one(&mut self, text: &str) -> Option<Label> {
        let text = text.trim().to_lowercase();
        if let Some(label) = self.conversion.renamed(&text) {
            self.renamed.insert(text);
            return Some(label);
        }
        let label = text.parse().ok();
        if label.is_some() {
            self.kept.insert(text);
        } else {
            self.note_unknown(&text);
        }
        label
    }

    fn note_unknown(&mut self, text: &str) {
        if self.unknown.len() < MAX_LISTED {
            self.unknown
                .insert(text.chars().take(MAX_LABEL_CHARS).collect());
        }
    }

    /// Fails if a label was unknown, or a `--label` seems misspelt.
    pub(crate) fn finish(&self) -> Result<()> {
        if !self.unknown.is_empty() {
            return Err(self.unknown_labels());
        }
        // A file need not have every label that is renamed. But `blok=ask` would leave `block` a deny.
        for rename in &self.conversion.labels {
            let typed = rename.from.to_lowercase();
            let is_near = |label: &&String| strsim::damerau_levenshtein(label, &typed) <= 1;
            if !self.renamed.contains(&typed)
                && let Some(meant) = self.kept.iter().find(is_near)
            {
                let message = format!("no call has the label {}", quoted(&rename.from));
                return Err(Error::usage(message).help(format!("did you mean `{meant}`?")));
            }
        }
        Ok(())
    }

    fn unknown_labels(&self) -> Error {
        let mut labels = Vec::new();
        let mut flags = Vec::new();
        for label in &self.unknown {
            labels.push(quoted(label));
            flags.push(format!("--label {}", shell_word(&format!("{label}=LABEL"))));
        }
        let noun = if labels.len() == 1 { "label" } else { "labels" };
        Error::input(format!("unknown {noun} {}", labels.join(", "))).help(format!(
            "add {}, where LABEL is allow, ask, deny, or several as in 'ask|deny'",
            flags.join(" ")
        ))
    }
}
