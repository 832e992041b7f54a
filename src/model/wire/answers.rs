//! The `answers` member of a reply, to and from a row with one number for each column.

use serde_json::{Map, Value, json};

use crate::domain::{Column, Field, Question, QuestionKind, Questions};
use crate::error::{Error, Result, quoted};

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
/// An error quotes a wrong value only if it `may_show` it.
pub(crate) fn read_answers(
    questions: &Questions,
    answers: &Map<String, Value>,
    may_show: fn(&Value) -> bool,
) -> Result<Vec<f64>> {
    let mut numbers = Vec::with_capacity(questions.columns.len());
    for column in &questions.columns {
        let question = &questions.list[column.question];
        let answer = answers.get(&question.name).unwrap_or(&Value::Null);
        numbers.push(read_number(question, column, answer, may_show)?);
    }
    Ok(numbers)
}

fn read_number(
    question: &Question,
    column: &Column,
    answer: &Value,
    may_show: fn(&Value) -> bool,
) -> Result<f64> {
    if let Some(stated_type) = answer.get("type")
        && stated_type != question.type_name()
    {
        let message = format!(
            "the answer to `{}` is not a {}",
            question.name,
            question.type_name()
        );
        return Err(Error::input(message));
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
            return Err(Error::input(format!("no answer to `{}`", column.name)));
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
    if let Some(number) = number.filter(|&number| column.admits(number)) {
        return Ok(number);
    }
    let mut message = format!("the answer to `{}` is ", column.name);
    if may_show(value) {
        message += &format!("{}, ", quoted(&value.to_string()));
    }
    Err(Error::input(match column.field {
        Field::Choice => format!("{message}not one of its options"),
        _ => format!("{message}not a number from 0 to {}", column.max),
    }))
}
