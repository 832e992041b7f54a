//! The guard file as TOML has it.

use indexmap::IndexMap;
use serde::Deserialize;
use toml::{Spanned, Value};

use super::EvalTable;
use crate::domain::{Decision, Question, QuestionKind};
use crate::error::{Error, Result};

pub(crate) type Named<T> = IndexMap<Spanned<String>, Spanned<T>>;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct GuardFile {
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
pub(crate) struct RuleTable {
    pub name: Spanned<String>,
    pub when: Spanned<String>,
    pub then: Decision,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct HookTable {
    pub matcher: Option<Spanned<String>>,
    #[serde(default)]
    pub on_error: OnError,
    #[serde(default)]
    pub on_allow: OnAllow,
}

/// What the hook does with a call that the guard allows.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum OnAllow {
    /// It approves the call, where that is safe, so that the agent skips its own prompt.
    Allow,
    /// It prints nothing, and the agent's own permissions decide. The guard only adds protection.
    #[default]
    Pass,
}

/// What the hook does when it can't decide.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum OnError {
    #[default]
    Ask,
    Pass,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct QuestionTable {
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
    pub(crate) fn into_question(self, name: &str) -> Result<Question> {
        if self.instructions.trim().is_empty() || self.instructions.chars().count() > 4000 {
            return Err(Error::input(
                "`instructions` must have 1 to 4000 characters",
            ));
        }
        let kind = match self.r#type {
            QuestionType::Noul => noul(self.criteria)?,
            QuestionType::Choice => choice(self.criteria)?,
            QuestionType::Score => score(self.criteria)?,
        };
        Ok(Question {
            name: name.into(),
            instructions: self.instructions,
            kind,
            say: self.say,
        })
    }
}

fn noul(criteria: Option<Value>) -> Result<QuestionKind> {
    match criteria.map(Value::try_into::<NoulCriteria>) {
        None => Ok(QuestionKind::Noul(None)),
        Some(Ok(meanings)) => Ok(QuestionKind::Noul(Some((
            meanings.r#true,
            meanings.r#false,
        )))),
        Some(Err(_)) => Err(bad_criteria("absent, or { true = \"…\", false = \"…\" }")),
    }
}

fn choice(criteria: Option<Value>) -> Result<QuestionKind> {
    match criteria.map(Value::try_into::<IndexMap<String, String>>) {
        Some(Ok(options)) if (2..=256).contains(&options.len()) => {
            Ok(QuestionKind::Choice(options))
        }
        _ => Err(bad_criteria(
            "a table of 2 to 256 options: { id = \"description\", … }",
        )),
    }
}

fn score(criteria: Option<Value>) -> Result<QuestionKind> {
    match criteria.map(Value::try_into::<Vec<String>>) {
        Some(Ok(levels)) if (2..=10).contains(&levels.len()) => Ok(QuestionKind::Score(levels)),
        _ => Err(bad_criteria("a list of 2 to 10 levels, lowest first")),
    }
}

fn bad_criteria(expected: &str) -> Error {
    Error::input(format!("this question's `criteria` must be {expected}"))
}
