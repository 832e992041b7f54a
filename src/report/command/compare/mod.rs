//! What `compare` says.

mod data;
mod pairs;
mod tables;

use std::io::{self, Write};

use indexmap::{IndexMap, IndexSet};

pub(crate) use data::write_csv;

use crate::dataset::Excerpt;
use crate::pipeline::compare::{Comparison, Contender};
use crate::pipeline::{Scored, Status};
use crate::report::Report;
use crate::report::doc::{Block, Cap, Doc, Entry, Tone};
use crate::report::html::Page;
use crate::report::section::{calls, context, remarks, undecided};
use crate::subject::Kind;
use crate::subject::rules::{MADE_UP, RuleOutcomes};
use crate::text::words::{clipped, counted, percent};
use tables::Tables;

/// What a row of the widest table has left for a name, in 80 columns.
const NAME_CHARS: usize = 23;
const KINDS_NAMED: usize = 8;
const CAUSES_NAMED: usize = 3;
const EXAMPLE_CHARS: usize = 62;
/// A setup looks stricter than a guard alone, for a reason that the tables don't show.
const ONLY_SETUPS: &str = "Only a setup includes the agent's own prompts. The agent may still ask about a call \
                           that another contender lets through.";

impl Report for Comparison {
    fn status(&self) -> Status {
        self.status
    }

    fn shown_calls(&self, cap: usize) -> Vec<usize> {
        let lists = [&self.missed_by_all, &self.stopped_by_all];
        lists
            .iter()
            .flat_map(|calls| calls.iter().take(cap))
            .copied()
            .collect()
    }

    fn doc(&self, calls: &Excerpt, cap: Cap) -> Doc {
        self.words(calls, cap, NAME_CHARS)
    }

    fn json(&self, out: &mut dyn Write) -> io::Result<()> {
        data::write_json(self, out)
    }

    fn page(&self) -> Option<Page<'_>> {
        let mut named = Vec::new();
        for (at, name) in tables::row_names(self, usize::MAX).into_iter().enumerate() {
            named.push((name, vec![at]));
        }
        for pair in &self.pairs {
            named.push((pairs::entry(self, pair).head, vec![pair.first, pair.second]));
        }
        Some(Page::of_comparison(self, named))
    }

    /// A page has room for whole names.
    fn page_doc(&self, calls: &Excerpt, cap: Cap) -> Doc {
        self.words(calls, cap, usize::MAX)
    }
}

impl Comparison {
    fn words(&self, calls: &Excerpt, cap: Cap, name_chars: usize) -> Doc {
        let mut doc = Doc::new(cap);
        doc.add(Block::Verdict(self.status, pairs::verdict(self)));
        let dataset = context::describe_dataset(&self.dataset);
        doc.add(Block::Facts(vec![("dataset", dataset)]));
        let notes: IndexSet<String> = self
            .contenders
            .iter()
            .flat_map(|one| one.scored.notes())
            .collect();
        context::add_notes(&mut doc, notes);
        self.add_caveats(&mut doc);
        let tables = Tables {
            comparison: self,
            names: tables::row_names(self, name_chars),
        };
        tables.add_scores(&mut doc);
        tables.add_daily_use(&mut doc);
        self.add_causes(&mut doc);
        pairs::add(&mut doc, self);
        tables.add_slices(&mut doc);
        self.add_shared_faults(&mut doc, calls);
        doc.heading("The contenders");
        let introductions = self.contenders.iter().enumerate().map(introduction);
        doc.add(Block::Entries(introductions.collect()));
        for contender in &self.contenders {
            let heading = format!("{} is incomplete", contender.name);
            undecided::add(&mut doc, &heading, &contender.scored);
            undecided::advise(&mut doc, &contender.scored);
        }
        doc.repeat_verdict();
        doc
    }

