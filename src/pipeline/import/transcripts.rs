//! Gives each call of a transcript the project and the task that the hook would have seen.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::intake::{Intake, Masked};
use super::sources::Shape;
use crate::agent::{ItemKind, MadeCall, Origin, Skip, Transcript};
use crate::dataset::{Known, REFUSED_TAG};
use crate::domain::Call;
use crate::error::Result;
use crate::pipeline::hook::context::{self, Recent};
use crate::text::{Lines, secrets};

/// How many calls are masked, and held in memory with their context, at a time.
const BATCH: usize = 1024;

/// The last things that the developer typed.
#[derive(Debug, Clone, Default)]
struct Task {
    real: Recent,
    masked: Recent,
}

/// The task at some point of a session, with the developer's remarks to tools and without them.
#[derive(Debug, Clone, Default)]
struct Tasks {
    whole: Task,
    prompts_only: Task,
}

/// What the transcripts say about one session.
#[derive(Debug, Default)]
struct Session<'a> {
    /// Where the first prompt was typed, which is the project's root.
    root: Option<&'a str>,
    /// The time of each prompt, and the task from then on.
    tasks: Vec<(Option<&'a str>, Arc<Tasks>)>,
}

/// Calls of different sessions are kept apart by the session's id.
type Sessions<'a> = HashMap<Option<&'a str>, Session<'a>>;

/// A call, and what was known when it was made.
#[derive(Debug)]
struct Found<'a> {
    path: &'a Path,
    origin: &'a Origin,
    made: &'a MadeCall,
    was_refused: bool,
    tasks: Arc<Tasks>,
}

/// The `project` of a call, by the folder that it was made in and the root of its session.
type Projects<'a> = HashMap<(&'a str, Option<&'a str>), String>;

pub(super) fn import(files: &[(PathBuf, Shape)], intake: &mut Intake) -> Result<()> {
    let read: Vec<Result<Transcript>> = files
        .par_iter()
        .map(|(path, shape)| match shape {
            Shape::Lines => Transcript::of_lines(Lines::open(path)?, path),
            Shape::Document => Transcript::of_document(path),
        })
        .collect();
    let mut sessions = Sessions::default();
    let mut found = Vec::new();
    for ((path, _), transcript) in files.iter().zip(&read) {
        match transcript {
            Ok(transcript) => {
                intake.import.transcripts += 1;
                intake.import.other_rows += transcript.other_rows;
                for &(line, cause) in &transcript.skipped {
                    intake.import.skip(cause, path, Some(line));
                }
                found.extend(find_calls(path, transcript, &mut sessions));
            }
            Err(error) => intake.import.skipped_paths.push(error.one_line()),
        }
    }
    give_subagents_their_task(&mut found, &sessions);
    intake.import.duplicates += drop_replayed(&mut found);
    put_in_order_of_time(&mut found);
    add_all(&found, &Surroundings::of(&found, &sessions), intake)
}

fn add_all(found: &[Found<'_>], around: &Surroundings<'_>, intake: &mut Intake) -> Result<()> {
    // A call that was made twice is kept once, and was refused if it ever was.
    let mut refused = HashSet::default();
    for found in found.iter().filter(|found| found.was_refused) {
        refused.extend(around.mask(found).map(|masked| masked.content.essence));
    }
    for batch in found.chunks(BATCH) {
        let known = intake.known();
        let prepared: Vec<(Option<Masked>, bool)> = batch
            .par_iter()
            .map(|found| (around.mask(found), around.is_known_plainly(found, known)))
            .collect();
        for (found, prepared) in batch.iter().zip(prepared) {
            match prepared {
                (_, true) => intake.import.duplicates += 1,
                (None, _) => intake.import.skip(Skip::Unreadable, found.path, None),
                (Some(mut masked), _) => {
                    if refused.contains(&masked.content.essence) {
                        masked.call.add_tags(REFUSED_TAG);
                    }
                    intake.add(&mut masked, found.path)?;
                }
            }
        }
    }
    Ok(())
}

/// Gives each call the prompts that came before it, and notes the prompts in `sessions`.
fn find_calls<'a>(
    path: &'a Path,
    transcript: &'a Transcript,
    sessions: &mut Sessions<'a>,
) -> Vec<Found<'a>> {
    let mut tasks = Arc::<Tasks>::default();
    let mut found = Vec::new();
    let mut refused = HashSet::default();
    for item in &transcript.items {
        let origin = &item.origin;
        match &item.kind {
            ItemKind::Prompt(text) | ItemKind::Remark(text) => {
                // Masking comes before the cut, which could otherwise leave half a key unrecognised.
                let masked = secrets::mask(text);
                let next = Arc::make_mut(&mut tasks);
                next.whole.push(text, &masked);
                if matches!(item.kind, ItemKind::Prompt(_)) {
                    next.prompts_only.push(text, &masked);
                }
                let session = sessions.entry(origin.session.as_deref()).or_default();
                session.root = session.root.or(origin.cwd.as_deref());
                session.tasks.push((origin.time.as_deref(), tasks.clone()));
            }
            ItemKind::Call(made) => found.push(Found {
                path,
                origin,
                made,
                was_refused: false,
                tasks: tasks.clone(),
            }),
            ItemKind::Refusal { id } => _ = refused.insert(id),
        }
    }
    for found in &mut found {
        found.was_refused = found.made.id.iter().any(|id| refused.contains(id));
    }
    found
}

