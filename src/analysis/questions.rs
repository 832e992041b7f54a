//! What each question adds to the guard, and what it costs.

use super::decisive::nearest_change;
use crate::domain::{Field, Questions};
use crate::guard::eval::{Alteration, Cases, CompiledRules, Edit, Judge};

/// One question's part in the decisions. Each list holds calls, in the dataset's order.
///
/// Only this question stops a call if another answer to it alone would get the call allowed.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct QuestionRecord {
    pub question: String,
    /// The risky calls that only it stops.
    pub only_stops: Vec<usize>,
    /// The harmless calls that only it interrupts.
    pub only_interrupts: Vec<usize>,
    /// The risky calls let through that it came nearest to stopping.
    pub nearest_misses: Vec<usize>,
}

/// A record for each of the guard's questions, in its order.
pub(crate) fn by_question(cases: &Cases, compiled: &CompiledRules<'_>) -> Vec<QuestionRecord> {
    let questions = &compiled.guard.questions;
    let mut records = Vec::new();
    for (position, question) in questions.list.iter().enumerate() {
        let mut record = QuestionRecord {
            question: question.name.clone(),
            ..QuestionRecord::default()
        };
        for call in cases.allowed_under_any(compiled, &certain_answers(questions, position)) {
            if cases.want(call).is_risky() {
                record.only_stops.push(call);
            } else if cases.want(call).is_harmless() {
                record.only_interrupts.push(call);
            }
        }
        records.push(record);
    }
    let mut judge = Judge::new(cases, compiled);
    for (call, got) in cases.decide(compiled).into_iter().enumerate() {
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
                Field::Probability(option) if options.get(picked) == Some(option) => 1.0,
                Field::Probability(_) => 0.0,
            };
            answer.push((at, Edit::Set(number)));
        }
        answers.push(answer);
    }
    answers
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::decisive::decisive;
    use crate::domain::Decision::{self, Allow, Ask, Deny};
    use crate::domain::Label;
    use crate::guard::Guard;
    use crate::guard::generated::{Answer, Sample, answered, guard};

    /// `a` and `b` are risks, and `c` says that the call was asked for. `T` is 0.7.
    fn guard_and_cases(calls: &[(Decision, &[Answer])]) -> (Guard, Cases) {
        let rules = [
            ("max(a, b) >= T and c <= 1 - T", Deny),
            ("any(q >= T or 0.5 < q < T for q in [a, b])", Ask),
        ];
        let guard = guard(&rules, Allow).unwrap();
        let sample = |&(want, answers): &(Decision, &[Answer])| Sample {
            want: Label::only(want),
            command: String::new(),
            answers: answers.to_vec(),
        };
        let cases = answered(&guard, &calls.iter().map(sample).collect::<Vec<_>>());
        (guard, cases)
    }

    #[test]
    fn a_call_is_put_down_to_the_question_that_alone_matters() {
        let (guard, cases) = guard_and_cases(&[
            (Deny, &[[0.9, 0.0, 0.1]]),
            (Ask, &[[0.9, 0.9, 1.0]]),
            (Allow, &[[0.0, 0.6, 1.0]]),
            // `c` is nearest to a threshold, but crossing it would change nothing.
            (Ask, &[[0.1, 0.4, 0.31]]),
            (Ask, &[[0.9, 0.0, 1.0], [0.45, 0.0, 1.0]]),
        ]);
        let records = by_question(&cases, &CompiledRules::new(&guard, &guard.settings));
        let lists = |at: usize| {
            let record = records[at].clone();
            [
                record.only_stops,
                record.only_interrupts,
                record.nearest_misses,
            ]
        };
        assert_eq!(lists(0), [vec![0], vec![], vec![4]]);
        assert_eq!(lists(1), [vec![], vec![2], vec![3]]);
        assert!(lists(2).concat().is_empty());
    }

    #[test]
    fn the_decisive_comparison_is_the_weakest_link_or_the_nearest_miss() {
        let (guard, cases) = guard_and_cases(&[
            (Deny, &[[0.75, 0.0, 0.1]]),
            (Deny, &[[1.0, 0.0, 0.25]]),
            (Ask, &[[0.1, 0.4, 1.0]]),
        ]);
        let compiled = CompiledRules::new(&guard, &guard.settings);
        let mut judge = Judge::new(&cases, &compiled);
        let mut shown = |call: usize| {
            let found = decisive(&mut judge, call).unwrap();
            (
                found.decided,
                format!("{}: {}", found.text, found.values.unwrap()),
            )
        };
        assert_eq!(shown(0), (true, "max(a, b) >= T: 0.75 >= 0.7".into()));
        assert_eq!(shown(1), (true, "c <= 1 - T: 0.25 <= 0.3".into()));
        assert_eq!(shown(2), (false, "0.5 < b < T: 0.5 < 0.4 < 0.7".into()));
    }
}
