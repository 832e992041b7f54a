//! The coding agents: their events, replies, settings, tool names and transcripts.
//!
//! The rest of the crate sees only [`Agent`] and the plain types here. To add an agent, write one
//! file that implements `Dialect`, and give it a variant of [`Agent`].

mod approval;
mod claude;
mod claude_transcript;
mod codex;
mod codex_tools;
mod codex_transcript;
mod dialect;
mod entries;
mod event;
mod gemini;
mod gemini_tools;
mod gemini_transcript;
mod hooks_json;
mod installing;
pub(crate) mod judge;
mod object;
mod patch;
mod reading;
mod registered;
mod scene;
mod settings;
mod task;
#[cfg(test)]
mod tests;
mod transcript;
pub(crate) mod unjudged;
mod vocabulary;

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub(crate) use approval::{hook_approves, names_own_file};
pub(crate) use entries::{HookEntry, Trigger};
pub(crate) use event::{Event, Prompt, Received, ToolUse};
pub(crate) use installing::{Edit, HOOK_TIMEOUT, Install, Mode};
pub(crate) use reading::{Exit, Failure, FailureKind, Finished, MAX_OUTPUT_BYTES, Reading};
pub(crate) use registered::Registered;
pub(crate) use scene::Scene;
pub(crate) use settings::Settings;
pub(crate) use transcript::{
    ItemKind, MadeCall, Origin, Skip, Transcript, is_transcript, seems_to_hold_call,
};
pub(crate) use vocabulary::{NativeCall, ToolCall};

use crate::domain::Decision;
use crate::error::{Error, Result, quoted};
use dialect::Dialect;

/// Where a project describes itself to the guard. Every agent's hook reads this one file, so that
/// a call has the same state whichever agent makes it.
pub(crate) const DESCRIPTION_FILE: &str = ".claude/wity-guard.md";

/// A coding agent that runs hooks.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Agent {
    /// Claude Code.
    #[default]
    Claude,
    /// Codex.
    Codex,
    /// Gemini CLI.
    Gemini,
}

impl Agent {
    /// Every agent.
    pub const ALL: [Self; 3] = [Self::Claude, Self::Codex, Self::Gemini];

    fn dialect(self) -> &'static dyn Dialect {
        match self {
            Self::Claude => &claude::Claude,
            Self::Codex => &codex::Codex,
            Self::Gemini => &gemini::Gemini,
        }
    }

    fn facts(self) -> &'static dialect::Facts {
        self.dialect().facts()
    }

    /// The name that `--agent` takes.
    pub fn name(self) -> &'static str {
        self.facts().name
    }

    /// The name that its makers give it.
    pub fn title(self) -> &'static str {
        self.facts().title
    }

    /// The shell that runs a hook's command, after `-c`.
    pub(crate) fn shell(self) -> &'static str {
        self.facts().shell
    }

    /// Whether it waits until a hook's output is closed, which a child in the background delays.
    pub(crate) fn waits_for_pipes(self) -> bool {
        self.facts().waits_for_pipes
    }

    /// Where it keeps transcripts, for messages.
    pub(crate) fn transcripts_folder(self) -> &'static str {
        self.facts().transcripts_folder
    }

    /// The settings file that applies to all of the user's projects.
    pub(crate) fn user_settings(self) -> Result<PathBuf> {
        self.dialect().user_settings()
    }

    /// The agent whose settings folder holds this file, if any does.
    pub(crate) fn owning(settings: &Path) -> Option<Self> {
        let folder = settings.parent()?.file_name()?;
        Self::ALL
            .into_iter()
            .find(|agent| folder == agent.facts().settings_folder)
    }

    /// The root of the project that a running hook guards. It stays put when the agent runs `cd`.
    pub(crate) fn project_root(self, cwd: &str) -> Option<PathBuf> {
        self.dialect().project_root(cwd)
    }

    /// What a hook prints, before it exits 0, to have this decision carried out.
    pub(crate) fn reply(self, decision: Decision, reason: &str) -> Option<String> {
        let reply = self.dialect().reply(decision, reason)?;
        Some(reply.to_string())
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Agent {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let known = Self::ALL
            .into_iter()
            .find(|agent| agent.name().eq_ignore_ascii_case(name));
        known.ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            Error::usage(format!(
                "unknown agent {}: use one of {names}",
                quoted(name)
            ))
        })
    }
}