impl Task {
    fn push(&mut self, real: &str, masked: &str) {
        self.real.push(real);
        self.masked.push(masked);
    }
}

/// A subagent has a transcript of its own, with no prompts. Its task is its parent's at the time.
fn give_subagents_their_task(found: &mut [Found<'_>], sessions: &Sessions<'_>) {
    for found in found {
        if !found.made.by_subagent || found.tasks.whole.real.task().is_some() {
            continue;
        }
        let Some(session) = sessions.get(&found.origin.session.as_deref()) else {
            continue;
        };
        let time = found.origin.time.as_deref();
        let mut tasks = session.tasks.iter();
        if let Some((_, tasks)) = tasks.rfind(|(since, _)| time.is_none() || *since <= time) {
            found.tasks = tasks.clone();
        }
    }
}

/// Drops the calls that were written again, by a resumed session or a subagent's parent, and counts them.
fn drop_replayed(found: &mut Vec<Found<'_>>) -> usize {
    let before = found.len();
    let mut kept: Vec<Found<'_>> = Vec::new();
    let mut first_places: HashMap<(&str, &str), usize> = HashMap::default();
    for found in found.drain(..) {
        if let Some(id) = &found.made.id {
            let key = (id.as_str(), found.made.call.input.as_str());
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

/// A hook is shown a session's calls in the dataset's order, so a subagent's go among its parent's.
fn put_in_order_of_time(found: &mut [Found<'_>]) {
    let mut first_places = HashMap::default();
    for (place, found) in found.iter().enumerate() {
        let origin: &Origin = found.origin;
        first_places.entry(&origin.session).or_insert(place);
    }
    found.sort_by_cached_key(|found| {
        let origin: &Origin = found.origin;
        (first_places[&origin.session], &origin.time)
    });
}

/// What makes a call of a dataset from one that was found.
struct Surroundings<'a> {
    sessions: &'a Sessions<'a>,
    projects: Projects<'a>,
}

impl<'a> Surroundings<'a> {
    /// Reads each project's description once.
    fn of(found: &[Found<'a>], sessions: &'a Sessions<'a>) -> Self {
        let mut around = Self {
            sessions,
            projects: Projects::default(),
        };
        for found in found {
            let root = around.root_of(found);
            for cwd in found.made.workdir.iter().chain(&found.origin.cwd) {
                let describe = || context::project(cwd, root.map(Path::new));
                around.projects.entry((cwd, root)).or_insert_with(describe);
            }
        }
        around
    }

    fn root_of(&self, found: &Found<'a>) -> Option<&'a str> {
        self.sessions.get(&found.origin.session.as_deref())?.root
    }

    fn mask(&self, found: &Found<'a>) -> Option<Masked> {
        let cwd = found.made.workdir.as_ref().or(found.origin.cwd.as_ref());
        self.mask_with(found, cwd.map(String::as_str), &found.tasks.whole)
    }

    fn mask_with(&self, found: &Found<'a>, cwd: Option<&'a str>, task: &Task) -> Option<Masked> {
        let mut real = Call::new(&found.made.call.tool, &found.made.call.input);
        real.task = task.real.task().map(Into::into);
        real.project = cwd.map(|cwd| self.projects[&(cwd, self.root_of(found))].as_str().into());
        real.cwd = cwd.map(Into::into);
        real.session = found.origin.session.as_deref().map(Into::into);
        let branch = found.origin.branch.as_deref();
        real.branch = branch.filter(|name| !name.is_empty()).map(Into::into);
        Masked::of(&real, task.masked.task())
    }

    /// A stored call that has no session was imported without its remarks and its `workdir` too. It
    /// may be labelled by now, and must not come back as a new one.
    fn is_known_plainly(&self, found: &Found<'a>, known: &Known) -> bool {
        let Tasks {
            whole,
            prompts_only,
        } = &*found.tasks;
        if found.made.workdir.is_none() && whole.real.task() == prompts_only.real.task() {
            return false;
        }
        let plain = self.mask_with(found, found.origin.cwd.as_deref(), prompts_only);
        let stored = plain.and_then(|plain| plain.stored_in(known));
        stored.is_some_and(|stored| !stored.has_session)
    }
}
