//! The words of `explain`.

use std::io::{self, Write};

use serde_json::{Map, Value, json};

use crate::analysis::exact::SAMPLED_STEPS;
use crate::analysis::explain::{Clause, Nearest, RuleTrace};
use crate::dataset::Excerpt;
use crate::domain::Questions;
use crate::guard::Triage;
use crate::guard::eval::{Cause, Judgement};
use crate::pipeline::Status;
use crate::pipeline::explain::{Explanation, THE_CALL};
use crate::report::doc::{Block, Cap, Doc, Table, Tone};
use crate::report::format::json::{self, Joined};
use crate::report::section::{calls, context, undecided};
use crate::report::{Report, html};
use crate::shell::Script;
use crate::text::inert::shell_word;
use crate::text::words::{counted, decimal, unrounded};

impl Report for Explanation {
    fn status(&self) -> Status {
        match self.judgement {
            Some(_) => Status::Unchecked,
            None => Status::Incomplete,
        }
    }

    fn doc(&self, _calls: &Excerpt, cap: Cap) -> Doc {
        let mut doc = Doc::new(cap);
        let name = calls::name(self.scored.dataset.id(THE_CALL));
        match &self.judgement {
            Some(judgement) => add_headline(&mut doc, self, &name, judgement),
            None => doc.add(Block::Verdict(
                Status::Incomplete,
                format!("{name} has no answer."),
            )),
        }
        context::add(&mut doc, &self.scored);
        doc.heading("State");
        doc.add(Block::Verbatim(
            self.state.split('\n').map(String::from).collect(),
        ));
        if let Some(script) = &self.script {
            add_commands(&mut doc, script);
        }
        add_answers(&mut doc, self);
        add_rules(&mut doc, self);
        if !self.nearest.is_empty() {
            doc.heading("Nearest values that change the decision");
            for nearest in &self.nearest {
                doc.line(Tone::Plain, flips(nearest));
            }
        }
        undecided::add(&mut doc, "Unanswered", &self.scored);
        undecided::advise(&mut doc, &self.scored);
        doc
    }

    fn page_doc(&self, calls: &Excerpt, cap: Cap) -> Doc {
        let name = calls::name(self.scored.dataset.id(THE_CALL));
        let title = format!("How the guard decides {name}");
        let about = "This page follows one call: the text that the model is sent, its answers, and each rule in turn.";
        html::introduced(self.doc(calls, cap), title, about, self.outcomes.guard())
    }

    fn json(&self, out: &mut dyn Write) -> io::Result<()> {
        let guard = self.outcomes.guard();
        let judgement = self.judgement.as_ref();
        let mut repeats = Vec::new();
        for (answer, got) in &self.answers {
            repeats.push(json!({"values": by_name(&guard.questions, answer), "got": got}));
        }
        let worst = self.answers.first();
        let first = json!({
            "id": self.scored.dataset.id(THE_CALL),
            "want": self.scored.want(THE_CALL),
            "got": judgement.map(|judged| judged.decision),
            "rule": judgement.map(|judged| judged.cause.name(guard)),
            "reasons": judgement.map(|judged| judged.reason_names(guard)),
            "state": self.state,
            "values": worst.map(|(answer, _)| by_name(&guard.questions, answer)).unwrap_or_default(),
            "repeats": repeats,
            "shell": self.script.as_ref().map(script_json),
            "rules": self.rules,
            "nearest": self.nearest,
        });
        let second = context::json(&self.scored);
        json::report(self.status(), Joined { first, second }, out)
    }
}

fn add_headline(doc: &mut Doc, explanation: &Explanation, name: &str, judgement: &Judgement) {
    let guard = explanation.outcomes.guard();
    let want = explanation.scored.want(THE_CALL);
    let got = judgement.decision;
    let (tone, flag) = if want.is_let_through(got) {
        (Tone::Bad, "LET THROUGH  ")
    } else if want.is_wrong(got) {
        (Tone::Warning, "WRONG  ")
    } else {
        (Tone::Good, "")
    };
    let rule = judgement.cause.name(guard);
    let mut headline = format!("{name}  {flag}want {want}, got {got}, rule {rule}");
    if !judgement.reasons.is_empty() {
        headline += &format!(", reasons {}", judgement.reason_names(guard).join(" "));
    }
    doc.line(tone, headline);
    match explanation.triage {
        Triage::NotMatched => doc.line(
            Tone::Plain,
            "Its tool is outside the matcher, so no rule sees it.",
        ),
        Triage::TooLong => {
            let limit = guard.max_state_chars;
            let text = format!(
                "It needs the model, but its state is over {limit} characters and is never sent."
            );
            doc.line(Tone::Plain, text);
        }
        Triage::Settled(_) if !guard.questions.list.is_empty() => {
            doc.line(
                Tone::Plain,
                "Its text settles that whatever the answers are, so the model is not asked.",
            );
        }
        _ => {}
    }
}

fn add_commands(doc: &mut Doc, script: &Script) {
    doc.heading("Commands found");
    let mut lines = Vec::new();
    for command in script.commands.iter().take(doc.cap.items) {
        let words: Vec<String> = command
            .words
            .iter()
            .map(|word| shell_word(&word.text))
            .collect();
        lines.push(words.join(" "));
    }
    if lines.is_empty() {
        lines.push("(none)".into());
    }
    doc.add(Block::Verbatim(lines));
    doc.mention_hidden(script.commands.len().saturating_sub(doc.cap.items));
    if script.assigns {
        doc.line(
            Tone::Plain,
            "It may assign a variable, or define a function.",
        );
    }
    if script.writes {
        doc.line(Tone::Plain, "It writes a file by redirection.");
    }
    if let Some(cause) = script.unreadable {
        doc.line(Tone::Warning, format!("It may run others: {cause}."));
    }
}

