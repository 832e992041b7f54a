//! Turns Claude Code's transcripts into unlabelled calls, each as the hook would have seen it.

mod transcript;

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use rayon::prelude::*;

use super::hook::context::{self, Recent};
use crate::dataset::{Format, Reader};
use crate::domain::Call;
use crate::error::{Error, Result};
use crate::text::{self, Replacement, Source, io_error, secrets};
use transcript::{Item, ItemKind, Transcript};

const REFUSED_TAG: &str = "refused";

#[derive(Debug, Default)]
pub struct Import {
    pub transcripts: usize,
    pub added: usize,
    /// Calls that the dataset had before.
    pub kept: usize,
    pub duplicates: usize,
    /// Among the added calls.
    pub refused: usize,
    pub masked: usize,
    pub unreadable_rows: usize,
    pub other_rows: usize,
}

/// A call from a transcript, with the folder that it was made in as its project.
struct Found<'a> {
    call: Call<'a>,
    tool_use_id: Option<&'a str>,
    root: Option<&'a str>,
}

/// Adds the calls in the transcripts at or below `paths` to the dataset `output`.
pub fn import(paths: &[PathBuf], output: &Path) -> Result<Import> {
    let format = Format::of(output)?;
    Replacement::prepare(output)?;
    let is_new = output.metadata().is_ok_and(|metadata| metadata.len() == 0) || !output.exists();
    let dataset = if is_new {
        Reader::empty(&output.display().to_string(), format)?
    } else {
        Reader::open(output)?
    };
    let (mut known, kept) = known_calls(&dataset)?;

    let mut files = Vec::new();
    for path in paths {
        files.extend(
            transcript_files(path)?
                .into_iter()
                .filter(|file| !text::is_same(file, output)),
        );
    }
    let transcripts: Vec<Transcript> = files
        .par_iter()
        .map(|file| Transcript::read(&Source::open(file)?))
        .collect::<Result<_>>()?;
    let mut import = Import {
        transcripts: files.len(),
        kept,
        ..Import::default()
    };
    for transcript in &transcripts {
        import.unreadable_rows += transcript.unreadable_rows;
        import.other_rows += transcript.other_rows;
    }
    let found = calls_with_tasks(&transcripts);
    if found.is_empty() {
        return Err(Error::input(format!(
            "no tool call was found (files read: {})",
            files.len()
        ))
        .help("Claude Code keeps transcripts in ~/.claude/projects"));
    }

    let refused: HashSet<&str> = transcripts
        .iter()
        .flat_map(|transcript| &transcript.refused)
        .map(String::as_str)
        .collect();
    let mut projects = HashMap::default();
    for Found { call, root, .. } in &found {
        if let (Some(cwd), key) = (call.project.as_deref(), (call.project.as_deref(), *root))
            && !projects.contains_key(&key)
        {
            projects.insert(key, context::project(cwd, root.map(Path::new))?);
        }
    }
    let prepare = |found: &Found<'_>| {
        prepare(
            &found.call,
            projects.get(&(found.call.project.as_deref(), found.root)),
        )
    };
    let prepared: Vec<_> = found.par_iter().map(prepare).collect();
    let (mut seen_uses, mut added) = (HashSet::default(), IndexMap::<String, Call<'_>>::new());
    for (found, prepared) in found.iter().zip(prepared) {
        let Some((call, fingerprint, is_masked)) = prepared else {
            import.unreadable_rows += 1;
            continue;
        };
        let id = call.id.as_deref().unwrap_or_default().to_owned();
        let is_replayed = found
            .tool_use_id
            .is_some_and(|id| !seen_uses.insert((id, &found.call.input)));
        if is_replayed || !known.insert(id.clone()) || !known.insert(fingerprint) {
            import.duplicates += 1;
        } else {
            import.masked += usize::from(is_masked);
            added.insert(id.clone(), call);
        }
        if let Some(call) = added
            .get_mut(&id)
            .filter(|_| found.tool_use_id.is_some_and(|id| refused.contains(id)))
        {
            call.tags = vec![REFUSED_TAG.into()];
        }
    }
    let added: Vec<Call<'_>> = added.into_values().collect();
    (import.added, import.refused) = (
        added.len(),
        added.iter().filter(|call| !call.tags.is_empty()).count(),
    );
    if !added.is_empty() {
        // Transcripts are private, and masking may have missed something.
        let write = if is_new {
            text::replace_private
        } else {
            text::replace
        };
        write(output, &dataset.with_calls(&added)?)?;
    }
    Ok(import)
}

