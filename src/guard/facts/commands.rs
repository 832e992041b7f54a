//! `runs` and `only_runs`: tests on the commands that a call's line runs.

use std::sync::Arc;

use super::needles::Sieve;
use super::pattern::Pattern;
use crate::domain::Call;
use crate::error::Result;
use crate::shell::{self, Command, Script, Unreadable, Word};

/// The field of the input that holds the line.
pub(super) const FIELD: &str = "command";

/// A fact's position, and its patterns.
type Test = (usize, Vec<Arc<Pattern>>);

/// All of a guard's tests on commands, so that a line is parsed once for them.
#[derive(Debug)]
pub(super) struct ShellTests {
    /// The line's position among the texts that facts read.
    pub line: usize,
    /// The position of the fact that the line can't all be read.
    unreadable: usize,
    runs: Vec<Test>,
    only_runs: Vec<Test>,
    /// It has each of `runs`, and then each pattern of `only_runs`.
    sieve: Sieve,
}

impl ShellTests {
    pub(super) fn new(
        line: usize,
        unreadable: usize,
        runs: Vec<Test>,
        only_runs: Vec<Test>,
    ) -> Result<Self> {
        let together = runs.iter().map(|(_, patterns)| patterns.as_slice());
        let apart = only_runs
            .iter()
            .flat_map(|(_, patterns)| patterns.chunks(1));
        Ok(Self {
            line,
            unreadable,
            sieve: Sieve::new(together.chain(apart))?,
            runs,
            only_runs,
        })
    }

    /// Adds the positions of the facts that hold for `script`.
    pub(super) fn add_holding(&self, script: &Script, holding: &mut Vec<usize>) {
        if script.unreadable.is_some() {
            holding.push(self.unreadable);
        }
        let mut candidates = self
            .sieve
            .candidates(&all_words(script))
            .into_iter()
            .peekable();
        while let Some(candidate) = candidates.next_if(|&next| next < self.runs.len()) {
            let (fact, patterns) = &self.runs[candidate];
            if runs(script, patterns) {
                holding.push(*fact);
            }
        }
        let mut first = self.runs.len();
        for (fact, patterns) in &self.only_runs {
            let mut possible = Vec::new();
            while let Some(candidate) = candidates.next_if(|&next| next < first + patterns.len()) {
                possible.push(&*patterns[candidate - first]);
            }
            if only_runs(script, &possible) {
                holding.push(*fact);
            }
            first += patterns.len();
        }
    }
}

/// What `line`, which is the call's command, runs.
pub(super) fn read(call: &Call<'_>, line: &str) -> Script {
    if line.is_empty() {
        return Script::default();
    }
    let is_text = !line.starts_with(['[', '{']) || call.input_json(&[FIELD]).starts_with('"');
    if call.tool == "PowerShell" || !is_text {
        return Script {
            unreadable: Some(Unreadable::NotBash),
            ..Script::default()
        };
    }
    shell::read(line)
}

/// A text that holds every needle that a test on the script could need.
fn all_words(script: &Script) -> String {
    let mut text = String::new();
    for word in script.commands.iter().flat_map(|command| &command.words) {
        text += &word.text;
        text.push(' ');
    }
    text
}

/// Whether a command has the first pattern as its program, and an argument for each other one.
fn runs(script: &Script, patterns: &[Arc<Pattern>]) -> bool {
    script.commands.iter().any(|command| {
        let has_argument = |pattern: &Arc<Pattern>| {
            let mut arguments = command.arguments().iter();
            arguments.any(|argument| pattern.is_match(&argument.text))
        };
        patterns[0].is_match(command.program()) && patterns[1..].iter().all(has_argument)
    })
}

/// Whether all that could be read of the script passes `only_runs`.
fn only_runs(script: &Script, patterns: &[&Pattern]) -> bool {
    let is_empty = script.commands.is_empty() && script.unreadable.is_none();
    let mut commands = script.commands.iter();
    !is_empty
        && !script.assigns
        && !script.writes
        && commands.all(|command| is_listed(script, command, patterns))
}

fn is_listed(script: &Script, command: &Command, patterns: &[&Pattern]) -> bool {
    if !command.words[0].is_literal() {
        return false;
    }
    let line = as_line(&command.words);
    if patterns.iter().any(|pattern| pattern.is_match(&line)) {
        return true;
    }
    // `sudo ls` vouches for that `ls`. But `find` must not vouch for whatever its `-exec` runs.
    let Some(place) = command.wrapped else {
        return false;
    };
    let words = &script.commands[place.command].words;
    let (whole, before) = (as_line(words), as_line(&words[..place.word]));
    patterns
        .iter()
        .any(|pattern| pattern.is_match(&whole) && !pattern.is_match(&before))
}

/// The words with spaces between them. White space inside a word must not pass for such a space.
fn as_line(words: &[Word]) -> String {
    let mut line = String::new();
    for word in words {
        line.extend(
            word.text
                .chars()
                .map(|c| if c.is_whitespace() { '\0' } else { c }),
        );
        line.push(' ');
    }
    line.pop();
    line
}
