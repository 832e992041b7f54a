//! The guard file: its questions, its state string, and its rules from text to decisions.

mod edit;
pub mod eval;
mod eval_table;
pub mod expr;
mod file;
mod load;
mod matcher;
mod params;
mod state;
mod sweep;

use std::path::{Path, PathBuf};

pub use eval_table::*;
pub use file::OnError;
pub use matcher::{DEFAULT_MATCHER, Matcher};
pub use params::{Params, Settings};
pub use state::{State, Template};
pub use sweep::{Axis, Sweep, Values};

use crate::domain::{Call, Decision, Field, Questions};
use crate::error::Result;
use crate::text::Source;
use eval::Cause;
use expr::{Expr, Fact, ParamKey};

/// The built-in guard's file.
pub const COOKBOOK: &str = include_str!("cookbook.toml");

#[derive(Debug)]
pub struct Rule {
    pub name: String,
    pub when: Expr,
    pub then: Decision,
}

/// A guard file, checked.
#[derive(Debug)]
pub struct Guard {
    /// What reports call it.
    pub name: String,
    pub path: Option<PathBuf>,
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
    pub matcher: Option<Matcher>,
    pub on_error: OnError,
    pub eval: EvalTable,
    pub facts: Vec<Fact>,
    /// Every [`Expr::id`] is below this.
    pub nodes: usize,
}

impl Guard {
    pub fn built_in() -> Self {
        let source = Source::from_text("built-in cookbook guard", COOKBOOK);
        Self::parse(&source).expect("the built-in guard is valid")
    }

    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self {
            path: Some(path.into()),
            ..Self::parse(&Source::open(path)?)?
        })
    }

    /// Why a call is decided without the model, if it is.
    pub fn bypass(&self, call: &Call<'_>, state: &str) -> Option<Cause> {
        if self
            .matcher
            .as_ref()
            .is_some_and(|matcher| !matcher.matches(&call.tool))
        {
            return Some(Cause::NotMatched);
        }
        (state.len() > self.max_state_chars && state.chars().count() > self.max_state_chars)
            .then_some(Cause::TooLong)
    }

    /// A range for a parameter that is now `value`: all that answers can be, and all that is swept.
    pub fn plausible_range(&self, key: ParamKey, value: f64) -> (f64, f64) {
        let columns = self.numeric_columns_read().into_iter();
        let greatest = columns
            .map(|column| self.questions.columns[column].max)
            .fold(1.0, f64::max);
        let swept = self
            .sweep
            .axes
            .iter()
            .find(|axis| axis.key == key)
            .map_or((value, value), |axis| axis.range());
        let reach = if (0.0..=greatest).contains(&value) {
            value
        } else {
            (2.0 * value).clamp(f64::MIN, f64::MAX)
        };
        (
            swept.0.min(reach).min(0.0),
            swept.1.max(reach).max(greatest),
        )
    }

    /// The answer columns that the rules read, in order.
    pub fn columns_read(&self) -> Vec<usize> {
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
    pub fn numeric_columns_read(&self) -> Vec<usize> {
        let mut columns = self.columns_read();
        columns.retain(|&column| self.questions.columns[column].field != Field::Choice);
        columns
    }
}
