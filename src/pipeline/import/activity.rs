//! What the logs say that the hook did, or would have done. Every logged call counts, duplicates too.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::domain::{Call, Decision};
use crate::pipeline::hook::log::LogLine;

/// Limits on how many different texts are counted, so that a log of any size fits in memory.
const MAX_KINDS: usize = 10_000;
const MAX_EXAMPLES: usize = 20;
const MAX_TEXT_CHARS: usize = 200;

#[derive(Debug, Default)]
pub(crate) struct Activity {
    pub calls: usize,
    /// Calls that were logged in shadow mode.
    pub shadowed: usize,
    pub prompts: usize,
    pub denials: usize,
    pub failures: usize,
    /// Lines with a decision and no call to import.
    pub without_call: usize,
    /// How many calls took each number of milliseconds.
    latencies: BTreeMap<u32, usize>,
    interrupted: HashMap<String, Interrupted>,
    failure_causes: Counter,
}

/// The interrupted calls of one kind, such as `git push`.
#[derive(Debug, Default)]
struct Interrupted {
    prompts: usize,
    denials: usize,
    examples: Counter,
}

/// A kind of call that the guard often interrupts.
#[derive(Debug)]
pub(crate) struct Common<'a> {
    pub kind: &'a str,
    pub prompts: usize,
    pub denials: usize,
    pub example: &'a str,
}

impl Activity {
    /// `call` is the entry's call, masked.
    pub(super) fn count(&mut self, entry: &LogLine, call: Option<&Call<'_>>) {
        self.calls += 1;
        self.shadowed += usize::from(entry.shadow);
        self.prompts += usize::from(entry.decision == Decision::Ask);
        self.denials += usize::from(entry.decision == Decision::Deny);
        *self.latencies.entry(entry.ms).or_default() += 1;
        if let Some(cause) = &entry.failure {
            self.failures += 1;
            self.failure_causes.add(cause, MAX_KINDS);
        }
        match call {
            Some(call) if entry.decision != Decision::Allow => {
                self.count_interrupted(call, entry.decision);
            }
            Some(_) => {}
            None => self.without_call += 1,
        }
    }

    fn count_interrupted(&mut self, call: &Call<'_>, decision: Decision) {
        if self.interrupted.len() >= MAX_KINDS {
            self.forget_rare_kinds();
        }
        let interrupted = self.interrupted.entry(kind_of(call)).or_default();
        interrupted.prompts += usize::from(decision == Decision::Ask);
        interrupted.denials += usize::from(decision == Decision::Deny);
        interrupted.examples.add(&call.text(), MAX_EXAMPLES);
    }

    /// Makes room, so that a command that first shows late in the log is still counted.
    fn forget_rare_kinds(&mut self) {
        let common = self.commonest_interrupted(MAX_KINDS / 2);
        let least = common.last().map_or(0, |it| it.prompts + it.denials);
        self.interrupted
            .retain(|_, kind| kind.prompts + kind.denials > least);
    }

    /// The milliseconds within which the hook answered `percent` of the calls.
    pub(crate) fn latency(&self, percent: usize) -> u32 {
        let wanted = (self.calls * percent).div_ceil(100);
        let mut seen = 0;
        for (&millis, &calls) in &self.latencies {
            seen += calls;
            if seen >= wanted {
                return millis;
            }
        }
        0
    }

    pub(crate) fn commonest_interrupted(&self, count: usize) -> Vec<Common<'_>> {
        let mut kinds = Vec::new();
        for (kind, interrupted) in &self.interrupted {
            let examples = interrupted.examples.commonest(1);
            kinds.push(Common {
                kind,
                prompts: interrupted.prompts,
                denials: interrupted.denials,
                example: examples.first().map_or("", |(text, _)| text),
            });
        }
        kinds.sort_by_key(|it| (std::cmp::Reverse(it.prompts + it.denials), it.kind));
        kinds.truncate(count);
        kinds
    }

    /// Each cause, and how many calls failed of it.
    pub(crate) fn commonest_failures(&self, count: usize) -> Vec<(&str, usize)> {
        self.failure_causes.commonest(count)
    }
}

/// For a command, its program and subcommand, as in `git push`. For any other call, its tool.
fn kind_of(call: &Call<'_>) -> String {
    let whole = call.input_field(&["command"]);
    // Agents often go to a folder first, which says nothing about the call.
    let command = match whole.split_once("&&") {
        Some((first, rest)) if first.starts_with("cd ") => rest,
        _ => &whole,
    };
    let mut words = command.trim_start_matches('(').split_whitespace();
    let Some(program) = words.find(|word| !word.contains('=')) else {
        return start_of(&call.tool);
    };
    let is_subcommand = |word: &&str| {
        !word.starts_with('-') && word.chars().all(|c| c.is_ascii_lowercase() || c == '-')
    };
    match words.next().filter(is_subcommand) {
        Some(subcommand) => start_of(&format!("{program} {subcommand}")),
        None => start_of(program),
    }
}

fn start_of(text: &str) -> String {
    text.chars().take(MAX_TEXT_CHARS).collect()
}

/// How often each text came up.
#[derive(Debug, Default)]
struct Counter(BTreeMap<String, usize>);

impl Counter {
    /// Once there are `limit` different texts, a new one is not counted.
    fn add(&mut self, text: &str, limit: usize) {
        let text = start_of(text);
        if self.0.len() < limit || self.0.contains_key(&text) {
            *self.0.entry(text).or_default() += 1;
        }
    }

    fn commonest(&self, count: usize) -> Vec<(&str, usize)> {
        let mut texts: Vec<_> = self.0.iter().map(|(text, &n)| (text.as_str(), n)).collect();
        texts.sort_by_key(|&(_, times)| std::cmp::Reverse(times));
        texts.truncate(count);
        texts
    }
}
