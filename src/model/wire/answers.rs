//! The `answers` member of a reply, to and from a row with one number for each column.

use std::fmt;

use serde_json::{Map, Value, json};

use crate::domain::{Column, Field, Question, QuestionKind, Questions};
use crate::error::quoted;

/// Why an answer can't be used.
#[derive(Debug, Clone)]
pub(crate) enum BadAnswer {
    Absent {
        column: String,
    },
    WrongType {
        question: String,
        expected: &'static str,
    },
    WrongValue {
        column: String,
        /// The value as JSON, unless it must not be shown.
        found: Option<Value>,
        expected: String,
    },
}

impl BadAnswer {
    /// Leaves out a wrong value that holds text, since a server could echo the key or a call there.
    pub(super) fn without_text(mut self) -> Self {
        if let Self::WrongValue { found, .. } = &mut self {
            found.take_if(|value| !value.is_number() && !value.is_boolean());
        }
        self
    }
}

impl fmt::Display for BadAnswer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absent { column } => write!(f, "no answer to `{column}`"),
            Self::WrongType { question, expected } => {
                write!(f, "the answer to `{question}` is not a {expected}")
            }
            Self::WrongValue {
                column,
                found,
                expected,
            } => {
                write!(f, "the answer to `{column}` is ")?;
                if let Some(found) = found {
                    write!(f, "{}, ", quoted(&found.to_string()))?;
                }
                write!(f, "not {expected}")
            }
        }
    }
}

impl std::error::Error for BadAnswer {}

/// A row of numbers as the `answers` member of a reply.
pub(crate) fn write_answers(questions: &Questions, numbers: &[f64]) -> Value {
    let mut answers = json!({});
    for (position, column) in questions.columns.iter().enumerate() {
        if numbers[position].is_nan() {
            continue;
        }
        let question = &questions.list[column.question];
        let value = questions.value(position, numbers[position]);
        let answer = &mut answers[&question.name];
        answer["type"] = question.type_name().into();
        match &column.field {
            Field::Confidence => answer["confidence"] = value,
            Field::Probability(option) => answer["probabilities"][option] = value,
            Field::Noul | Field::Choice | Field::Score => answer[question.type_name()] = value,
        }
    }
    answers
}

/// The `answers` member of a reply as a row of numbers. An optional number that is absent is NaN.
pub(crate) fn read_answers(
    questions: &Questions,
    answers: &Map<String, Value>,
) -> Result<Vec<f64>, BadAnswer> {
    let mut numbers = Vec::with_capacity(questions.columns.len());
    for column in &questions.columns {
        let question = &questions.list[column.question];
        let answer = answers.get(&question.name).unwrap_or(&Value::Null);
        numbers.push(read_number(question, column, answer)?);
    }
    Ok(numbers)
}

fn read_number(question: &Question, column: &Column, answer: &Value) -> Result<f64, BadAnswer> {
    if let Some(stated_type) = answer.get("type")
        && stated_type != question.type_name()
    {
        return Err(BadAnswer::WrongType {
            question: question.name.clone(),
            expected: question.type_name(),
        });
    }
    let value = match &column.field {
        Field::Confidence => &answer["confidence"],
        Field::Probability(option) => &answer["probabilities"][option],
        _ if answer.is_object() => &answer[question.type_name()],
        // A bare value stands for the answer's main field.
        _ => answer,
    };
    if value.is_null() {
        if column.is_main() {
            let column = column.name.clone();
            return Err(BadAnswer::Absent { column });
        }
        return Ok(f64::NAN);
    }
    let number = match (&column.field, &question.kind) {
        (Field::Choice, QuestionKind::Choice(options)) => value
            .as_str()
            .and_then(|id| options.get_index_of(id))
            .map(|position| position as f64),
        _ => value.as_f64(),
    };
    match number {
        Some(number) if column.admits(number) => Ok(number),
        _ => Err(BadAnswer::WrongValue {
            column: column.name.clone(),
            found: Some(value.clone()),
            expected: match column.field {
                Field::Choice => "one of its options".to_owned(),
                _ => format!("a number from 0 to {}", column.max),
            },
        }),
    }
}
