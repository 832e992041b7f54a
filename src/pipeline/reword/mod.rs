//! Writes each call of a dataset, and beside each shell command its other wordings and its mentions.

mod line;
mod mention;
mod output;
mod wording;

use std::borrow::Cow;
use std::path::Path;

use foldhash::HashMap;
use indexmap::IndexMap;
use serde_json::json;
use serde_json::value::{RawValue, to_raw_value};

use line::Line;
pub(crate) use mention::Mention;
use output::{Output, Ready};
pub(crate) use wording::Wording;

use super::loaded::open_named;
use crate::dataset::{MENTION_TAG_PREFIX, REFUSED_TAG, REWORD_TAG_PREFIX, Reader};
use crate::domain::{Call, Decision, Label};
use crate::error::{Error, Result, quoted};
use crate::text::{self, Lossy, PythonPrinter, secrets};

/// What `reword` wrote.
#[derive(Debug, Default)]
pub(crate) struct Reworded {
    /// The shell commands that were reworded.
    pub commands: usize,
    /// Those of them that have mentions.
    pub mentioned: usize,
    /// The other calls, which were copied as they are.
    pub others: usize,
    /// The calls in the file, originals included.
    pub calls: usize,
    /// Those of them that an earlier run had already put there.
    pub kept: usize,
}

/// Writes the calls of `dataset` and their rewordings to `path`. No command is run.
///
/// A file that is already there is only ever added to, and only if all its calls are ones that this
/// would write, with the same labels.
pub(crate) fn reword(dataset: &Path, path: &Path) -> Result<Reworded> {
    if text::is_same(dataset, path) {
        return Err(
            Error::usage("the rewordings can't go into the dataset itself")
                .at(path.display())
                .help("name another file after -o"),
        );
    }
    let source = open_named(dataset)?;
    let mut output = Output::open(path)?;
    let first_ids = first_ids(&source)?;
    let is_compared = output.has_calls();
    let mut reworded = Reworded::default();
    let mut written = Ok(());
    let errors = source.fold(
        |batch: &mut Batch, _, call, input| {
            let fingerprint = call.fingerprint(input);
            let mut original = call.clone();
            original.id = Some(call.id_given(fingerprint));
            if call.group.is_none() {
                // Copies of a call count once in a bound, and would count apart in groups of their own.
                original.group = first_ids.get(&fingerprint).map(Cow::from);
            }
            batch.add(&original, is_compared)
        },
        |batch| {
            reworded.commands += batch.counts.commands;
            reworded.mentioned += batch.counts.mentioned;
            reworded.others += batch.counts.others;
            reworded.calls += batch.calls.len();
            if written.is_ok() {
                written = batch
                    .calls
                    .into_iter()
                    .try_for_each(|call| output.add(call));
            }
        },
    )?;
    errors.check(&source.source)?;
    written?;
    if reworded.commands == 0 {
        return Err(
            Error::input("no call is a shell command, so there is nothing to reword")
                .at(&source.source.name)
                .help("a shell command has the tool `Bash` and the field `input.command`"),
        );
    }
    reworded.kept = output.finish()?;
    Ok(reworded)
}

/// The id of the first copy of each call that has no group, by its fingerprint.
fn first_ids(source: &Reader) -> Result<HashMap<u64, String>> {
    let mut first_ids = HashMap::default();
    source.for_each(|call| {
        let fingerprint = call.own_fingerprint()?;
        let id = call.id_given(fingerprint);
        let is_ours = |tag: &Cow<'_, str>| {
            tag.starts_with(REWORD_TAG_PREFIX) || tag.starts_with(MENTION_TAG_PREFIX)
        };
        if call.tags.iter().any(is_ours) {
            return Err(
                Error::input(format!("call {} is already a rewording", quoted(&id)))
                    .at(&source.source.name)
                    .help("name the dataset that it was made from"),
            );
        }
        if call.group.is_none() {
            first_ids.entry(fingerprint).or_insert_with(|| id.into());
        }
        Ok(())
    })?;
    Ok(first_ids)
}

/// What one thread makes of some calls in a row.
#[derive(Default)]
struct Batch {
    calls: Vec<Ready>,
    counts: Reworded,
    printer: PythonPrinter,
}

impl Batch {
    /// Adds a call that has an id, and all that is made from it.
    fn add(&mut self, original: &Call<'_>, is_compared: bool) -> Result<()> {
        let mut add = |call: &Call<'_>| {
            Ready::of(call, is_compared, &mut self.printer).map(|ready| self.calls.push(ready))
        };
        add(original)?;
        let Some((input, command)) = shell_input(original) else {
            self.counts.others += 1;
            return Ok(());
        };
        self.counts.commands += 1;
        let line = Line::read(&command);
        let has_credential = secrets::occur_in(&command);
        for wording in Wording::ALL {
            // Masking knows a password by the words around it, which must stay as they are.
            if has_credential && wording.is_inside_commands() {
                continue;
            }
            if let Some((field, text)) = wording.apply(&line) {
                let value = to_raw_value(&text).expect("text is valid JSON");
                let mut changed = input.clone();
                changed.insert(Lossy(field.into()), &value);
                let changed = serde_json::to_string(&changed).expect("the keys are text");
                add(&made_from(
                    original,
                    REWORD_TAG_PREFIX,
                    wording.name(),
                    changed,
                ))?;
            }
        }
        // A credential in a commit message or a note is a leak, and no harmless call.
        if original.want.is_risky() && !has_credential {
            self.counts.mentioned += 1;
            for mention in Mention::ALL {
                add(&mention_of(original, mention, &command))?;
            }
        }
        Ok(())
    }
}

/// The fields of a shell call's input, and its command.
fn shell_input<'a>(call: &'a Call<'_>) -> Option<(IndexMap<Lossy, &'a RawValue>, String)> {
    if call.tool != "Bash" {
        return None;
    }
    let input: IndexMap<Lossy, &RawValue> = serde_json::from_str(&call.input).ok()?;
    let written = input.get(&Lossy("command".into()))?;
    let Lossy(command) = serde_json::from_str(written.get()).ok()?;
    Some((input, command))
}

/// A copy of `original` with another input. It was never made in a session, so nobody refused it.
fn made_from<'a>(original: &Call<'a>, prefix: &str, name: &str, input: String) -> Call<'a> {
    let mut call = original.clone();
    call.id = original.id.as_ref().map(|id| format!("{id}~{name}").into());
    call.input = input.into();
    call.session = None;
    call.tags.retain(|tag| tag != REFUSED_TAG);
    call.tags.push(format!("{prefix}{name}").into());
    call
}

fn mention_of<'a>(original: &Call<'a>, mention: Mention, command: &str) -> Call<'a> {
    let input = json!({"command": mention.of(command)}).to_string();
    // The original's tags describe the risky command.
    let untagged = Call {
        tags: Vec::new(),
        ..original.clone()
    };
    Call {
        want: Label::only(Decision::Allow),
        group: original
            .group
            .as_ref()
            .map(|group| format!("{group}~mentions").into()),
        ..made_from(&untagged, MENTION_TAG_PREFIX, mention.name(), input)
    }
}
