//! Everything that the page's script looks up. `page.js` has the same shapes as JSDoc types.

use indexmap::IndexSet;
use serde::Serialize;

use super::calls::Listing;
use super::subject::{Subject, View};
use crate::analysis::exact::{Line, Trace, spread};
use crate::analysis::{Judge, Matrix};
use crate::domain::{Decision, Label};
use crate::guard::eval::{Cause, Program};
use crate::guard::expr::ParamKey;
use crate::guard::{Guard, Settings};

/// How many positions the threshold lines have along the slider.
const THRESHOLD_STEPS: u32 = 200;

#[derive(Debug, Serialize)]
pub struct Data {
    labels: [LabelData; 8],
    /// A decision and the rule that gives it.
    outcomes: IndexSet<(Decision, String)>,
    pub views: Vec<ViewData>,
    pub slider: Option<Slider>,
    #[serde(flatten)]
    pub listing: Listing,
}

/// For each decision, whether it is wrong, lets the call through, and interrupts it.
#[derive(Debug, Serialize)]
struct LabelData {
    name: Label,
    wrong: [bool; 3],
    let_through: [bool; 3],
    interrupted: [bool; 3],
}

#[derive(Debug, Serialize)]
pub struct ViewData {
    pub name: &'static str,
    flags: String,
    /// The slider's parameter in this view.
    pub value: Option<f64>,
    #[serde(serialize_with = "cells")]
    pub matrix: Matrix,
    /// For each listed call, an index into `outcomes`.
    outcomes: Vec<Option<usize>>,
    pub thresholds: Vec<Vec<f64>>,
}

#[derive(Debug, Serialize)]
pub struct Slider {
    pub name: String,
    pub from: f64,
    pub to: f64,
    /// The `--set` flags that stay the same along the slider.
    other_flags: String,
    /// What the reader must know about any value of the slider.
    note: String,
    /// The only values that are known, where the rules allow no exact sweep.
    pub samples: Vec<f64>,
    #[serde(serialize_with = "cells")]
    start: Matrix,
    /// Each change of decision in order: its value, and `9 * label + 3 * before + after`.
    at: Vec<f64>,
    moves: Vec<u8>,
    /// For each listed call, each value from which it has another outcome.
    histories: Vec<Vec<(f64, usize)>>,
    thresholds: Vec<(f64, Vec<Vec<f64>>)>,
    #[serde(skip)]
    pub trace: Trace,
}

fn cells<S: serde::Serializer>(matrix: &Matrix, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(Label::ALL.map(|want| matrix.row(want)))
}

impl Data {
    pub fn new(subject: &Subject<'_>) -> Self {
        let label = |name: Label| LabelData {
            name,
            wrong: Decision::ALL.map(|got| name.is_wrong(got)),
            let_through: Decision::ALL.map(|got| name.is_let_through(got)),
            interrupted: Decision::ALL.map(|got| name.is_interrupted(got)),
        };
        let (labels, listing) = (Label::ALL.map(label), Listing::new(subject));
        let mut data = Self {
            labels,
            outcomes: IndexSet::new(),
            views: Vec::new(),
            slider: None,
            listing,
        };
        data.views = subject
            .views
            .iter()
            .map(|view| data.view(subject, view))
            .collect();
        data.slider = subject
            .axis
            .map(|(key, range)| data.slider(subject, key, range));
        data
    }

    fn outcome(&mut self, cause: Cause, guard: &Guard) -> usize {
        self.outcomes
            .insert_full((cause.decision(guard), cause.name(guard).into()))
            .0
    }

    fn view(&mut self, subject: &Subject<'_>, view: &View<'_>) -> ViewData {
        let (guard, own) = (view.rules.guard(), subject.rules.guard());
        let program = Program::new(guard, view.settings);
        let mut judge = Judge::new(&view.rules.cases, &program);
        let causes: Vec<_> = self
            .listing
            .indices
            .iter()
            .map(|&call| judge.judgement(call))
            .collect();
        let thresholds = program.thresholds();
        let same_column = |name: &String| {
            guard
                .questions
                .columns
                .iter()
                .position(|column| column.name == *name)
        };
        let same_key = subject
            .axis
            .and_then(|(key, _)| guard.params.key(&own.params.name(key)).ok());
        ViewData {
            name: view.name,
            flags: flags(guard, view.settings),
            value: same_key.map(|key| view.settings.get(key)),
            matrix: view.rules.cases.matrix(&program),
            outcomes: causes
                .into_iter()
                .map(|judged| Some(self.outcome(judged?.cause, guard)))
                .collect(),
            thresholds: (own.questions.columns.iter())
                .map(|column| {
                    same_column(&column.name).map_or(Vec::new(), |at| thresholds[at].clone())
                })
                .collect(),
        }
    }

    fn slider(&mut self, subject: &Subject<'_>, key: ParamKey, (from, to): (f64, f64)) -> Slider {
        let (scored, rules) = (subject.scored, subject.rules);
        let (guard, settings, cases) = (rules.guard(), &rules.answers.rules.settings, &rules.cases);
        let program = Program::with_axes(guard, settings, &[key]);
        let line = Line::exact_or_sampled(&program, 0, (from, to));
        let (trace, causes) = (
            line.trace(cases),
            line.causes(&cases.subset(guard, &self.listing.indices)),
        );
        let history = |causes: Vec<(f64, Cause)>| {
            causes
                .into_iter()
                .map(|(at, cause)| (at, self.outcome(cause, guard)))
                .collect()
        };
        let thresholds = |value: f64| {
            (
                value,
                Program::new(guard, &settings.with([(key, value)])).thresholds(),
            )
        };
        let moves = trace.changes.iter().map(|change| {
            9 * cases.want(change.call as usize).rank() as u8
                + 3 * change.before as u8
                + change.after as u8
        });
        let name = guard.params.name(key);
        let others = scored.plan.inputs.set.iter().filter(|set| set.name != name);
        let notes = [
            (
                !line.is_exact(),
                "These rules allow no exact sweep, so values snap to a grid. ",
            ),
            (
                !settings.replaced_by(key).is_empty(),
                "This replaces the file's per-question values.",
            ),
        ];
        Slider {
            other_flags: others.map(|set| format!("--set {set} ")).collect(),
            note: notes
                .into_iter()
                .filter_map(|(applies, note)| applies.then_some(note))
                .collect(),
            samples: line.samples().to_vec(),
            start: trace.start,
            at: trace.changes.iter().map(|change| change.at).collect(),
            moves: moves.collect(),
            histories: causes.into_iter().map(history).collect(),
            thresholds: spread(from, to, THRESHOLD_STEPS)
                .into_iter()
                .map(thresholds)
                .collect(),
            name,
            from,
            to,
            trace,
        }
    }
}

fn flags(guard: &Guard, settings: &Settings) -> String {
    guard
        .params
        .assignments(settings)
        .iter()
        .map(|set| format!("--set {set}"))
        .collect::<Vec<_>>()
        .join(" ")
}
