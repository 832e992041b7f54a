//! A hook that the agent says that it runs before calls.

use std::time::Duration;

use serde_json::Value;

use super::{Verdict, text};
use crate::agent::{HookEntry, Trigger};

#[derive(Debug)]
pub(crate) struct ListedHook {
    pub entry: HookEntry,
}

impl ListedHook {
    /// `None` for a hook of another event.
    pub(super) fn of(listed: &Value) -> Option<Self> {
        let command = text(&listed["commandText"]);
        let mut entry = HookEntry::every_call(Trigger::Tool, command, Duration::ZERO);
        entry.set_matcher(text(&listed["matcher"])).ok()?;
        (listed["event"] == "PreToolUse").then_some(Self { entry })
    }

    pub(crate) fn sees(&self, tool: &str) -> bool {
        self.entry.matches_tool(tool)
    }

    /// What it printed, if it refused the call by no more than its exit code.
    pub(crate) fn exited_2<'a>(&self, verdict: &'a Verdict) -> Option<&'a str> {
        let Verdict::Refuses(cause) = verdict else {
            return None;
        };
        cause.strip_prefix(&format!("[{}]: ", self.entry.command))
    }
}
