//! A decision in plain words. The phrases are those of Wity's cookbook hook, word for word.

use crate::domain::Decision;
use crate::guard::Guard;
use crate::guard::eval::{Cause, Judgement};
use crate::text::inert;

const PREFIX: &str = "Wity guard:";
const BLOCKED: &str =
    " Blocked. Don't try it another way: tell the developer what you wanted to do and why.";

pub fn of(guard: &Guard, judgement: &Judgement) -> String {
    let phrases = |unsure: bool, lead: &str, joiner: &str| {
        let reasons = judgement
            .reasons
            .iter()
            .filter(|reason| reason.unsure == unsure);
        let questions = reasons.map(|reason| &guard.questions.list[reason.question]);
        let said: Vec<String> = questions
            .map(|question| {
                question
                    .say
                    .clone()
                    .unwrap_or_else(|| format!("is flagged by `{}`", question.name))
            })
            .collect();
        (!said.is_empty()).then(|| format!("{lead} {}", said.join(joiner)))
    };
    let parts = [
        phrases(false, "this call", " and "),
        phrases(true, "Wity isn't sure whether it", " or "),
    ];
    let parts: Vec<String> = parts.into_iter().flatten().collect();
    let text = match judgement.cause {
        _ if judgement.decision == Decision::Allow => "nothing risky".into(),
        _ if !parts.is_empty() => parts.join("; "),
        Cause::TooLong => {
            format!(
                "this call is too long to judge (over {} characters)",
                guard.max_state_chars
            )
        }
        Cause::Otherwise => "no rule allows this call".into(),
        Cause::DivisionByZero => "a rule divides by zero on this call".into(),
        cause => format!("this call matches the rule `{}`", cause.name(guard)),
    };
    inert::line(&format!(
        "{PREFIX} {text}.{}",
        if judgement.decision == Decision::Deny {
            BLOCKED
        } else {
            ""
        }
    ))
}

pub fn of_failure(cause: &str) -> String {
    inert::line(&format!("{PREFIX} this call could not be judged: {cause}."))
}
