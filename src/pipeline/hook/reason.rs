//! A decision in plain words. The phrases are those of Wity's cookbook hook, word for word.

use crate::agent::unjudged::IN_REASON;
use crate::domain::Decision;
use crate::guard::Guard;
use crate::guard::eval::{Cause, Judgement};
use crate::text::{inert, secrets};

const BLOCKED: &str =
    "Blocked. Don't try it another way: tell the developer what you wanted to do and why.";

/// Why the model's answers allowed a call.
pub(crate) fn of_harmless(guard: &Guard) -> String {
    format!("{}: nothing risky.", speaker(Some(guard)))
}

pub(crate) fn of(guard: &Guard, judgement: &Judgement) -> String {
    let mut reason = format!("{}: {}.", speaker(Some(guard)), grounds(guard, judgement));
    if judgement.decision == Decision::Deny {
        reason = format!("{reason} {BLOCKED}");
    }
    inert::line(&secrets::mask(&reason))
}

/// `guard` is absent when it could not be read. `cause` is already masked.
pub(crate) fn of_failure(guard: Option<&Guard>, cause: &str) -> String {
    let speaker = speaker(guard);
    inert::line(&format!("{speaker}{IN_REASON}{cause}."))
}

fn speaker(guard: Option<&Guard>) -> &'static str {
    match guard {
        Some(guard) if !guard.questions.list.is_empty() => "Wity guard",
        _ => "guard-eval",
    }
}

fn grounds(guard: &Guard, judgement: &Judgement) -> String {
    let mut sure = Vec::new();
    let mut unsure = Vec::new();
    for reason in &judgement.reasons {
        let question = &guard.questions.list[reason.question];
        let phrase = match &question.say {
            Some(phrase) => phrase.clone(),
            None => format!("is flagged by `{}`", question.name),
        };
        if reason.unsure {
            unsure.push(phrase);
        } else {
            sure.push(phrase);
        }
    }
    let mut clauses = Vec::new();
    if !sure.is_empty() {
        clauses.push(format!("this call {}", sure.join(" and ")));
    }
    if !unsure.is_empty() {
        clauses.push(format!(
            "Wity isn't sure whether it {}",
            unsure.join(" or ")
        ));
    }
    if clauses.is_empty() {
        return cause_in_words(guard, judgement.cause);
    }
    clauses.join("; ")
}

fn cause_in_words(guard: &Guard, cause: Cause) -> String {
    match cause {
        Cause::TooLong => format!(
            "this call is too long to judge (over {} characters)",
            guard.max_state_chars
        ),
        Cause::Unreadable => "this command's text doesn't show all that it runs".into(),
        Cause::Otherwise => "no rule allows this call".into(),
        Cause::DivisionByZero => "a rule divides by zero on this call".into(),
        cause => format!("this call matches the rule `{}`", cause.name(guard)),
    }
}
