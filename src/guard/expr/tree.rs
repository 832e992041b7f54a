//! A checked expression. Defines are inlined and generators unrolled, so every node has one parent.

use std::sync::Arc;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Arith {
    Add,
    Subtract,
    Multiply,
    Divide,
    Max,
    Min,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Comparison {
    LessOrEqual,
    GreaterOrEqual,
    Equal,
    NotEqual,
    Less,
    Greater,
}

impl Comparison {
    /// Longer symbols come first, as a parser must try them.
    pub(crate) const ALL: [Self; 6] = [
        Self::LessOrEqual,
        Self::GreaterOrEqual,
        Self::Equal,
        Self::NotEqual,
        Self::Less,
        Self::Greater,
    ];

    pub(crate) fn symbol(self) -> &'static str {
        match self {
            Self::LessOrEqual => "<=",
            Self::GreaterOrEqual => ">=",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::Greater => ">",
        }
    }
}

/// A parameter, or its value for one question: `SURE` or `SURE.secrets`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ParamKey {
    pub param: usize,
    pub question: Option<usize>,
}

impl ParamKey {
    pub(crate) fn bare(self) -> Self {
        Self {
            question: None,
            ..self
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Expr {
    /// Unique in its guard.
    pub id: usize,
    /// As the user wrote it, with generator variables filled in.
    pub label: Arc<str>,
    pub kind: Kind,
    pub parts: Vec<Expr>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Number(f64),
    Param(ParamKey),
    /// A column of the answers.
    Answer(usize),
    /// The parts combined from the left.
    Fold(Arith),
    /// The second part where the first holds, else 0.
    When,
    Truth(bool),
    /// An index into the guard's facts.
    Fact(usize),
    /// What a command does in the part that can't be read. It is in doubt where this fact holds, and
    /// false elsewhere.
    Unread(usize),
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

    pub(crate) fn is_condition(&self) -> bool {
        !matches!(
            self.kind,
            Kind::Number(_) | Kind::Param(_) | Kind::Answer(_) | Kind::Fold(_) | Kind::When
        )
    }

    /// Whether this very node is an answer or a parameter.
    pub(crate) fn is_unknown_from_text(&self) -> bool {
        matches!(self.kind, Kind::Answer(_) | Kind::Param(_))
    }

    /// This node and all below it, in the order written.
    pub(crate) fn walk(&self) -> impl Iterator<Item = &Expr> {
        let mut stack = vec![self];
        std::iter::from_fn(move || {
            let next = stack.pop()?;
            stack.extend(next.parts.iter().rev());
            Some(next)
        })
    }

    /// The fact that puts this node in doubt, if `runs` or `only_runs` is at or below it.
    pub(crate) fn unread_fact(&self) -> Option<usize> {
        self.walk().find_map(|node| match node.kind {
            Kind::Unread(fact) => Some(fact),
            _ => None,
        })
    }

    /// The answer columns read at or below this node, with repeats.
    pub(crate) fn columns(&self) -> impl Iterator<Item = usize> {
        self.walk().filter_map(|node| match node.kind {
            Kind::Answer(column) => Some(column),
            _ => None,
        })
    }

    pub(super) fn labelled(self, label: Arc<str>) -> Self {
        Self { label, ..self }
    }
}
