//! The guard file: its questions, its state string, and its rules from text to decisions.

mod absent;
mod edit;
pub(crate) mod eval;
mod eval_table;
pub(crate) mod expr;
mod facts;
mod file;
#[cfg(test)]
pub(crate) mod generated;
mod load;
mod matcher;
mod params;
mod state;
mod sweep;
mod tool_names;
mod triage;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use absent::AbsentField;
pub use eval_table::*;
pub(crate) use file::{OnAllow, OnError};
pub(crate) use params::{Params, Settings};
pub(crate) use state::{State, Template};
pub(crate) use sweep::{Axis, Sweep};
pub use sweep::{SweepSpec, SweepValues};
pub(crate) use triage::{Triage, Triaged, Triages};

use crate::domain::{Decision, Field, Questions};
use crate::error::Result;
use crate::text::Source;
use eval::TextRules;
use expr::{Expr, ParamKey};
use facts::Facts;
use matcher::Matcher;

/// The built-in guard's file.
pub(crate) const COOKBOOK: &str = include_str!("cookbook.toml");
/// What a guard's `reasoning` can be.
pub(crate) const REASONING_MODES: [&str; 3] = ["off", "auto", "always"];

#[derive(Debug)]
pub(crate) struct Rule {
    pub name: String,
    pub when: Expr,
    /// `when` as the file has it.
    pub when_text: String,
    pub then: Decision,
}

/// A guard file, checked.
#[derive(Debug)]
pub(crate) struct Guard {
    /// What reports call it.
    pub name: String,
    pub path: Option<PathBuf>,
    /// The whole file, with LF line ends.
    pub text: Arc<str>,
    pub model: String,
    pub reasoning: String,
    pub questions: Questions,
    pub rules: Vec<Rule>,
    pub otherwise: Decision,
    pub params: Params,
    /// The file's values for the parameters.
    pub settings: Settings,
    pub sweep: Sweep,
    pub template: Template,
    pub max_state_chars: usize,
    matcher: Matcher,
    pub on_error: OnError,
    pub on_allow: OnAllow,
    pub eval: EvalTable,
    pub facts: Facts,
    text_rules: TextRules,
    /// Every [`Expr::id`] is below this.
    nodes: usize,
}

impl Guard {
    pub(crate) fn built_in() -> Self {
        let source = Source::from_text("built-in cookbook guard", COOKBOOK);
        Self::parse(&source).expect("the built-in guard is valid")
    }

    pub(crate) fn open(path: &Path) -> Result<Self> {
        let mut guard = Self::parse(&Source::open(path)?)?;
        guard.path = Some(path.into());
        Ok(guard)
    }

    /// Whether the matcher takes calls of this tool.
    pub(crate) fn judges(&self, tool: &str) -> bool {
        self.matcher.matches(tool)
    }

    /// The values under `[hook]`, by name.
    pub(crate) fn hook_table(&self) -> Vec<(&'static str, String)> {
        let on_allow = match self.on_allow {
            OnAllow::Allow => "allow",
            OnAllow::Pass => "pass",
        };
        let on_error = match self.on_error {
            OnError::Ask => "ask",
            OnError::Pass => "pass",
        };
        let mut table = vec![
            ("hook.on_allow", on_allow.into()),
            ("hook.on_error", on_error.into()),
        ];
        table.extend(
            self.matcher
                .written()
                .map(|text| ("hook.matcher", text.into())),
        );
        table
    }

    /// A range for a parameter that is now `value`: all that answers can be, and all that is swept.
    pub(crate) fn plausible_range(&self, key: ParamKey, value: f64) -> (f64, f64) {
        let mut from: f64 = 0.0;
        let mut to: f64 = 1.0;
        for column in self.numeric_columns_read() {
            to = to.max(self.questions.columns[column].max);
        }
        if !(from..=to).contains(&value) {
            // The parameter is on another scale than the answers, so look as far again beyond it.
            let beyond = (2.0 * value).clamp(f64::MIN, f64::MAX);
            from = from.min(beyond);
            to = to.max(beyond);
        }
        if let Some(axis) = self.sweep.axes.iter().find(|axis| axis.key == key) {
            let (least, greatest) = axis.range();
            from = from.min(least);
            to = to.max(greatest);
        }
        (from, to)
    }

    /// The two sides of each comparison in the rules, once each way round.
    pub(crate) fn compared_sides(&self) -> Vec<(&Expr, &Expr)> {
        let mut sides = Vec::new();
        for node in self.rules.iter().flat_map(|rule| rule.when.walk()) {
            if let (expr::Kind::Compare(_), [left, right]) = (node.kind, node.parts.as_slice()) {
                sides.extend([(left, right), (right, left)]);
            }
        }
        sides
    }

    /// The answer columns that reports show: each question's main one, and any that the rules read.
    pub(crate) fn columns_shown(&self) -> Vec<usize> {
        let read = self.columns_read();
        let mut columns: Vec<usize> = (0..self.questions.columns.len()).collect();
        columns.retain(|column| self.questions.columns[*column].is_main() || read.contains(column));
        columns
    }

    /// The answer columns that the rules read and that an answer may leave out.
    pub(crate) fn optional_columns(&self) -> Vec<usize> {
        let mut columns = self.columns_read();
        columns.retain(|&column| !self.questions.columns[column].is_main());
        columns
    }

    /// The answer columns that the rules read, in order.
    pub(crate) fn columns_read(&self) -> Vec<usize> {
        let mut columns: Vec<usize> = self
            .rules
            .iter()
            .flat_map(|rule| rule.when.columns())
            .collect();
        columns.sort_unstable();
        columns.dedup();
        columns
    }

    /// Those of them that hold a quantity, not a choice among options.
    pub(crate) fn numeric_columns_read(&self) -> Vec<usize> {
        let mut columns = self.columns_read();
        columns.retain(|&column| self.questions.columns[column].field != Field::Choice);
        columns
    }
}
