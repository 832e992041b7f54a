//! A hook that the agent says that it runs before calls.

use std::time::Duration;

use regex::Regex;
use serde_json::Value;

use super::{Verdict, text};
use crate::agent::{HookEntry, Trigger};

#[derive(Debug)]
pub(crate) struct ListedHook {
    pub entry: HookEntry,
    /// How the refusal starts when the hook exits 2.
    lead: Regex,
}

impl ListedHook {
    /// `None` for a hook of another event.
    pub(super) fn of(listed: &Value) -> Option<Self> {
        let command = text(&listed["commandText"]);
        let mut entry = HookEntry::every_call(Trigger::Tool, command, Duration::ZERO);
        entry.set_matcher(text(&listed["matcher"])).ok()?;
        // The agent quotes a plugin's command with its variables filled in.
        let variable = Regex::new(r"\$\{[^}]*\}").expect("it is valid");
        let parts: Vec<String> = variable.split(command).map(regex::escape).collect();
        let lead = Regex::new(&format!(r"\A\[{}\]: ", parts.join(".*?"))).ok()?;
        (listed["event"] == "PreToolUse").then_some(Self { entry, lead })
    }

    pub(crate) fn sees(&self, tool: &str) -> bool {
        self.entry.matches_tool(tool)
    }

    /// What it printed, if it refused the call by no more than its exit code.
    pub(crate) fn exited_2<'a>(&self, verdict: &'a Verdict) -> Option<&'a str> {
        let Verdict::Refuses(cause) = verdict else {
            return None;
        };
        Some(&cause[self.lead.find(cause)?.end()..])
    }
}
