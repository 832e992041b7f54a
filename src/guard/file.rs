//! The guard file as TOML has it.

use indexmap::IndexMap;
use serde::Deserialize;
use toml::{Spanned, Value};

use super::EvalTable;
use crate::domain::{Decision, Question, QuestionKind};
use crate::error::{Error, Result};

pub type Named<T> = IndexMap<Spanned<String>, Spanned<T>>;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GuardFile {
    pub model: Option<String>,
    pub reasoning: Option<Spanned<String>>,
    pub otherwise: Decision,
    pub state: Option<Spanned<String>>,
    pub max_state_chars: Option<usize>,
    #[serde(default)]
    pub params: Named<Value>,
    #[serde(default)]
    pub sweep: Named<Value>,
    #[serde(default)]
    pub groups: Named<Vec<Spanned<String>>>,
    #[serde(default)]
    pub define: Named<String>,
    #[serde(default)]
    pub questions: IndexMap<Spanned<String>, QuestionTable>,
    #[serde(default)]
    pub rules: Vec<RuleTable>,
    #[serde(default)]
    pub eval: EvalTable,
    #[serde(default)]
    pub hook: HookTable,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RuleTable {
    pub name: Spanned<String>,
    pub when: Spanned<String>,
    pub then: Decision,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HookTable {
    pub matcher: Option<Spanned<String>>,
    #[serde(default)]
    pub on_error: OnError,
}

/// What the hook does when it can't decide.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OnError {
    #[default]
    Ask,
    Pass,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct QuestionTable {
    r#type: QuestionType,
    instructions: String,
    criteria: Option<Value>,
    say: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum QuestionType {
    Noul,
    Choice,
    Score,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NoulCriteria {
    r#true: String,
    r#false: String,
}

impl QuestionTable {
    /// Checks the API's limits here, before any request is refused for them.
    pub fn into_question(self, name: &str) -> Result<Question> {
        if self.instructions.trim().is_empty() || self.instructions.chars().count() > 4000 {
            return Err(Error::input(
                "`instructions` must have 1 to 4000 characters",
            ));
        }
        let (kind, expected) = match self.r#type {
            QuestionType::Noul => (
                self.criteria
                    .map_or(Some(None), |criteria| {
                        criteria
                            .try_into()
                            .ok()
                            .map(|NoulCriteria { r#true, r#false }| Some((r#true, r#false)))
                    })
                    .map(QuestionKind::Noul),
                "absent, or { true = \"…\", false = \"…\" }",
            ),
            QuestionType::Choice => (
                self.criteria
                    .and_then(|criteria| criteria.try_into().ok())
                    .filter(|options: &IndexMap<String, String>| (2..=256).contains(&options.len()))
                    .map(QuestionKind::Choice),
                "a table of 2 to 256 options: { id = \"description\", … }",
            ),
            QuestionType::Score => (
                self.criteria
                    .and_then(|criteria| criteria.try_into().ok())
                    .filter(|levels: &Vec<String>| (2..=10).contains(&levels.len()))
                    .map(QuestionKind::Score),
                "a list of 2 to 10 levels, lowest first",
            ),
        };
        let kind = kind.ok_or_else(|| {
            Error::input(format!("this question's `criteria` must be {expected}"))
        })?;
        Ok(Question {
            name: name.into(),
            instructions: self.instructions,
            kind,
            say: self.say,
        })
    }
}