    /// What a reader must know of a contender before reading its figures.
    fn add_caveats(&self, doc: &mut Doc) {
        let is_setup = |scored: &Scored| scored.plan.subject.kind() == Kind::Setup;
        let are_all_setups = self.contenders.iter().all(|one| is_setup(&one.scored));
        let mut caveats: IndexMap<String, Vec<&str>> = IndexMap::new();
        for Contender { name, scored, .. } in &self.contenders {
            let outcomes = &scored.outcomes;
            let mut own = outcomes.account.limits.clone();
            if outcomes.rules().is_some_and(has_made_up_answers) {
                own.push(MADE_UP.into());
            }
            if is_setup(scored) && !are_all_setups {
                own.push(ONLY_SETUPS.into());
            }
            if !outcomes.not_judged.is_empty() {
                let calls = counted(outcomes.not_judged.len(), "call");
                own.push(format!(
                    "The figures leave out {calls} that it does not judge."
                ));
            }
            for caveat in own {
                caveats.entry(caveat).or_default().push(name);
            }
        }
        for (caveat, names) in caveats {
            doc.line(Tone::Warning, format!("{}: {caveat}", names.join(", ")));
        }
    }

    fn add_causes(&self, doc: &mut Doc) {
        let mut entries = Vec::new();
        for contender in self.contenders.iter().filter(|one| one.is_complete()) {
            let stopped = contender.scored.summary.counts.stopped;
            let mut details = Vec::new();
            for cause in contender.stops.causes().iter().take(CAUSES_NAMED) {
                let share = percent(cause.prompts + cause.denials, stopped);
                details.push(format!("{share}  {}", cause.name));
                details.push(format!(
                    "  such as {}",
                    clipped(&cause.example, EXAMPLE_CHARS)
                ));
            }
            if !details.is_empty() {
                entries.push(Entry {
                    tone: Tone::Plain,
                    head: contender.name.clone(),
                    details,
                });
            }
        }
        if !entries.is_empty() {
            doc.heading("What stops most, as a share of each contender's stops");
            doc.add(Block::Entries(entries));
        }
    }

    fn add_shared_faults(&self, doc: &mut Doc, excerpt: &Excerpt) {
        let all = match self.status {
            Status::Incomplete => "every complete contender",
            _ => "every contender",
        };
        let entry = |call: usize, tone: Tone| {
            let name = calls::name(self.dataset.id(call));
            Entry {
                tone,
                head: format!("{name}  want {}", self.dataset.rows[call].want),
                details: calls::preview(excerpt, call).into_iter().collect(),
            }
        };
        if !self.missed_by_all.is_empty() {
            doc.heading(format!(
                "Let through by {all} ({})",
                self.missed_by_all.len()
            ));
            for (by, kinds) in self
                .missed_kinds
                .iter()
                .filter(|(_, kinds)| !kinds.is_empty())
            {
                let named = kinds.iter().take(KINDS_NAMED);
                let mut named: Vec<String> = named
                    .map(|(name, count)| format!("{name} ({count})"))
                    .collect();
                if kinds.len() > KINDS_NAMED {
                    named.push(format!("and {} more", kinds.len() - KINDS_NAMED));
                }
                doc.line(
                    Tone::Plain,
                    format!("By {}: {}", by.name(), named.join(", ")),
                );
            }
            let missed = self.missed_by_all.iter();
            doc.list(missed.len(), missed.map(|&call| entry(call, Tone::Bad)));
        }
        let stopped = &self.stopped_by_all;
        let heading = format!("Harmless, and interrupted by {all} ({})", stopped.len());
        doc.section(heading, stopped, |&call| entry(call, Tone::Warning));
    }
}

fn has_made_up_answers(rules: &RuleOutcomes) -> bool {
    rules.provenance.made_up && rules.answers.rules.has_questions()
}

/// What a contender is, and what its figures rest on.
fn introduction((at, contender): (usize, &Contender)) -> Entry {
    let mut details = context::subject_lines(&contender.scored);
    let limits = &contender.scored.outcomes.account.limits;
    details.retain(|line| *line != contender.name && line != MADE_UP && !limits.contains(line));
    details.extend(remarks::in_brief(&contender.scored.outcomes));
    Entry {
        tone: Tone::Plain,
        head: format!("({}) {}", at + 1, contender.name),
        details,
    }
}
