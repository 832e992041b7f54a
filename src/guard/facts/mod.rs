//! Facts: the tests that rules make on a call's text.
//!
//! They are all worked out when a call is read, so that sweeps and tuning need no text.

mod commands;
mod needles;
mod pattern;

use std::borrow::Cow;
use std::slice;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use crate::domain::Call;
use crate::domain::tool::{absolute_path, has_absolute_path, written_path_field};
use crate::error::Result;
use crate::shell::Script;
use crate::text::Lossy;
use commands::ShellTests;
use needles::Sieve;
pub(crate) use pattern::Pattern;

/// Text that is known without asking the model.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Text {
    Literal(String),
    Tool,
    Task,
    Project,
    /// The field at this path in the call's input.
    Input(Vec<String>),
}

impl Text {
    fn of<'a>(&'a self, call: &'a Call<'_>) -> Cow<'a, str> {
        match self {
            Self::Literal(text) => text.into(),
            Self::Tool => Cow::Borrowed(&call.tool),
            Self::Task => call.task_text().into(),
            Self::Project => call.project_text().into(),
            Self::Input(path) => {
                let text = call.input_field(path);
                let may_have_escapes = text.starts_with(['{', '[']) && text.contains('\\');
                if may_have_escapes && !call.input_json(path).starts_with('"') {
                    return unescaped(&text).into();
                }
                match &call.cwd {
                    Some(cwd) if self.is_file_path(call, &text) => absolute_path(&text, cwd).into(),
                    _ => text.into(),
                }
            }
        }
    }

    /// Whether this names the file that the call reads or writes, which the hook sees as an absolute path.
    fn is_file_path(&self, call: &Call<'_>, text: &str) -> bool {
        let field = match written_path_field(&call.tool) {
            Some(field) => field,
            None if has_absolute_path(&call.tool) => "file_path",
            None => return false,
        };
        matches!(self, Self::Input(path) if path == &[field]) && !text.is_empty()
    }
}

