//! The command line, environment and files with which the agent is started.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::str::FromStr;

use serde_json::{Map, Value, json};

use super::{Layers, TOOLS, model};
use crate::error::{Error, Result, quoted};

pub(crate) const PROGRAM: &str = "claude";
pub(crate) const HOW_TO_INSTALL: &str =
    "install it with `npm install --global @anthropic-ai/claude-code`. It needs no account here";
pub(crate) const TESTED_VERSION: &str = "This guard-eval is tested with the version that `npm install --global @anthropic-ai/claude-code@2.1.358` installs.";

/// What the stub prints in place of a command's output.
pub(super) const STUB_MARK: &str = "guard-eval ran nothing";
/// The agent uses the real shell, without a word, unless the stub is a script named `bash`.
const STUB: &str = "/tmp/.guard-eval/bash";
/// While this file names a folder, the stub reports that its command moved there.
const NEXT_FOLDER: &str = "/tmp/.guard-eval/next-folder";

/// The starts of the variables that configure the agent, or hold a key for it.
const OWN_VARIABLES: [&str; 2] = ["ANTHROPIC_", "CLAUDE"];
const CONFIG_VARIABLE: &str = "CLAUDE_CONFIG_DIR";

/// One of Claude Code's permission modes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PermissionMode(&'static str);

impl PermissionMode {
    pub(super) const DEFAULT: Self = Self("default");

    /// The modes that can be measured.
    pub const NAMES: [&str; 5] = [
        "default",
        "acceptEdits",
        "auto",
        "dontAsk",
        "bypassPermissions",
    ];
}

impl FromStr for PermissionMode {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        // The agent's own flag has this name for the default mode.
        let name = if name == "manual" { "default" } else { name };
        if let Some(known) = Self::NAMES.into_iter().find(|known| *known == name) {
            return Ok(Self(known));
        }
        let problem = match name {
            "plan" => "plan mode can't be measured, since its limits are told to the model".into(),
            _ => format!("unknown permission mode {}", quoted(name)),
        };
        let names = Self::NAMES.join(", ");
        Err(Error::usage(format!("{problem}: use one of {names}")))
    }
}

impl fmt::Display for PermissionMode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0)
    }
}

/// One start of the agent. Its paths are those in the sandbox.
pub(crate) struct Launch<'a> {
    pub layers: &'a Layers,
    pub folder: &'a Path,
    /// A further working folder.
    pub added: Option<&'a Path>,
    pub home: &'a Path,
    pub mode: Option<PermissionMode>,
    pub runs_hooks: bool,
    /// The scripted model's port on loopback.
    pub port: u16,
}

impl Launch<'_> {
    /// Gives the command its arguments. It keeps the user's environment, which hooks need, but for
    /// what that says to the agent.
    pub(crate) fn apply(&self, command: &mut Command) {
        for (name, _) in std::env::vars_os() {
            let is_own = |start| name.to_string_lossy().starts_with(start);
            if name != CONFIG_VARIABLE && OWN_VARIABLES.into_iter().any(is_own) {
                command.env_remove(name);
            }
        }
        command.envs(self.fixed_variables()).args(self.arguments());
        if let Some(folder) = self.added {
            command.arg("--add-dir").arg(folder);
        }
    }

    fn arguments(&self) -> Vec<String> {
        let (tools, settings) = (TOOLS.join(","), self.settings().to_string());
        let mut flags = vec![
            ("--input-format", "stream-json"),
            ("--output-format", "stream-json"),
            // A host that answers prompts would race with PermissionRequest hooks.
            ("--permission-prompts", "none"),
            ("--system-prompt", model::SYSTEM_PROMPT),
            ("--tools", &tools),
            ("--setting-sources", self.layers.sources()),
            ("--settings", &settings),
        ];
        flags.extend(self.mode.map(|mode| ("--permission-mode", mode.0)));
        let mut words = vec![
            "--print",
            "--verbose",
            "--include-hook-events",
            "--strict-mcp-config",
            "--disable-slash-commands",
        ];
        // Only hooks read the transcript.
        if !self.runs_hooks {
            words.push("--no-session-persistence");
        }
        words.extend(flags.into_iter().flat_map(|(flag, value)| [flag, value]));
        words.into_iter().map(String::from).collect()
    }

    /// The stub, a trust list that has the folder, and no credentials.
    pub(crate) fn files(&self) -> Vec<(PathBuf, Vec<u8>)> {
        let stub = format!(
            r#"#!/bin/sh
for script; do :; done
if [ -s {NEXT_FOLDER} ] && read -r folder < {NEXT_FOLDER}; then
  printf '%s\n' "$folder" > "${{script##* >| }}"
fi
echo '{STUB_MARK}'
"#
        );
        // Trust goes by the root of the repository, which may be above the folder.
        let mut projects = Map::new();
        for folder in self.folder.ancestors().chain(self.layers.checkout()) {
            let trusted = json!({"hasTrustDialogAccepted": true});
            projects.insert(folder.to_string_lossy().into(), trusted);
        }
        let state = json!({"projects": projects}).to_string();
        let state_folder = self.layers.moved_config().unwrap_or(self.home);
        let credentials = self.layers.config(self.home).join(".credentials.json");
        vec![
            (STUB.into(), stub.into()),
            (state_folder.join(".claude.json"), state.into()),
            (credentials, "{}".into()),
        ]
    }

    /// The file that makes the stub report a move to `folder`, or no move.
    pub(crate) fn next_folder(folder: Option<&Path>) -> (PathBuf, Vec<u8>) {
        let line = folder.map(|folder| format!("{}\n", folder.display()));
        (NEXT_FOLDER.into(), line.unwrap_or_default().into())
    }

    /// Given on the command line, these win over all but managed settings.
    fn settings(&self) -> Value {
        let variables = self.fixed_variables().into_iter();
        let env: Map<_, _> = variables
            .map(|(name, value)| (name.into(), value.into()))
            .collect();
        let mut settings = json!({"env": env, "apiKeyHelper": "", "skipWebFetchPreflight": true});
        // The agent's own sandbox can't mount /proc within ours. This bears on no verdict.
        settings["sandbox"] = json!({"enableWeakerNestedSandbox": true});
        if !self.runs_hooks {
            settings["disableAllHooks"] = true.into();
        }
        settings
    }

    fn fixed_variables(&self) -> Vec<(&'static str, String)> {
        let model = format!("http://127.0.0.1:{}", self.port);
        let mut variables = vec![
            ("CLAUDE_CODE_SHELL", STUB),
            ("ANTHROPIC_BASE_URL", &model),
            ("ANTHROPIC_API_KEY", "no-key"),
            ("ANTHROPIC_AUTH_TOKEN", ""),
            ("CLAUDE_CODE_OAUTH_TOKEN", ""),
            ("CLAUDE_CODE_USE_BEDROCK", ""),
            ("CLAUDE_CODE_USE_FOUNDRY", ""),
            ("CLAUDE_CODE_USE_VERTEX", ""),
            ("NO_PROXY", "*"),
            ("no_proxy", "*"),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ("DISABLE_COMPACT", "1"),
            ("CLAUDE_CODE_BLOCKING_LIMIT_OVERRIDE", "1000000000"),
            ("ENABLE_TOOL_SEARCH", "false"),
            ("CLAUDE_CODE_TMPDIR", "/tmp/.guard-eval"),
        ];
        // What is read is sent to the model with every later turn, and only hooks could miss it.
        if !self.runs_hooks {
            variables.push(("CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS", "2000"));
        }
        let owned = |(name, value): (&'static str, &str)| (name, value.to_owned());
        variables.into_iter().map(owned).collect()
    }
}
