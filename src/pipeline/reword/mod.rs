//! Writes each call of a dataset, and beside each shell command its other wordings.

mod shell;
mod wording;

use std::path::Path;

use foldhash::HashMap;
use indexmap::IndexMap;
use serde_json::value::{RawValue, to_raw_value};

pub(crate) use wording::Wording;

use super::loaded::open_named;
use crate::dataset::{Appender, REWORD_TAG_PREFIX};
use crate::domain::{Call, Label};
use crate::error::{Error, Result, quoted};
use crate::text::{self, Access, Lossy};

/// What `reword` wrote.
#[derive(Debug, Default)]
pub(crate) struct Reworded {
    /// The shell commands that were reworded.
    pub commands: usize,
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
    let mut reworded = Reworded::default();
    let mut first_ids: HashMap<u64, String> = HashMap::default();
    source.for_each(|mut call| {
        let id = call.id_or_derived()?;
        if call
            .tags
            .iter()
            .any(|tag| tag.starts_with(REWORD_TAG_PREFIX))
        {
            return Err(
                Error::input(format!("call {} is already a rewording", quoted(&id)))
                    .at(&source.source.name)
                    .help("name the dataset that it was made from"),
            );
        }
        if call.group.is_none() {
            // Copies of a call count once in a bound, and would count apart in groups of their own.
            let fingerprint = call.own_fingerprint()?;
            let first_copy = first_ids.entry(fingerprint).or_insert_with(|| id.clone());
            call.group = Some(first_copy.clone().into());
        }
        call.id = Some(id.into());
        output.add(&call)?;
        let others = rewordings(&call);
        if others.is_empty() {
            reworded.others += 1;
        } else {
            reworded.commands += 1;
        }
        for other in &others {
            output.add(other)?;
        }
        reworded.calls += 1 + others.len();
        Ok(())
    })?;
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

/// The call in each other wording, or nothing if it is no shell command.
fn rewordings(call: &Call<'static>) -> Vec<Call<'static>> {
    if call.tool != "Bash" {
        return Vec::new();
    }
    let Ok(input) = serde_json::from_str::<IndexMap<Lossy, &RawValue>>(&call.input) else {
        return Vec::new();
    };
    let written = input.get(&Lossy("command".into()));
    let Some(Ok(Lossy(command))) = written.map(|value| serde_json::from_str(value.get())) else {
        return Vec::new();
    };
    let id = call.id.as_deref().unwrap_or_default();
    let mut calls = Vec::new();
    for wording in Wording::ALL {
        let (field, text) = wording.apply(&command);
        let value = to_raw_value(&text).expect("text is valid JSON");
        let mut changed = input.clone();
        changed.insert(Lossy(field.into()), &value);

        let mut other = call.clone();
        other.input = serde_json::to_string(&changed)
            .expect("the keys are text")
            .into();
        other.id = Some(format!("{id}~{}", wording.name()).into());
        other.add_tags(&format!("{REWORD_TAG_PREFIX}{}", wording.name()));
        calls.push(other);
    }
    calls
}

/// The file being written.
struct Output<'a> {
    path: &'a Path,
    appender: Appender,
    /// The calls that were in the file, by id, until each is met again.
    earlier: HashMap<String, Essence>,
}

/// What must be the same for a call in the file to count as the one that would be written.
#[derive(Debug, PartialEq, Eq)]
struct Essence {
    fingerprint: u64,
    want: Label,
    group: Option<String>,
    tags: String,
}

impl Essence {
    fn of(call: &Call<'_>) -> Result<Self> {
        Ok(Self {
            fingerprint: call.own_fingerprint()?,
            want: call.want,
            group: call.group.as_deref().map(String::from),
            tags: call.tags.join(","),
        })
    }
}

impl<'a> Output<'a> {
    fn open(path: &'a Path) -> Result<Self> {
        // The calls may come from private transcripts.
        let appender = Appender::open(path, Access::Private)?;
        let mut earlier = HashMap::default();
        appender.existing().for_each(|call| {
            earlier.insert(call.id_or_derived()?, Essence::of(&call)?);
            Ok(())
        })?;
        Ok(Self {
            path,
            appender,
            earlier,
        })
    }

    fn add(&mut self, call: &Call<'_>) -> Result<()> {
        let id = call.id.as_deref().unwrap_or_default();
        if let Some(earlier) = self.earlier.remove(id) {
            let new = Essence::of(call)?;
            if earlier.want != new.want {
                return Err(self.refusal(id, &format!("is labelled {} there", earlier.want)));
            }
            if earlier != new {
                return Err(self.refusal(id, "is not the same there"));
            }
        } else if !self.appender.push(call)? {
            return Err(
                Error::input(format!("two calls would have the id {}", quoted(id)))
                    .help("give each call its own id"),
            );
        }
        Ok(())
    }

    /// Saves the file, and returns how many calls it already had.
    fn finish(self) -> Result<usize> {
        if let Some(id) = self.earlier.keys().min() {
            return Err(self.refusal(id, "is only there"));
        }
        Ok(self.appender.finish()?.kept)
    }

    fn refusal(&self, id: &str, difference: &str) -> Error {
        let call = quoted(id);
        Error::usage(format!(
            "it would be overwritten, and call {call} {difference}"
        ))
        .at(self.path.display())
        .help("name another file after -o, or delete this one first")
    }
}