/// JSON with each string's own characters between its quotes, so that a line break is one.
fn unescaped(mut json: &str) -> String {
    let mut text = String::with_capacity(json.len());
    while let Some(start) = json.find('"') {
        let mut strings = serde_json::Deserializer::from_str(&json[start..]).into_iter();
        let Some(Ok(Lossy(string))) = strings.next() else {
            break;
        };
        text.extend([&json[..=start], &string, "\""]);
        json = &json[start + strings.byte_offset()..];
    }
    text + json
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Fact {
    Equal(Text, Text),
    /// The first text occurs in the second.
    Within(Text, Text),
    Matches(Text, Arc<Pattern>),
    /// A command that was found passes `runs`.
    Runs(Vec<Arc<Pattern>>),
    /// All that was found passes `only_runs`.
    OnlyRuns(Vec<Arc<Pattern>>),
    /// The command may run more than was found.
    Unreadable,
}

impl Fact {
    /// Whether it holds, if that is the same for every call.
    pub(crate) fn constant(&self) -> Option<bool> {
        use Text::Literal;
        match self {
            Self::Equal(Literal(left), Literal(right)) => Some(left == right),
            Self::Within(Literal(part), Literal(whole)) => Some(whole.contains(part)),
            Self::Matches(Literal(text), pattern) => Some(pattern.is_match(text)),
            _ => None,
        }
    }
}

/// A test on two texts, all by their positions.
#[derive(Debug, Clone, Copy)]
struct Pair {
    fact: usize,
    left: usize,
    right: usize,
}

/// All the regexes that are tried on one text.
#[derive(Debug)]
struct Search {
    text: usize,
    sieve: Sieve,
    /// Each pattern, after the fact that it stands for.
    patterns: Vec<(usize, Arc<Pattern>)>,
}

/// A guard's facts, arranged so that each text is taken from a call once.
#[derive(Debug)]
pub(crate) struct Facts {
    list: Vec<Fact>,
    texts: IndexSet<Text>,
    equal: Vec<Pair>,
    within: Vec<Pair>,
    searches: Vec<Search>,
    /// A guard that has no test on commands parses nothing.
    shell: Option<ShellTests>,
}

impl Facts {
    pub(crate) fn new(list: Vec<Fact>) -> Result<Self> {
        let mut texts = IndexSet::new();
        let mut position = |text: &Text| texts.insert_full(text.clone()).0;
        let mut equal = Vec::new();
        let mut within = Vec::new();
        let mut runs = Vec::new();
        let mut only_runs = Vec::new();
        let mut unreadable = None;
        let mut patterns_by_text: IndexMap<usize, Vec<(usize, Arc<Pattern>)>> = IndexMap::new();
        for (fact, test) in list.iter().enumerate() {
            match test {
                Fact::Equal(left, right) => equal.push(Pair {
                    fact,
                    left: position(left),
                    right: position(right),
                }),
                Fact::Within(part, whole) => within.push(Pair {
                    fact,
                    left: position(part),
                    right: position(whole),
                }),
                Fact::Matches(text, pattern) => {
                    let patterns = patterns_by_text.entry(position(text)).or_default();
                    patterns.push((fact, pattern.clone()));
                }
                Fact::Runs(patterns) => runs.push((fact, patterns.clone())),
                Fact::OnlyRuns(patterns) => only_runs.push((fact, patterns.clone())),
                Fact::Unreadable => {
                    let line = position(&Text::Input(vec![commands::FIELD.into()]));
                    unreadable = Some((fact, line));
                }
            }
        }
        let mut searches = Vec::new();
        for (text, patterns) in patterns_by_text {
            let sieve = Sieve::new(patterns.iter().map(|(_, pattern)| slice::from_ref(pattern)))?;
            searches.push(Search {
                text,
                sieve,
                patterns,
            });
        }
        let shell = unreadable.map(|(fact, line)| ShellTests::new(line, fact, runs, only_runs));
        Ok(Self {
            shell: shell.transpose()?,
            list,
            texts,
            equal,
            within,
            searches,
        })
    }

    pub(crate) fn len(&self) -> usize {
        self.list.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Fact> {
        self.list.iter()
    }

    /// What a call's command runs, if a fact asks.
    pub(crate) fn script_of(&self, call: &Call<'_>) -> Option<Script> {
        let texts = self.read(call);
        Some(commands::read(call, &texts[self.shell.as_ref()?.line]))
    }

    /// Every text that a fact reads.
    pub(crate) fn texts(&self) -> impl ExactSizeIterator<Item = &Text> {
        self.texts.iter()
    }

    /// What each of [`Self::texts`] is for a call.
    pub(crate) fn read<'a>(&'a self, call: &'a Call<'_>) -> Vec<Cow<'a, str>> {
        self.texts.iter().map(|text| text.of(call)).collect()
    }

    /// Whether some fact would come out otherwise if the call's `file_path` were absolute.
    pub(crate) fn hinge_on_relative_path(&self, call: &Call<'_>, texts: &[Cow<'_, str>]) -> bool {
        let is_relative = |(source, text): (&Text, &Cow<'_, str>)| {
            source.is_file_path(call, text)
                && !text.starts_with(['/', '\\', '~'])
                && !text.contains(':')
        };
        let Some(position) = self.texts.iter().zip(texts).position(is_relative) else {
            return false;
        };
        let mut anchored = texts.to_vec();
        anchored[position] = absolute_path(&texts[position], "/folder").into();
        self.holding(call, &anchored) != self.holding(call, texts)
    }

    /// The positions of the facts that hold for the `texts` that [`Self::read`] gave.
    pub(crate) fn holding(&self, call: &Call<'_>, texts: &[Cow<'_, str>]) -> Vec<usize> {
        let mut holding = Vec::new();
        for pair in &self.equal {
            if texts[pair.left] == texts[pair.right] {
                holding.push(pair.fact);
            }
        }
        for pair in &self.within {
            if texts[pair.right].contains(&*texts[pair.left]) {
                holding.push(pair.fact);
            }
        }
        for search in &self.searches {
            let text = &texts[search.text];
            for candidate in search.sieve.candidates(text) {
                let (fact, pattern) = &search.patterns[candidate];
                if pattern.is_match(text) {
                    holding.push(*fact);
                }
            }
        }
        if let Some(shell) = &self.shell {
            shell.add_holding(&commands::read(call, &texts[shell.line]), &mut holding);
        }
        holding
    }
}
