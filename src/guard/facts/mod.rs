//! Facts: the tests that rules make on a call's text.
//!
//! They are all worked out when a call is read, so that sweeps and tuning need no text.

mod needles;
mod pattern;

use std::borrow::Cow;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use crate::domain::Call;
use crate::domain::tool::{absolute_path, has_absolute_path};
use crate::error::Result;
use needles::PatternSet;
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
                match &call.cwd {
                    Some(cwd) if self.is_file_path(call, &text) => absolute_path(&text, cwd).into(),
                    _ => text.into(),
                }
            }
        }
    }

    /// Whether this is a path that an agent makes absolute before the hook sees it.
    fn is_file_path(&self, call: &Call<'_>, text: &str) -> bool {
        matches!(self, Self::Input(path) if path == &["file_path"])
            && !text.is_empty()
            && has_absolute_path(&call.tool)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Fact {
    Equal(Text, Text),
    /// The first text occurs in the second.
    Within(Text, Text),
    Matches(Text, Arc<Pattern>),
}

impl Fact {
    /// Works out this fact alone. [`Facts::read`] is faster for several.
    pub(crate) fn holds(&self, call: &Call<'_>) -> bool {
        match self {
            Self::Equal(left, right) => left.of(call) == right.of(call),
            Self::Within(part, whole) => whole.of(call).contains(&*part.of(call)),
            Self::Matches(text, pattern) => pattern.is_match(&text.of(call)),
        }
    }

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
    patterns: PatternSet,
    /// The fact that each pattern stands for.
    facts: Vec<usize>,
}

/// A guard's facts, arranged so that each text is taken from a call once.
#[derive(Debug)]
pub(crate) struct Facts {
    list: Vec<Fact>,
    texts: IndexSet<Text>,
    equal: Vec<Pair>,
    within: Vec<Pair>,
    searches: Vec<Search>,
}

impl Facts {
    pub(crate) fn new(list: Vec<Fact>) -> Result<Self> {
        let mut texts = IndexSet::new();
        let mut position = |text: &Text| texts.insert_full(text.clone()).0;
        let mut equal = Vec::new();
        let mut within = Vec::new();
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
            }
        }
        let mut searches = Vec::new();
        for (text, patterns) in patterns_by_text {
            let (facts, patterns) = patterns.into_iter().unzip();
            searches.push(Search {
                text,
                patterns: PatternSet::new(patterns)?,
                facts,
            });
        }
        Ok(Self {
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
        self.holding(&anchored) != self.holding(texts)
    }

    /// The positions of the facts that hold for the `texts` that [`Self::read`] gave.
    pub(crate) fn holding(&self, texts: &[Cow<'_, str>]) -> Vec<usize> {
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
            for pattern in search.patterns.matching(&texts[search.text]) {
                holding.push(search.facts[pattern]);
            }
        }
        holding
    }
}
