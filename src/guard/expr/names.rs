//! What a name, or a field of something named, stands for.

use indexmap::IndexMap;

use super::mistake::{Span, Written};
use super::scanner::KEYWORDS;
use super::tree::{Kind, ParamKey};
use super::value::{Member, Typed, Value};
use crate::domain::{Field, Questions};
use crate::error::{Error, Result, quoted};
use crate::guard::facts::Text;

const BUILT_IN: [&str; 6] = ["tool", "task", "project", "input", "True", "False"];

/// Everything that a guard file gives a name to.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Names<'a> {
    pub questions: &'a Questions,
    pub params: &'a [String],
    pub groups: &'a IndexMap<String, Vec<usize>>,
    pub defines: &'a IndexMap<String, Written>,
}

impl Names<'_> {
    pub(crate) fn is_reserved(name: &str) -> bool {
        BUILT_IN.contains(&name) || KEYWORDS.contains(&name)
    }

    fn all(&self) -> Vec<&str> {
        let mut all: Vec<&str> = Vec::new();
        all.extend(self.questions.list.iter().map(|question| &*question.name));
        all.extend(self.params.iter().map(String::as_str));
        all.extend(self.groups.keys().map(String::as_str));
        all.extend(self.defines.keys().map(String::as_str));
        all.extend(BUILT_IN);
        all
    }

    /// A parameter, a question or a built-in name.
    pub(super) fn simple(&self, name: &str) -> Result<Value> {
        if let Some(param) = self.params.iter().position(|param| param == name) {
            let question = None;
            return Ok(Value::leaf(Kind::Param(ParamKey { param, question })));
        }
        if let Some(question) = self.questions.position(name) {
            return Ok(self.question(question));
        }
        match name {
            "True" => Ok(Value::leaf(Kind::Truth(true))),
            "False" => Ok(Value::leaf(Kind::Truth(false))),
            "tool" => Ok(Value::Text(Text::Tool)),
            "task" => Ok(Value::Text(Text::Task)),
            "project" => Ok(Value::Text(Text::Project)),
            "input" => Ok(Value::Text(Text::Input(Vec::new()))),
            _ => {
                let error = Error::input(format!("unknown name {}", quoted(name)));
                Err(error.suggest(name, self.all()))
            }
        }
    }

    pub(super) fn group(&self, members: &[usize], span: &Span) -> Value {
        let mut list = Vec::new();
        for &question in members {
            list.push(Member::always(Typed {
                value: self.question(question),
                label: self.questions.list[question].name.as_str().into(),
                span: span.clone(),
            }));
        }
        Value::List(list)
    }

    /// A yes-or-no question stands for its number. The others have fields to pick from.
    fn question(&self, question: usize) -> Value {
        self.answer(question, &Field::Noul)
            .unwrap_or(Value::Question(question))
    }

    fn answer(&self, question: usize, field: &Field) -> Option<Value> {
        let column = self.questions.column(question, field)?;
        Some(Value::leaf(Kind::Answer(column)))
    }

    /// `owner.field`, or `owner["field"]`.
    pub(super) fn field(&self, owner: Typed, field: &str) -> Result<Value> {
        let unknown = Error::input(format!("{} has no {}", quoted(&owner.label), quoted(field)));
        match owner.value {
            Value::Text(Text::Input(mut path)) => {
                path.push(field.into());
                Ok(Value::Text(Text::Input(path)))
            }
            Value::Probabilities(question) => {
                let answer = self.answer(question, &Field::Probability(field.into()));
                answer
                    .ok_or_else(|| unknown.suggest(field, self.questions.list[question].options()))
            }
            Value::Question(question) => {
                let main = self.questions.list[question].type_name();
                let value = match field {
                    "choice" if main == "choice" => Some(Value::Choice(question)),
                    "score" => self.answer(question, &Field::Score),
                    "confidence" => self.answer(question, &Field::Confidence),
                    "probabilities" => Some(Value::Probabilities(question)),
                    _ => None,
                };
                value.ok_or_else(|| unknown.suggest(field, [main, "confidence", "probabilities"]))
            }
            Value::Expr(expr) if matches!(expr.kind, Kind::Param(_)) => {
                Err(unknown
                    .help("write the bare name: a comparison picks the value for its question"))
            }
            Value::Expr(expr) if matches!(expr.kind, Kind::Answer(_)) => {
                Err(unknown.help("it is already a number"))
            }
            _ => Err(unknown),
        }
    }
}
