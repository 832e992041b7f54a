//! A checked expression. Defines are inlined and generators unrolled, so every node has one parent.

use std::borrow::Cow;
use std::sync::Arc;

use regex::Regex;

use crate::domain::Call;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Arith {
    Add,
    Subtract,
    Multiply,
    Divide,
    Max,
    Min,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Comparison {
    LessOrEqual,
    GreaterOrEqual,
    Equal,
    NotEqual,
    Less,
    Greater,
}

impl Comparison {
    /// Longer symbols come first, as a parser must try them.
    pub const ALL: [Self; 6] = [
        Self::LessOrEqual,
        Self::GreaterOrEqual,
        Self::Equal,
        Self::NotEqual,
        Self::Less,
        Self::Greater,
    ];

    pub fn symbol(self) -> &'static str {
        ["<=", ">=", "==", "!=", "<", ">"][self as usize]
    }
}

/// A parameter, or its value for one question: `SURE` or `SURE.secrets`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ParamKey {
    pub param: usize,
    pub question: Option<usize>,
}

impl ParamKey {
    pub fn bare(self) -> Self {
        Self {
            question: None,
            ..self
        }
    }
}

#[derive(Debug, Clone)]
pub struct Expr {
    /// Unique in its guard.
    pub id: usize,
    /// As the user wrote it, with generator variables filled in.
    pub label: Arc<str>,
    pub kind: Kind,
    pub parts: Vec<Expr>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Number(f64),
    Param(ParamKey),
    /// A column of the answers.
    Answer(usize),
    /// The parts combined from the left.
    Fold(Arith),
    /// The second part where the first holds, else 0.
    When,
    Truth(bool),
    /// An index into the guard's [`Fact`]s.
    Fact(usize),
    Compare(Comparison),
    /// The links of `a < b < c`, which must all hold.
    Chain,
    Not,
    /// `!=` on text, or `not in`. It negates as `not` does, but its questions count as reasons.
    Unlike,
    All,
    Any,
}

impl Expr {
    pub(super) fn new(kind: Kind, parts: Vec<Expr>) -> Self {
        Self {
            id: 0,
            label: Arc::default(),
            kind,
            parts,
        }
    }

    pub(super) fn leaf(kind: Kind) -> Self {
        Self::new(kind, Vec::new())
    }

    pub fn is_condition(&self) -> bool {
        !matches!(
            self.kind,
            Kind::Number(_) | Kind::Param(_) | Kind::Answer(_) | Kind::Fold(_) | Kind::When
        )
    }

    /// This node and all below it, in the order written.
    pub fn walk(&self) -> impl Iterator<Item = &Expr> {
        let mut stack = vec![self];
        std::iter::from_fn(move || {
            let next = stack.pop()?;
            stack.extend(next.parts.iter().rev());
            Some(next)
        })
    }

    /// The answer columns read at or below this node, with repeats.
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.walk().filter_map(|node| {
            if let Kind::Answer(column) = node.kind {
                Some(column)
            } else {
                None
            }
        })
    }
}

/// Text that is known without asking the model.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Text {
    Literal(String),
    Tool,
    Task,
    Project,
    Input(Vec<String>),
}

impl Text {
    fn of<'a>(&'a self, call: &'a Call<'_>) -> Cow<'a, str> {
        match self {
            Self::Literal(text) => text.into(),
            Self::Tool => Cow::Borrowed(&call.tool),
            Self::Task => call.task_text().into(),
            Self::Project => call.project_text().into(),
            Self::Input(path) => call.input_field(path).into(),
        }
    }
}

/// A test on a call's text. It is settled when the call is read, so sweeps need no text.
#[derive(Debug, Clone)]
pub enum Fact {
    Equal(Text, Text),
    Within(Text, Text),
    Matches(Text, Regex),
}

impl Fact {
    pub fn holds(&self, call: &Call<'_>) -> bool {
        match self {
            Self::Equal(left, right) => left.of(call) == right.of(call),
            Self::Within(part, whole) => whole.of(call).contains(&*part.of(call)),
            Self::Matches(text, regex) => {
                // Python's `$` also matches before a last newline.
                let text = text.of(call);
                regex.is_match(&text)
                    || text
                        .strip_suffix('\n')
                        .is_some_and(|text| regex.is_match(text))
            }
        }
    }

    pub(super) fn is_constant(&self) -> bool {
        use Text::Literal;
        matches!(
            self,
            Self::Equal(Literal(_), Literal(_))
                | Self::Within(Literal(_), Literal(_))
                | Self::Matches(Literal(_), _)
        )
    }
}