fn script_json(script: &Script) -> Value {
    let mut commands: Vec<Vec<&str>> = Vec::new();
    for command in &script.commands {
        commands.push(command.words.iter().map(|word| &*word.text).collect());
    }
    json!({
        "commands": commands,
        "assigns": script.assigns,
        "writes": script.writes,
        "unreadable": script.unreadable.map(|cause| cause.to_string()),
    })
}

/// An answer's numbers as the API spells them. One that the reply left out is absent.
fn by_name(questions: &Questions, answer: &[f64]) -> Map<String, Value> {
    let mut values = Map::new();
    for (at, column) in questions.columns.iter().enumerate() {
        if !answer[at].is_nan() {
            values.insert(column.name.clone(), questions.value(at, answer[at]));
        }
    }
    values
}

fn add_answers(doc: &mut Doc, explanation: &Explanation) {
    let questions = &explanation.outcomes.guard().questions;
    let answers = &explanation.answers;
    let Some((worst, _)) = answers.first() else {
        return;
    };
    let mut table = Table::new(["Question", "answer"]);
    for (name, value) in by_name(questions, worst) {
        table.rows.push(vec![name, shown(&value)]);
    }
    if !table.rows.is_empty() {
        doc.add(Block::Table(table));
    }
    if answers.len() == 1 {
        return;
    }
    doc.heading(format!(
        "It has {} answers, and counts by the worst",
        answers.len()
    ));
    let mut lines = Vec::new();
    for (answer, got) in answers.iter().take(doc.cap.items) {
        let values: Vec<String> = by_name(questions, answer)
            .iter()
            .map(|(name, value)| format!("{name}={}", shown(value)))
            .collect();
        lines.push(format!("{got:5}  {}", values.join(" ")));
    }
    doc.add(Block::Verbatim(lines));
    doc.mention_hidden(answers.len().saturating_sub(doc.cap.items));
}

fn shown(value: &Value) -> String {
    match value {
        Value::String(option) => option.clone(),
        number => number.as_f64().map_or_else(|| number.to_string(), decimal),
    }
}

/// In a long guard, the rules that plainly don't match are only counted.
fn add_rules(doc: &mut Doc, explanation: &Explanation) {
    let cause = explanation.judgement.as_ref().map(|judged| judged.cause);
    let is_long = explanation.rules.len() > doc.cap.items;
    let mut shown = 0;
    for (position, rule) in explanation.rules.iter().enumerate() {
        let decides = cause == Some(Cause::Rule(position as u32));
        let is_left_out = is_long && (rule.holds == Some(false) || shown >= doc.cap.items);
        if is_left_out && !decides {
            continue;
        }
        shown += 1;
        let outcome = outcome(rule, decides, cause);
        doc.heading(format!("Rule {} ({}): {outcome}", rule.name, rule.then));
        doc.add(Block::Verbatim(rule.clauses.iter().map(clause).collect()));
    }
    let hidden = explanation.rules.len() - shown;
    if hidden > 0 {
        let (rules, for_all) = (counted(hidden, "rule"), doc.cap.for_all);
        doc.paragraph(
            Tone::Plain,
            format!("Left out: {rules} that did not decide ({for_all} shows them)."),
        );
    }
}

fn outcome(rule: &RuleTrace, decides: bool, cause: Option<Cause>) -> &'static str {
    match (rule.holds, cause) {
        _ if decides => "matches, and decides",
        (Some(true), Some(Cause::Rule(_))) => "matches, but an earlier rule decides",
        (Some(true), Some(Cause::Unreadable)) => "matches, but an earlier rule is in doubt",
        (Some(true), _) => "matches, but an earlier rule needs the model",
        (Some(false), _) => "does not match",
        (None, _) if rule.is_text_test => "depends on what can't be read",
        (None, _) => "depends on the answers",
    }
}

fn clause(clause: &Clause) -> String {
    let mark = match clause.holds {
        Some(true) => "yes",
        Some(false) => "no",
        None => "?",
    };
    let mut line = format!("{mark:3} {}{}", "  ".repeat(clause.depth), clause.text);
    if let Some(values) = &clause.values {
        line += &format!(":  {values}");
    }
    line
}

fn flips(nearest: &Nearest) -> String {
    let mut found = Vec::new();
    for (flip, reached, passed) in [
        (nearest.below, "down to", "below"),
        (nearest.above, "up to", "above"),
    ] {
        let Some(flip) = flip else { continue };
        let short = decimal(flip.value);
        let distance = |value: f64| (value - nearest.value).abs();
        // The short number may itself be just short of the change.
        let is_enough = short
            .parse()
            .is_ok_and(|value| distance(value) >= distance(flip.value));
        let way = if is_enough { reached } else { passed };
        found.push(format!("{way} {short} gives {}", flip.decision));
    }
    if found.is_empty() {
        found.push(format!(
            "no value from {} to {} changes it",
            nearest.from, nearest.to
        ));
    }
    let mut line = format!(
        "{}={}: {}",
        nearest.param,
        unrounded(nearest.value),
        found.join("; ")
    );
    if !nearest.exact {
        line += &format!(" (on a grid of {SAMPLED_STEPS} steps)");
    }
    line
}
