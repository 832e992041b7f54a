//! The words of `coverage`.

use std::io::{self, Write};

use serde_json::json;

use crate::analysis::coverage::Mutant;
use crate::dataset::Excerpt;
use crate::pipeline::Status;
use crate::pipeline::coverage::Coverage;
use crate::report::command_line::command;
use crate::report::doc::{Block, Cap, Doc, Entry, Table, Tone};
use crate::report::format::json::{self, Joined};
use crate::report::section::context;
use crate::report::{Report, html};
use crate::text::words::counted;

impl Report for Coverage {
    /// Coverage informs, and gates nothing.
    fn status(&self) -> Status {
        Status::Unchecked
    }

    fn doc(&self, _calls: &Excerpt, cap: Cap) -> Doc {
        // These lists are the whole result and have one line an item, so they show more than others.
        let mut doc = Doc::new(cap);
        doc.cap.items = cap.items.saturating_mul(3);
        add_headline(&mut doc, &self.mutants);
        context::add(&mut doc, &self.scored);
        add_rules(&mut doc, &self.mutants);
        add_untested(&mut doc, &self.mutants);
        add_unknown(&mut doc, self);
        doc
    }

    fn page_doc(&self, calls: &Excerpt, cap: Cap) -> Doc {
        let title = "Which changes to the rules would the dataset notice?".into();
        let about = "Each rule, and each part of one, was changed in turn. The dataset notices a change, or mutant, \
                     if some call's decision changes with it. A mistake in a part that it can't notice would pass CI.";
        let rules = self
            .scored
            .outcomes
            .rules()
            .expect("only rules have coverage");
        html::introduced(self.doc(calls, cap), title, about, rules.guard())
    }

    fn json(&self, out: &mut dyn Write) -> io::Result<()> {
        let first = context::json(&self.scored);
        let second = json!({"mutants": self.mutants});
        json::report(self.status(), Joined { first, second }, out)
    }
}

fn count(mutants: &[Mutant], test: fn(&Mutant) -> bool) -> usize {
    mutants.iter().filter(|mutant| test(mutant)).count()
}

fn add_headline(doc: &mut Doc, mutants: &[Mutant]) {
    let noticed = count(mutants, Mutant::is_noticed);
    let changes = counted(mutants.len(), "change");
    let mut headline = format!("The dataset notices {noticed} of {changes} to the rules.");
    let unknown = count(mutants, Mutant::is_unknown);
    if unknown > 0 {
        headline += &format!(" {unknown} more would need answers that are not recorded.");
    }
    doc.line(Tone::Plain, headline);

    let mut deletable = Vec::new();
    for mutant in mutants {
        if mutant.drops_rule() && mutant.is_unnoticed() {
            deletable.push(mutant.rule.as_str());
        }
    }
    if deletable.is_empty() {
        return;
    }
    let hidden = deletable.len().saturating_sub(doc.cap.items);
    deletable.truncate(doc.cap.items);
    let mut text = format!(
        "Rules that can be deleted unnoticed: {}",
        deletable.join(", ")
    );
    if hidden > 0 {
        text += &format!(" and {hidden} more");
    }
    doc.line(Tone::Bad, text);
}

fn add_rules(doc: &mut Doc, mutants: &[Mutant]) {
    let rules: Vec<&[Mutant]> = mutants.chunk_by(|a, b| a.rule == b.rule).collect();
    if rules.is_empty() {
        return;
    }
    let mut table = Table::new(["Rule", "calls changed if dropped", "changes noticed"]);
    for of_rule in rules.iter().take(doc.cap.items) {
        let dropped = &of_rule[0];
        let changed = match dropped.calls_unanswered {
            0 => dropped.calls_changed.to_string(),
            open => format!(
                "{} to {}",
                dropped.calls_changed,
                dropped.calls_changed + open
            ),
        };
        let noticed = format!("{}/{}", count(of_rule, Mutant::is_noticed), of_rule.len());
        table
            .rows
            .push(vec![dropped.rule.clone(), changed, noticed]);
    }
    doc.add(Block::Table(table));
    doc.mention_hidden(rules.len().saturating_sub(doc.cap.items));
}

fn add_untested(doc: &mut Doc, mutants: &[Mutant]) {
    let mut untested: Vec<&Mutant> = mutants.iter().collect();
    untested.retain(|mutant| mutant.is_unnoticed() && !mutant.implied);
    if untested.is_empty() {
        return;
    }
    untested.sort_by_key(|mutant| !mutant.drops_rule());
    doc.heading("Untested: no decision changes");
    let entry = |mutant: &&Mutant| Entry {
        tone: Tone::Warning,
        head: format!("{}: {}", mutant.rule, mutant.change),
        details: Vec::new(),
    };
    doc.list(untested.len(), untested.iter().map(entry));
    let implied = count(mutants, |mutant| mutant.implied);
    if implied > 0 {
        let more = counted(implied, "more change");
        doc.paragraph(
            Tone::Plain,
            format!("Not listed, but as untested: {more} inside these parts."),
        );
    }
    let advice = "For each, add a call that only this part decides, or remove the part.";
    doc.paragraph(Tone::Plain, advice);
}

fn add_unknown(doc: &mut Doc, coverage: &Coverage) {
    let mut unknown: Vec<&Mutant> = coverage.mutants.iter().collect();
    unknown.retain(|mutant| mutant.is_unknown());
    if unknown.is_empty() {
        return;
    }
    doc.heading("Unknown: calls that their text settles now would need the model");
    let entry = |mutant: &&Mutant| Entry {
        tone: Tone::Plain,
        head: format!(
            "{}: {} ({})",
            mutant.rule,
            mutant.change,
            counted(mutant.calls_unanswered, "call")
        ),
        details: Vec::new(),
    };
    doc.list(unknown.len(), unknown.iter().map(entry));
    let record = command("record", &coverage.scored.plan.inputs) + " --all-calls";
    doc.commands("To find out, record answers for those calls too:", [record]);
}