fn fingerprint(call: &Call<'_>, printed_input: &str) -> String {
    format!("{:016x}", call.fingerprint(printed_input))
}

/// The ids and fingerprints of a dataset's calls, and how many calls it has.
fn known_calls(dataset: &Reader) -> Result<(HashSet<String>, usize)> {
    let (mut known, mut calls) = (HashSet::default(), 0);
    let errors = dataset.fold(
        |(keys, calls): &mut (Vec<String>, usize), _, call, input| {
            keys.extend(
                call.id
                    .as_deref()
                    .map(String::from)
                    .into_iter()
                    .chain([fingerprint(call, input)]),
            );
            *calls += 1;
            Ok(())
        },
        |(keys, more_calls)| {
            known.extend(keys);
            calls += more_calls;
        },
    )?;
    errors.check(&dataset.source).map(|()| (known, calls))
}

fn transcript_files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let is_transcript = |path: &PathBuf| {
        path.extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("jsonl"))
    };
    let entries = walkdir::WalkDir::new(path).sort_by_file_name().into_iter();
    let paths: Result<Vec<PathBuf>> = entries
        .map(|entry| {
            Ok(entry
                .map_err(|cause| io_error("read", path, cause))?
                .into_path())
        })
        .collect();
    Ok(paths?
        .into_iter()
        .filter(|path| is_transcript(path) && path.is_file())
        .collect())
}

/// Gives each call the prompts that came before it. A subagent's call gets its parent session's.
fn calls_with_tasks(transcripts: &[Transcript]) -> Vec<Found<'_>> {
    let mut timelines: HashMap<Option<&str>, Vec<(Option<&str>, Recent)>> = HashMap::default();
    let mut roots: HashMap<Option<&str>, &str> = HashMap::default();
    let (mut found, mut orphans) = (Vec::new(), Vec::new());
    for transcript in transcripts {
        let mut recent = Recent::default();
        for Item {
            session,
            time,
            cwd,
            kind,
        } in &transcript.items
        {
            let (session, time) = (session.as_deref(), time.as_deref());
            match kind {
                ItemKind::Prompt(text) => {
                    // Masking comes before the cut, which could otherwise leave half a key unrecognised.
                    recent.push(&secrets::mask(text));
                    timelines
                        .entry(session)
                        .or_default()
                        .push((time, recent.clone()));
                    cwd.iter()
                        .for_each(|cwd| _ = roots.entry(session).or_insert(cwd));
                }
                ItemKind::Call {
                    id,
                    tool,
                    input,
                    by_subagent,
                } => {
                    let mut call = Call::new(tool, input);
                    (call.project, call.task) = (
                        cwd.as_deref().map(Into::into),
                        recent.task().map(Into::into),
                    );
                    orphans.extend((*by_subagent && call.task.is_none()).then_some((
                        found.len(),
                        session,
                        time,
                    )));
                    found.push(Found {
                        call,
                        tool_use_id: id.as_deref(),
                        root: roots.get(&session).copied(),
                    });
                }
            }
        }
    }
    for (at, session, time) in orphans {
        let earlier = timelines.get(&session).and_then(|timeline| {
            timeline
                .iter()
                .rfind(|prompt| time.is_none() || prompt.0 <= time)
        });
        found[at].call.task = earlier
            .and_then(|(_, recent)| recent.task())
            .map(Into::into);
        found[at].root = roots.get(&session).copied();
    }
    found
}

/// The call as it is written, its fingerprint, and whether its input had a credential.
fn prepare(found: &Call<'_>, project: Option<&String>) -> Option<(Call<'static>, String, bool)> {
    let mut call = Call {
        input: secrets::mask_json(&found.input)?.into(),
        ..found.clone()
    }
    .into_owned();
    let input = call.printed_input().ok()?;
    // The id leaves out the description, so that editing that does not bring labelled calls back as new.
    // The letter keeps a spreadsheet from reading it as a number.
    call.id = Some(format!("c{}", &fingerprint(&call, &input)[..12]).into());
    call.project = project.map(|text| secrets::mask(text).into());
    let (fingerprint, is_masked) = (fingerprint(&call, &input), call.input != found.input);
    Some((call, fingerprint, is_masked))
}
