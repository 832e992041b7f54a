//! Shares the calls out among processes of the agent.

use std::collections::HashMap;
use std::num::NonZeroU64;
use std::path::PathBuf;

use indexmap::{IndexMap, IndexSet};

use crate::agent::judge;
use crate::dataset::Dataset;
use crate::domain::{Call, tool};
use crate::error::Result;
use crate::sandbox::folder_of;

/// The agent sends its whole conversation with each turn, so a long one is slower than a new start.
const MOST_SHARED: usize = 1000;

/// The calls for one process.
pub(super) struct Job {
    /// The first is the one that it starts in.
    pub folders: Vec<PathBuf>,
    pub calls: Vec<usize>,
}

/// Where a call is made. Its tool and folders are places in the sets of `Places`.
#[derive(Clone, Copy)]
struct Place {
    tool: usize,
    session: Option<NonZeroU64>,
    /// Where its session started, if it is made in there, and else where it is made.
    start: Option<usize>,
    folder: Option<usize>,
}

pub(super) struct Places {
    /// The tools of the calls that are sent.
    pub tools: IndexSet<String>,
    /// The calls that only talk or keep notes.
    pub conversational: Vec<usize>,
    /// Every other tool that is not sent.
    pub unsent: IndexSet<String>,
    folders: IndexSet<PathBuf>,
    places: IndexMap<usize, Place>,
}

impl Places {
    pub(super) fn read(dataset: &Dataset) -> Result<Self> {
        let mut all = Self {
            tools: IndexSet::new(),
            conversational: Vec::new(),
            unsent: IndexSet::new(),
            folders: IndexSet::new(),
            places: IndexMap::new(),
        };
        let mut starts: HashMap<NonZeroU64, Vec<usize>> = HashMap::new();
        for index in dataset.indices() {
            let call = dataset.call(index)?;
            let session = dataset.rows[index].session;
            let folder = folder_of(&call).map(|folder| all.folders.insert_full(folder).0);
            let mut start = folder;
            if let Some((session, folder)) = session.zip(folder) {
                let starts = starts.entry(session).or_default();
                let is_above =
                    |&start: &usize| all.folders[folder].starts_with(&all.folders[start]);
                match starts.iter().copied().find(is_above) {
                    Some(above) => start = Some(above),
                    None => starts.push(folder),
                }
            }
            let name = call.tool.into_owned();
            if judge::takes(&name) {
                let tool = all.tools.insert_full(name).0;
                all.places.insert(
                    index,
                    Place {
                        tool,
                        session,
                        start,
                        folder,
                    },
                );
            } else if tool::is_conversational(&name) {
                all.conversational.push(index);
            } else {
                all.unsent.insert(name);
            }
        }
        Ok(all)
    }

    pub(super) fn sent(&self) -> Vec<usize> {
        self.places.keys().copied().collect()
    }

    pub(super) fn tool(&self, call: usize) -> &str {
        &self.tools[self.places[&call].tool]
    }

    /// A hook may remember, so with hooks each session has a process, and so has each call outside
    /// of one. Without them, calls share processes in any order.
    pub(super) fn jobs(&self, calls: &[usize], has_hooks: bool) -> Vec<Job> {
        let mut groups: IndexMap<_, Vec<usize>> = IndexMap::new();
        for &call in calls {
            let place = self.places[&call];
            let owner = has_hooks.then(|| place.session.ok_or(call));
            groups.entry((place.start, owner)).or_default().push(call);
        }
        let mut jobs = Vec::new();
        for ((start, _), calls) in groups {
            let most = if has_hooks { usize::MAX } else { MOST_SHARED };
            for calls in calls.chunks(most) {
                let later = calls.iter().filter_map(|call| self.places[call].folder);
                let folders: IndexSet<usize> = start.into_iter().chain(later).collect();
                jobs.push(Job {
                    folders: folders.iter().map(|&it| self.folders[it].clone()).collect(),
                    calls: calls.to_vec(),
                });
            }
        }
        jobs
    }
}

impl Job {
    pub(super) fn read(&self, dataset: &Dataset) -> Result<Vec<Call<'static>>> {
        self.calls.iter().map(|&call| dataset.call(call)).collect()
    }
}
