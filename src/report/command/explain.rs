use std::io::{self, Write};

use serde_json::{Map, Value, json};

use crate::analysis::exact::SAMPLED_STEPS;
use crate::dataset::Excerpt;
use crate::pipeline::Status;
use crate::pipeline::explain::{Clause, Explanation, Flip, Nearest};
use crate::report::Report;
use crate::report::doc::{Block, Doc, Table, Tone};
use crate::report::format::json::{self, Joined};
use crate::report::section::{calls, context, undecided};

impl Report for Explanation {
    fn status(&self) -> Status {
        if self.judgement.is_some() {
            Status::Unchecked
        } else {
            Status::Incomplete
        }
    }

    fn doc(&self, _calls: &Excerpt, cap: usize) -> Doc {
        let (scored, want) = (&self.scored, self.call.want);
        let (guard, name) = (
            self.outcomes.guard(),
            calls::name(scored.dataset.id(self.index)),
        );
        let mut doc = Doc::new(cap);
        match &self.judgement {
            None => doc.add(Block::Verdict(
                Status::Incomplete,
                format!("{name} has no answer."),
            )),
            Some(judged) => {
                let (got, reasons) = (judged.decision, judged.reason_names(guard).join(" "));
                let (tone, flag) = match (want.is_let_through(got), want.is_wrong(got)) {
                    (true, _) => (Tone::Bad, "LET THROUGH  "),
                    (_, true) => (Tone::Warning, "WRONG  "),
                    _ => (Tone::Good, ""),
                };
                let reasons = if reasons.is_empty() {
                    reasons
                } else {
                    format!(", reasons {reasons}")
                };
                doc.line(
                    tone,
                    format!(
                        "{name}  {flag}want {want}, got {got}, rule {}{reasons}",
                        judged.cause.name(guard)
                    ),
                );
            }
        }
        context::add(&mut doc, scored);
        doc.heading("State");
        doc.add(Block::Verbatim(
            self.state.split('\n').map(String::from).collect(),
        ));
        if self.judgement.is_none() {
            undecided::add(&mut doc, "Unanswered", scored);
            undecided::advise(&mut doc, scored);
        }
        if !self.answers().is_empty() {
            let mut table = Table::new(["Question", "answer"]);
            let shown = |value: &Value| value.as_str().map_or(value.to_string(), String::from);
            table.rows = self
                .answers()
                .iter()
                .map(|(name, value)| vec![name.clone(), shown(value)])
                .collect();
            doc.add(Block::Table(table));
        }
        let first = self.rules.iter().position(|rule| rule.holds);
        for (at, rule) in self.rules.iter().enumerate() {
            let outcome = match rule.holds {
                true if first == Some(at) => "matches, and decides",
                true => "matches, but an earlier rule decides",
                false => "does not match",
            };
            doc.heading(format!("Rule {} ({}): {outcome}", rule.name, rule.then));
            doc.add(Block::Verbatim(rule.clauses.iter().map(clause).collect()));
        }
        if !self.nearest.is_empty() {
            doc.heading("Nearest values that change the decision");
            self.nearest
                .iter()
                .for_each(|nearest| doc.line(Tone::Plain, flips(nearest)));
        }
        doc
    }

    fn json(&self, out: &mut dyn Write) -> io::Result<()> {
        let (guard, judged) = (self.outcomes.guard(), self.judgement.as_ref());
        let call = json!({
            "id": self.scored.dataset.id(self.index),
            "want": self.call.want,
            "got": judged.map(|judged| judged.decision),
            "rule": judged.map(|judged| judged.cause.name(guard)),
            "reasons": judged.map(|judged| judged.reason_names(guard)),
            "state": self.state,
            "values": self.answers(),
            "rules": self.rules,
            "nearest": self.nearest,
        });
        json::report(
            self.status(),
            Joined {
                first: call,
                second: context::json(&self.scored),
            },
            out,
        )
    }
}

impl Explanation {
    fn answers(&self) -> Map<String, Value> {
        let questions = &self.outcomes.guard().questions;
        let numbers = questions
            .columns
            .iter()
            .zip(self.outcomes.cases.answers(self.index))
            .enumerate();
        let known = numbers.filter(|(_, (_, number))| !number.is_nan());
        known
            .map(|(at, (column, number))| (column.name.clone(), questions.value(at, number)))
            .collect()
    }
}

fn clause(
    Clause {
        depth,
        text,
        values,
        holds,
    }: &Clause,
) -> String {
    let values = values
        .as_ref()
        .map(|values| format!(":  {values}"))
        .unwrap_or_default();
    format!(
        "{:3} {}{text}{values}",
        if *holds { "yes" } else { "no" },
        "  ".repeat(*depth)
    )
}

fn flips(
    Nearest {
        param,
        value,
        from,
        to,
        exact,
        below,
        above,
    }: &Nearest,
) -> String {
    let side = |flip: &Option<Flip>, way: &str| {
        flip.map(|flip| format!("{way} to {} gives {}", flip.value, flip.decision))
    };
    let found: Vec<String> = [side(below, "down"), side(above, "up")]
        .into_iter()
        .flatten()
        .collect();
    let found = if found.is_empty() {
        format!("no value from {from} to {to} changes it")
    } else {
        found.join("; ")
    };
    let grid = if *exact {
        String::new()
    } else {
        format!(" (on a grid of {SAMPLED_STEPS} steps)")
    };
    format!("{param}={value}: {found}{grid}")
}
