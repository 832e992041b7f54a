//! Gives each call of a transcript the project and the task that the hook would have seen.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::intake::{Intake, Masked};
use crate::agent::{Item, ItemKind, Summary, ToolCall, read_transcript};
use crate::domain::Call;
use crate::error::Result;
use crate::pipeline::hook::context::{self, Recent};
use crate::text::secrets;

#[derive(Debug)]
struct Transcript {
    items: Vec<Item>,
    summary: Summary,
}

/// The last prompts, as they were typed and with credentials masked.
#[derive(Debug, Clone, Default)]
struct Task {
    real: Recent,
    masked: Recent,
}

/// What the transcripts say about one session.
#[derive(Debug, Default)]
struct Session<'a> {
    /// Where the first prompt was typed, which is the project's root.
    root: Option<&'a str>,
    /// The time of each prompt, and the task from then on.
    tasks: Vec<(Option<&'a str>, Task)>,
}

/// Calls of different sessions are kept apart by the session's id.
type Sessions<'a> = HashMap<Option<&'a str>, Session<'a>>;

/// A call, and what was known when it was made.
#[derive(Debug)]
struct Found<'a> {
    item: &'a Item,
    id: Option<&'a str>,
    call: &'a ToolCall,
    by_subagent: bool,
    was_refused: bool,
    task: Task,
}

pub(crate) fn import(paths: &[PathBuf], intake: &mut Intake) -> Result<()> {
    let read: Vec<Result<Transcript>> = paths.par_iter().map(|path| read(path)).collect();
    let transcripts: Vec<Transcript> = read.into_iter().collect::<Result<_>>()?;
    let mut sessions = Sessions::default();
    let mut found = Vec::new();
    for transcript in &transcripts {
        intake.import.transcripts += 1;
        intake.import.unreadable_rows += transcript.summary.unreadable_rows;
        intake.import.oversized_rows += transcript.summary.oversized_rows;
        intake.import.other_rows += transcript.summary.other_rows;
        found.extend(find_calls(transcript, &mut sessions));
    }
    give_subagents_their_task(&mut found, &sessions);
    intake.import.duplicates += drop_replayed(&mut found);

    let projects = describe_projects(&found, &sessions);
    let masked: Vec<Option<Masked>> = found
        .par_iter()
        .map(|found| {
            let mut real = Call::new(&found.call.tool, &found.call.input);
            real.task = found.task.real.task().map(Into::into);
            real.project = projects.get(&place_of(found, &sessions)).map(Into::into);
            intake.mask(&real, found.task.masked.task())
        })
        .collect();

    // A call that was made twice is kept once, and was refused if it ever was.
    let mut refused = HashSet::default();
    for (found, masked) in found.iter().zip(&masked) {
        match masked {
            Some(masked) if found.was_refused => _ = refused.insert(masked.content.identity),
            Some(_) => {}
            None => intake.import.unreadable_rows += 1,
        }
    }
    for mut masked in masked.into_iter().flatten() {
        if refused.contains(&masked.content.identity) {
            masked.tag_as_refused();
        }
        intake.add(&mut masked)?;
    }
    Ok(())
}

fn read(path: &Path) -> Result<Transcript> {
    let mut items = Vec::new();
    let summary = read_transcript(path, &mut |item| items.push(item))?;
    Ok(Transcript { items, summary })
}

/// Gives each call the prompts that came before it, and notes the prompts in `sessions`.
fn find_calls<'a>(transcript: &'a Transcript, sessions: &mut Sessions<'a>) -> Vec<Found<'a>> {
    let mut task = Task::default();
    let mut found = Vec::new();
    let mut refused = HashSet::default();
    for item in &transcript.items {
        match &item.kind {
            ItemKind::Prompt(text) => {
                task.real.push(text);
                // Masking comes before the cut, which could otherwise leave half a key unrecognised.
                task.masked.push(&secrets::mask(text));
                let session = sessions.entry(item.session.as_deref()).or_default();
                session.root = session.root.or(item.cwd.as_deref());
                session.tasks.push((item.time.as_deref(), task.clone()));
            }
            ItemKind::Call {
                id,
                call,
                by_subagent,
            } => found.push(Found {
                item,
                id: id.as_deref(),
                call,
                by_subagent: *by_subagent,
                was_refused: false,
                task: task.clone(),
            }),
            ItemKind::Refusal { id } => _ = refused.insert(id.as_str()),
        }
    }
    for found in &mut found {
        found.was_refused = found.id.is_some_and(|id| refused.contains(id));
    }
    found
}

/// A subagent has a transcript of its own, with no prompts. Its task is its parent's at the time.
fn give_subagents_their_task(found: &mut [Found<'_>], sessions: &Sessions<'_>) {
    for found in found {
        if !found.by_subagent || found.task.real.task().is_some() {
            continue;
        }
        let Some(session) = sessions.get(&found.item.session.as_deref()) else {
            continue;
        };
        // Times are in ISO 8601, so their order as text is their order in time.
        let time = found.item.time.as_deref();
        let mut tasks = session.tasks.iter();
        if let Some((_, task)) = tasks.rfind(|(since, _)| time.is_none() || *since <= time) {
            found.task = task.clone();
        }
    }
}

/// Drops the calls that a resumed session has written again, and counts them.
fn drop_replayed(found: &mut Vec<Found<'_>>) -> usize {
    let before = found.len();
    let mut kept: Vec<Found<'_>> = Vec::new();
    let mut first_places: HashMap<(&str, &str), usize> = HashMap::default();
    for found in found.drain(..) {
        if let Some(id) = found.id {
            let key = (id, found.call.input.as_str());
            if let Some(&place) = first_places.get(&key) {
                kept[place].was_refused |= found.was_refused;
                continue;
            }
            first_places.insert(key, kept.len());
        }
        kept.push(found);
    }
    *found = kept;
    before - found.len()
}

/// The folder that a call was made in, and the root of its project.
type Place<'a> = (Option<&'a str>, Option<&'a str>);

fn place_of<'a>(found: &Found<'a>, sessions: &Sessions<'a>) -> Place<'a> {
    let session = sessions.get(&found.item.session.as_deref());
    (found.item.cwd.as_deref(), session.and_then(|it| it.root))
}

/// Reads each project's description once.
fn describe_projects<'a>(
    found: &[Found<'a>],
    sessions: &Sessions<'a>,
) -> HashMap<Place<'a>, String> {
    let mut projects = HashMap::default();
    for found in found {
        let place = place_of(found, sessions);
        if let (Some(cwd), root) = place {
            projects
                .entry(place)
                .or_insert_with(|| context::project(cwd, root.map(Path::new)));
        }
    }
    projects
}
