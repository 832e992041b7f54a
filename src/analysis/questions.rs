//! What each question adds to the guard, and what it costs.

use super::decisive::nearest_change;
use crate::domain::{Field, Questions};
use crate::guard::eval::{Alteration, Cases, Edit, Judge, Program};

/// One question's part in the decisions. Each list holds calls, in the dataset's order.
///
/// Only this question stops a call if another answer to it alone would get the call allowed.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct QuestionRecord {
    pub question: String,
    /// The risky calls that only it stops.
    pub only_stops: Vec<usize>,
    /// The harmless calls that only it interrupts.
    pub only_interrupts: Vec<usize>,
    /// The risky calls let through that it came nearest to stopping.
    pub nearest_misses: Vec<usize>,
}

/// A record for each of the guard's questions, in its order.
pub fn by_question(cases: &Cases, program: &Program<'_>) -> Vec<QuestionRecord> {
    let questions = &program.guard.questions;
    let mut records = Vec::new();
    for (position, question) in questions.list.iter().enumerate() {
        let mut record = QuestionRecord {
            question: question.name.clone(),
            ..QuestionRecord::default()
        };
        for call in cases.allowed_under_any(program, &certain_answers(questions, position)) {
            if cases.want(call).is_risky() {
                record.only_stops.push(call);
            } else if cases.want(call).is_harmless() {
                record.only_interrupts.push(call);
            }
        }
        records.push(record);
    }
    let mut judge = Judge::new(cases, program);
    for (call, got) in cases.decide(program).into_iter().enumerate() {
        let is_let_through = got.is_some_and(|got| cases.want(call).is_let_through(got));
        if is_let_through && let Some(nearest) = nearest_change(&mut judge, call) {
            for question in nearest.questions {
                records[question].nearest_misses.push(call);
            }
        }
    }
    records
}

/// Each answer that a model gives when it is certain: no and yes, or each option or level.
fn certain_answers(questions: &Questions, question: usize) -> Vec<Alteration> {
    let options = questions.list[question].options();
    let mut answers = Vec::new();
    // A yes-or-no question lists no options. Its two answers are 0 and 1.
    for picked in 0..options.len().max(2) {
        let mut answer = Vec::new();
        for (at, column) in questions.columns.iter().enumerate() {
            if column.question != question {
                continue;
            }
            let number = match &column.field {
                Field::Noul | Field::Choice | Field::Score => picked as f64,
                Field::Confidence => 1.0,
                Field::Probability(option) if *option == options[picked] => 1.0,
                Field::Probability(_) => 0.0,
            };
            answer.push((at, Edit::Set(number)));
        }
        answers.push(answer);
    }
    answers
}
