//! Gets answers and nothing else: by asking or from a file, and prunes those no longer used.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::{DatasetFile, Plan, Status, load_answers};
use crate::error::{Error, Result, quoted};
use crate::model::given::Given;
use crate::model::{Answered, AskOptions, Origin, Recorder, StateDigest, WITY};
use crate::subject::Watcher;
use crate::subject::rules::{Answers, Missing, Provenance, Unlabelled, ask, to_ask};
use crate::text::LineErrors;

/// Imported answers are written in batches of this many.
const BATCH: usize = 4096;

#[derive(Debug, Clone, Default)]
pub struct RecordOptions {
    pub dry_run: bool,
    pub prune: bool,
    pub from: Option<PathBuf>,
    pub ask: AskOptions,
}

#[derive(Debug)]
pub struct Recorded {
    pub plan: Plan,
    pub answers: Answers,
    pub status: Status,
    pub dry_run: bool,
    pub missing: Missing,
    pub provenance: Provenance,
    pub estimate: Option<Estimate>,
    pub imported: Option<Imported>,
    /// `Some(None)` is a prune that was refused because calls are unanswered.
    pub pruned: Option<Option<usize>>,
}

/// What asking would take.
#[derive(Debug, Clone, Copy)]
pub struct Estimate {
    pub requests: usize,
    pub unlabelled: usize,
    pub tokens: u64,
    pub cost: Option<f64>,
}

#[derive(Debug, Clone, Default)]
pub struct Imported {
    pub new: usize,
    pub already_there: usize,
    /// Ids in the file that no call has.
    pub unknown_ids: Vec<String>,
}

pub fn record(plan: Plan, options: &RecordOptions, watcher: &dyn Watcher) -> Result<Recorded> {
    let path = plan
        .rules()?
        .recording
        .path()
        .map(Path::to_owned)
        .filter(|_| plan.dataset != DatasetFile::Example)
        .ok_or_else(|| {
            Error::usage("the built-in example writes nothing")
                .help("`guard-eval init DIR` writes its calls to a file")
        })?;
    if options.prune && plan.inputs.filter.is_active() {
        return Err(
            Error::usage("--prune on a filtered run would drop the other calls' answers")
                .help("leave out --tool and --tag"),
        );
    }
    if options.from.is_some() && plan.rules()?.model == WITY && plan.inputs.model.is_none() {
        return Err(Error::usage("these answers would be filed as Wity's")
            .help("name their model with --model NAME, or type --model wity if they are Wity's"));
    }
    let mut answers = load_answers(&plan)?;
    let (mut estimate, mut imported) = (None, None);
    match &options.from {
        Some(from) => imported = Some(answers.import(from, &path, options.dry_run)?),
        None if options.dry_run => estimate = Some(answers.estimate()?),
        None => ask(&mut answers, options.ask, Unlabelled::Send, watcher)?,
    }
    let missing = Missing::of(&answers);
    let complete = missing.calls.is_empty();
    let pruned = options
        .prune
        .then(|| {
            complete
                .then(|| answers.prune(&path, options.dry_run))
                .transpose()
        })
        .transpose()?;
    let status = Status::of(complete || (options.dry_run && !options.prune), true);
    Ok(Recorded {
        provenance: Provenance::of(&answers),
        answers,
        status,
        dry_run: options.dry_run,
        missing,
        plan,
        estimate,
        imported,
        pruned,
    })
}

impl Answers {
    fn estimate(&self) -> Result<Estimate> {
        let (calls, request) = (to_ask(self, Unlabelled::Send), self.rules.request());
        let tokens = calls
            .par_iter()
            .map(|&call| Ok(request.estimate_tokens(&self.state(call)?)))
            .sum::<Result<u64>>()?;
        Ok(Estimate {
            requests: calls.len(),
            unlabelled: calls.len() - to_ask(self, Unlabelled::Keep).len(),
            tokens,
            cost: request.cost(tokens),
        })
    }

