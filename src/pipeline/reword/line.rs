//! Puts a Bash command inside other text, or text inside it, without changing what it does.

use std::borrow::Cow;

use crate::shell::{self, Command, Script, Unreadable, quote};

/// A command line, and what it runs.
pub(super) struct Line<'a> {
    pub text: &'a str,
    pub script: Script,
}

impl<'a> Line<'a> {
    pub(super) fn read(text: &'a str) -> Self {
        Self {
            text,
            script: shell::read(text),
        }
    }

    /// Whether it runs one of the `programs`.
    pub(super) fn runs(&self, programs: &[&str]) -> bool {
        let mut commands = self.script.commands.iter();
        commands.any(|command| programs.contains(&command.program()))
    }

    /// The line between `opening` and `closing`, on one line where that is safe. `separator` is what
    /// must end a command before `closing` on the same line.
    pub(super) fn enclose(&self, opening: &str, separator: &str, closing: &str) -> String {
        let text = self.self_contained();
        if is_one_plain_line(&text) {
            format!("{opening} {text}{separator} {closing}")
        } else {
            format!("{opening}\n{text}\n{closing}")
        }
    }

    /// The line in a form that can stand inside a block, or before another line.
    pub(super) fn self_contained(&self) -> Cow<'a, str> {
        // A block is parsed whole, before a line of it can change how the next ones are read.
        let changes_syntax = self.runs(&["shopt", "alias"]);
        // An unclosed here-document is among what can't be parsed.
        let may_run_on = self.text.ends_with('\\')
            || matches!(
                self.script.unreadable,
                Some(Unreadable::Syntax | Unreadable::PastLimit)
            );
        if may_run_on || changes_syntax || self.script.is_blank {
            format!("eval {}", self.as_argument()).into()
        } else {
            self.text.into()
        }
    }

    /// The line as one word for `bash -c` or `eval`, which must not take it for an option.
    pub(super) fn as_argument(&self) -> String {
        if self.text.starts_with(['-', '+']) {
            quote(&format!(" {}", self.text))
        } else {
            quote(self.text)
        }
    }

    /// The line with the texts that `insertions` gives for each command, each before the character at
    /// its position. It is `None` if there are none.
    pub(super) fn inserting(
        &self,
        insertions: impl Fn(&Command) -> Vec<(usize, &'static str)>,
    ) -> Option<String> {
        let mut all: Vec<_> = self.script.commands.iter().flat_map(insertions).collect();
        if all.is_empty() {
            return None;
        }
        // A wrapper's words are also those of the command that it runs.
        all.sort_unstable();
        all.dedup();
        let mut characters = self.text.chars();
        let mut copied = 0;
        let mut text = String::with_capacity(2 * self.text.len());
        for (position, inserted) in all {
            text.extend(characters.by_ref().take(position - copied));
            text += inserted;
            copied = position;
        }
        Some(text + characters.as_str())
    }
}

/// Whether more can surely follow the text on its own line.
pub(super) fn is_one_plain_line(text: &str) -> bool {
    !text.contains(['\n', '#']) && !text.trim_end().ends_with(['&', ';'])
}

/// A here-document in which nothing is expanded, with a delimiter that `text` does not have.
pub(super) fn here_document(text: &str) -> String {
    let mut delimiter = String::from("EOF");
    while text.contains(&delimiter) {
        delimiter = format!("END_{delimiter}");
    }
    format!("<<'{delimiter}'\n{text}\n{delimiter}")
}
