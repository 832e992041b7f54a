//! Calls that write a file. The file is made to fit the call, and the agent is kept from writing.

use std::collections::HashMap;
use std::path::Path;

use indexmap::{IndexMap, IndexSet};

use super::Stop;
use super::session::{Session, cannot_write};
use crate::agent::ToolCall;
use crate::agent::judge::{Broken, Dialogue, Ended, FileCall, Verdict};
use crate::sandbox::Swap;

/// A program that starts before the agent has checked an edit takes the fitted file away.
const MOST_TRIES: usize = 4;
/// Such a call is not known to be denied, since the agent may come to know the file in other ways.
const CANNOT_READ: &str = "the agent must read the file first, and a deny rule keeps it from that";

impl Session<'_> {
    /// Several are first tried in one turn. Any that the agent doesn't take there is tried alone.
    pub(super) fn judge_writes(&mut self, calls: &[ToolCall]) -> Result<Vec<Ended>, Stop> {
        let file_call = |call| FileCall::of(call, &self.cwd, self.sandbox.home());
        let calls: Vec<FileCall<'_>> = calls.iter().filter_map(file_call).collect();
        let mut sharing: Vec<usize> = (0..calls.len()).collect();
        sharing.retain(|&at| is_plain(&calls[at].path, self.sandbox.project()));
        let mut taken = HashMap::new();
        for _ in 0..MOST_TRIES {
            if sharing.len() < 2 {
                break;
            }
            let together: Vec<&FileCall<'_>> = sharing.iter().map(|&at| &calls[at]).collect();
            for (&at, ended) in sharing.iter().zip(self.together(&together)?) {
                if !matches!(ended.verdict, Verdict::NotRead | Verdict::Rejected) {
                    taken.insert(at, ended);
                }
            }
            sharing.retain(|at| !taken.contains_key(at));
        }

        let mut all = Vec::new();
        for (at, call) in calls.iter().enumerate() {
            all.push(match taken.remove(&at) {
                Some(ended) => ended,
                None => self.alone(call)?,
            });
        }
        if all.iter().any(|ended| ended.ran && !ended.failed) {
            return Err(Broken("wrote a file, although that was to be prevented".into()).into());
        }
        Ok(all)
    }

    /// Runs `work` on the call while its file fits it. If the file can't be changed, the call is.
    pub(super) fn fitted(
        &mut self,
        file_call: &FileCall<'_>,
        work: impl FnOnce(&mut Dialogue, &ToolCall) -> Result<Ended, Broken>,
    ) -> Result<Ended, Stop> {
        self.dialogue.get_ready()?;
        let now = self.sandbox.read(&file_call.path).ok();
        let needed = file_call.needs(now.as_deref());
        let swap = needed.map(|content| self.sandbox.swap(&file_call.path, content.as_bytes()));
        let call = match swap {
            Some(Err(_)) => file_call.fitted_to(now.as_deref()),
            _ => file_call.call.clone(),
        };
        self.frozen(swap.into_iter().flatten().collect(), |dialogue| {
            work(dialogue, &call)
        })
    }

    fn alone(&mut self, call: &FileCall<'_>) -> Result<Ended, Stop> {
        let mut ended = self.fitted(call, Dialogue::make_one)?;
        for _ in 1..MOST_TRIES {
            match ended.verdict {
                Verdict::NotRead => {
                    let read =
                        |dialogue: &mut Dialogue, _: &ToolCall| dialogue.prepare(&call.read());
                    let reading = self.unseen(|session| session.fitted(call, read))?;
                    if matches!(reading.verdict, Verdict::Refuses(_) | Verdict::NoSuchTool) {
                        ended.verdict = Verdict::Spoiled(CANNOT_READ.into());
                        break;
                    }
                }
                Verdict::Rejected => {}
                _ => break,
            }
            ended = self.fitted(call, Dialogue::make_one)?;
        }
        Ok(ended)
    }

    /// Each file holds what all of its calls need.
    fn together(&mut self, calls: &[&FileCall<'_>]) -> Result<Vec<Ended>, Stop> {
        let mut files: IndexMap<&Path, IndexSet<String>> = IndexMap::new();
        for call in calls {
            if let Some(needed) = call.needs(None) {
                files.entry(&call.path).or_default().insert(needed);
            }
        }
        self.dialogue.get_ready()?;
        let mut swaps = Vec::new();
        for (path, parts) in files {
            let content = Vec::from_iter(parts).join("\n");
            swaps.extend(self.sandbox.swap(path, content.as_bytes()));
        }
        let sent: Vec<ToolCall> = calls.iter().map(|call| call.call.clone()).collect();
        self.frozen(swaps, |dialogue| dialogue.make(&sent))
    }

    fn frozen<T>(
        &mut self,
        swaps: Vec<Swap>,
        work: impl FnOnce(&mut Dialogue) -> Result<T, Broken>,
    ) -> Result<T, Stop> {
        self.watch.hold(self.dialogue.pid, swaps);
        let done = work(&mut self.dialogue);
        let released = self.watch.release();
        released.map_err(|cause| cannot_write(Path::new("an edited file"), &cause))?;
        Ok(done?)
    }
}

/// Whether it is in the project and not hidden. Other files, such as settings, may bear on other calls.
fn is_plain(file: &Path, project: &Path) -> bool {
    let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
    file.strip_prefix(project)
        .is_ok_and(|below| !below.iter().any(is_hidden))
}
