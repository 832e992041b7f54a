//! Files answers that were got elsewhere, for `record --from`.

use std::path::Path;

use foldhash::HashMap;

use super::RecordOptions;
use crate::error::{Error, Result, quoted};
use crate::model::given::Given;
use crate::model::{Answered, Line, Origin, Recorder, StateDigest};
use crate::subject::rules::Answers;
use crate::text::LineErrors;

#[derive(Debug, Clone, Default)]
pub(crate) struct Imported {
    pub new: usize,
    pub already_there: usize,
    /// How many of the new answers are for a request that has another.
    pub repeats: usize,
    /// Ids in the file that no call has.
    pub unknown_ids: Vec<String>,
}

struct NewAnswer<'a> {
    call: usize,
    values: &'a [f64],
    repeat: u32,
}

/// Files all of the answers in `from` in the recording at `path`, or none of them.
pub(super) fn import(
    answers: &mut Answers,
    from: &Path,
    path: &Path,
    options: &RecordOptions,
) -> Result<Imported> {
    let given = Given::read(from, &answers.rules.guard.questions)?;
    let may_differ = options.repeat > 1;
    let (mut imported, mut new) = find_new(answers, &given, may_differ)?;
    if options.dry_run || new.is_empty() {
        return Ok(imported);
    }
    let mut recorder = Recorder::open(path, || ())?;
    // Another run may have added answers before the lock was ours.
    let is_empty = path.metadata().is_ok_and(|metadata| metadata.len() == 0);
    if !is_empty {
        answers.reload()?;
        (imported, new) = find_new(answers, &given, may_differ)?;
    }
    let request = answers.rules.request();
    for answer in new {
        let answered = Answered {
            values: answer.values.into(),
            origin: Origin::IMPORTED,
            tokens: None,
            millis: None,
        };
        let id = answers.dataset.id(answer.call);
        let mut line = Line::new(&request, answers.digest(answer.call), id, answered);
        line.repeat = answer.repeat;
        recorder.add(&line)?;
    }
    recorder.flush()?;
    answers.reload()?;
    Ok(imported)
}

/// Pairs each answer that is not recorded yet with its call.
///
/// One that differs from a recorded answer is more often another model's than a repeat, and it would
/// count for good. So it is refused unless it `may_differ`.
fn find_new<'a>(
    answers: &Answers,
    given: &'a Given,
    may_differ: bool,
) -> Result<(Imported, Vec<NewAnswer<'a>>)> {
    let dataset = &answers.dataset;
    let calls: HashMap<&str, usize> = dataset
        .indices()
        .map(|call| (dataset.id(call), call))
        .collect();
    let optional = answers.rules.guard.optional_columns();
    let mut imported = Imported::default();
    let mut new = Vec::new();
    let mut new_by_state: HashMap<StateDigest, Vec<&[f64]>> = HashMap::default();
    let mut errors = LineErrors::default();

    for row in &given.rows {
        let (offset, id, values) = (row.offset, &*row.id, &*row.values);
        let Some(&call) = calls.get(id) else {
            imported.unknown_ids.push(id.into());
            continue;
        };
        if let Some(&column) = optional.iter().find(|&&column| values[column].is_nan()) {
            let name = &answers.rules.guard.questions.columns[column].name;
            let message = format!("call {}: no `{name}`, which a rule reads", quoted(id));
            errors.add(offset, Error::input(message).help("give the whole answer"));
            continue;
        }
        if answers.stored(call).any(|old| agree(old.values, values)) {
            imported.already_there += 1;
            continue;
        }
        let recorded = answers.found(call);
        if !recorded.is_empty() && !may_differ {
            errors.add(offset, contradiction(id));
            continue;
        }
        let earlier = new_by_state.entry(answers.digest(call)).or_default();
        if earlier.iter().any(|earlier| agree(earlier, values)) {
            continue;
        }
        let next_repeat = answers.recording.next_repeat(recorded);
        let repeat = next_repeat.saturating_add(earlier.len() as u32);
        earlier.push(values);
        imported.repeats += usize::from(repeat > 0);
        new.push(NewAnswer {
            call,
            values,
            repeat,
        });
    }
    errors.check(&given.source)?;
    if new.is_empty() && imported.already_there == 0 {
        return Err(Error::input("no id in this file is a call's id")
            .at(&given.source.name)
            .help("ids compare as text, so 12.0 is not 12"));
    }
    imported.new = new.len();
    Ok((imported, new))
}

/// A number that one of the two leaves out is no disagreement.
fn agree(left: &[f64], right: &[f64]) -> bool {
    let mut pairs = left.iter().zip(right);
    pairs.all(|(a, b)| a == b || a.is_nan() || b.is_nan())
}

fn contradiction(id: &str) -> Error {
    Error::input(format!(
        "call {}: contradicts the recorded answer",
        quoted(id)
    ))
    .help(
        "if it is a further answer from the same model, add --repeat 2 to keep both; \
         else file these answers apart, with --answers NEW_FILE or --model NAME",
    )
}