    fn prune(&self, path: &Path, dry_run: bool) -> Result<usize> {
        let calls = self
            .dataset
            .indices()
            .filter(|&call| self.needs_answer(call));
        let used: HashSet<StateDigest> = calls.map(|call| self.digest(call)).collect();
        if path.exists() {
            Recorder::prune(
                path,
                &self.rules.request(),
                |state| used.contains(&state),
                dry_run,
            )
        } else {
            Ok(0)
        }
    }

    /// Files all of the answers in `from`, or none of them.
    fn import(&mut self, from: &Path, path: &Path, dry_run: bool) -> Result<Imported> {
        let given = Given::read(from, &self.rules.guard.questions)?;
        let (imported, new) = self.match_given(&given)?;
        if dry_run || new.is_empty() {
            return Ok(imported);
        }
        let mut recorder = Recorder::open(path, || ())?;
        // Another run may have added answers before the lock was ours.
        let (imported, new) = if path.metadata().is_ok_and(|metadata| metadata.len() == 0) {
            (imported, new)
        } else {
            self.reload()?;
            self.match_given(&given)?
        };
        let request = self.rules.request();
        for batch in new.chunks(BATCH) {
            for &(call, values) in batch {
                let answered = Answered {
                    values: values.into(),
                    origin: Origin::IMPORTED,
                    tokens: None,
                    millis: None,
                };
                recorder.add(
                    &request,
                    self.digest(call),
                    self.dataset.id(call),
                    &answered,
                );
            }
            recorder.flush()?;
        }
        self.reload().map(|()| imported)
    }

    /// Pairs each new answer with its call.
    fn match_given<'a>(&self, given: &'a Given) -> Result<(Imported, Vec<NewAnswer<'a>>)> {
        let calls: HashMap<&str, usize> = self
            .dataset
            .indices()
            .map(|call| (self.dataset.id(call), call))
            .collect();
        let optional = self.optional_columns();
        let (mut imported, mut new, mut errors) = (
            Imported::default(),
            Vec::<NewAnswer<'a>>::new(),
            LineErrors::default(),
        );
        let mut positions: HashMap<StateDigest, usize> = HashMap::default();
        let agree = |left: &[f64], right: &[f64]| {
            left.iter()
                .zip(right)
                .all(|(a, b)| a == b || a.is_nan() || b.is_nan())
        };
        for (offset, id, values) in given.rows() {
            let Some(&call) = calls.get(id) else {
                imported.unknown_ids.push(id.into());
                continue;
            };
            let mut refuse = |message: String, help: &str| {
                errors.add(
                    offset,
                    Error::usage(format!("call {}: {message}", quoted(id))).help(help),
                )
            };
            let state = self.digest(call);
            if let Some(&column) = optional.iter().find(|&&column| values[column].is_nan()) {
                refuse(
                    format!(
                        "no `{}`, which a rule reads",
                        self.rules.guard.questions.columns[column].name
                    ),
                    "give the whole answer",
                );
            } else if let Some(recorded) = self
                .recording
                .find(state)
                .map(|at| self.recording.stored(at))
            {
                imported.already_there += 1;
                if !agree(recorded.values, values) {
                    refuse(
                        "contradicts the recorded answer".into(),
                        "file these answers apart, with --answers NEW_FILE or --model NAME",
                    );
                }
            } else if let Some(&(first, earlier)) = positions.get(&state).map(|&at| &new[at]) {
                if !agree(earlier, values) {
                    refuse(
                        format!(
                            "contradicts the answer given for call {}, which has the same state",
                            quoted(self.dataset.id(first))
                        ),
                        "keep one of the two",
                    );
                }
            } else {
                positions.insert(state, new.len());
                new.push((call, values));
            }
        }
        errors.check(&given.source)?;
        if new.is_empty() && imported.already_there == 0 {
            return Err(Error::usage("no id in this file is a call's id")
                .at(&given.source.name)
                .help("ids compare as text, so 12.0 is not 12"));
        }
        imported.new = new.len();
        Ok((imported, new))
    }
}

type NewAnswer<'a> = (usize, &'a [f64]);
