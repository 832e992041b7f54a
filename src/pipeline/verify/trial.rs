//! Runs a hook on one call as Claude Code would, in a scratch folder of its own.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::Value;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

use super::server::{Script, Server};
use crate::domain::{Call, Decision};
use crate::error::{Error, Result};
use crate::pipeline::hook::context::DESCRIPTION_FILE;
use crate::pipeline::hook::event::{self, Event, PROMPT_EVENT, TOOL_EVENT};
use crate::pipeline::hook::prompts::STATE_VARIABLE;
use crate::text::{self, Lossy};

const MAX_OUTPUT_BYTES: u64 = 1 << 20;
const DUMMY_KEY: &str = "wity_dummy_key_for_verify";

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Ending {
    Decided(Decision),
    Silent,
    /// It printed something that holds no decision.
    Unreadable,
    /// Its exit status and its last words.
    Crashed(String),
    TimedOut,
    Flooded,
}

impl Ending {
    /// With no decision, nothing stops the call.
    pub fn effect(&self) -> Decision {
        if let Self::Decided(decision) = self {
            *decision
        } else {
            Decision::Allow
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Decided(decision) => decision.name(),
            Self::Silent => "silence",
            Self::Unreadable => "unreadable output",
            Self::Crashed(_) => "crash",
            Self::TimedOut => "timeout",
            Self::Flooded => "output flood",
        }
    }
}

#[derive(Debug)]
pub struct Trial {
    pub ending: Ending,
    pub took: Duration,
    pub requests: Vec<Value>,
    /// It blocked the prompt, or printed what would go into the model's context.
    pub disturbs_prompt: bool,
}

#[derive(Debug)]
pub struct Hook {
    words: Vec<OsString>,
    timeout: Duration,
}

impl Hook {
    /// The hook runs elsewhere, so words that name a file here become absolute paths.
    pub fn new(command: &[String], timeout: Duration) -> Self {
        let anchor = |(at, word): (usize, &String)| {
            let (flag, path) = word.split_at(
                word.find('=')
                    .filter(|_| word.starts_with('-'))
                    .map_or(0, |sign| sign + 1),
            );
            let is_path = Path::new(path).exists()
                && (path.contains(std::path::is_separator)
                    || (at > 0 && path.contains('.'))
                    || (at > 0 && Path::new(path).is_file()));
            let absolute = is_path.then(|| std::path::absolute(path).ok()).flatten();
            absolute.map_or(word.into(), |absolute| {
                [flag.as_ref(), absolute.as_os_str()].into_iter().collect()
            })
        };
        Self {
            words: command.iter().enumerate().map(anchor).collect(),
            timeout,
        }
    }

    pub async fn try_on(&self, call: &Call<'_>, script: Script) -> Result<Trial> {
        let failed = |cause: io::Error| {
            Error::usage(format!("cannot run the hook: {cause}")).at(self.words[0].display())
        };
        let (scratch, server) = (
            tempfile::tempdir().map_err(failed)?,
            Server::start(script).await.map_err(failed)?,
        );
        let project = scratch.path().join("project");
        std::fs::create_dir(&project).map_err(failed)?;
        call.project.iter().try_for_each(|description| {
            text::create(&project.join(DESCRIPTION_FILE), description)
        })?;

        let mut command = Command::new(&self.words[0]);
        command
            .args(&self.words[1..])
            .current_dir(&project)
            .env("CLAUDE_PROJECT_DIR", &project);
        command.envs(["TMPDIR", "TEMP", "TMP", STATE_VARIABLE].map(|name| (name, scratch.path())));
        for prefix in ["WITY", "SYSTEMONE"] {
            command
                .env(format!("{prefix}_BASE_URL"), &server.url)
                .env(format!("{prefix}_API_KEY"), DUMMY_KEY);
        }
        command.envs([
            ("WITY_NO_UPDATE_CHECK", "1"),
            ("NO_PROXY", "127.0.0.1"),
            ("no_proxy", "127.0.0.1"),
        ]);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true);
        #[cfg(unix)]
        command.process_group(0);

        let event = |name: &str| Event {
            hook_event_name: name.into(),
            session_id: Some(format!(
                "verify-{:016x}",
                xxhash_rust::xxh3::xxh3_64(scratch.path().as_os_str().as_encoded_bytes())
            )),
            cwd: Some(project.display().to_string()),
            ..Event::default()
        };
        let mut disturbs_prompt = false;
        if let Some(task) = &call.task {
            let prompt = Event {
                prompt: Some(Lossy(task.to_string())),
                ..event(PROMPT_EVENT)
            };
            disturbs_prompt = matches!(
                self.send(&mut command, &prompt).await.map_err(failed)?,
                Ending::Decided(_) | Ending::Unreadable
            );
        }
        let (tool_name, tool_input) = (
            Some(call.tool.to_string()),
            serde_json::from_str(&call.input).ok(),
        );
        let started = Instant::now();
        let ending = self
            .send(
                &mut command,
                &Event {
                    tool_name,
                    tool_input,
                    ..event(TOOL_EVENT)
                },
            )
            .await
            .map_err(failed)?;
        Ok(Trial {
            ending,
            took: started.elapsed(),
            requests: server.take_requests(),
            disturbs_prompt,
        })
    }

    async fn send(&self, command: &mut Command, event: &Event<'_>) -> io::Result<Ending> {
        let (input, mut child) = (serde_json::to_vec(event)?, command.spawn()?);
        let _group = Group(child.id());
        let (stdin, stdout, stderr) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let write = async {
            // A hook need not read its input.
            _ = stdin.expect("stdin is piped").write_all(&input).await;
            Ok(())
        };
        let wait = async {
            child
                .wait()
                .await
                .map_err(|cause| Ending::Crashed(cause.to_string()))
        };
        let all = async { tokio::try_join!(write, read(stdout), read(stderr), wait) };
        let ((), stdout, stderr, status) = match tokio::time::timeout(self.timeout, all)
            .await
            .unwrap_or(Err(Ending::TimedOut))
        {
            Ok(finished) => finished,
            Err(ending) => return Ok(ending),
        };
        Ok(match status.code() {
            Some(0) if stdout.trim_ascii().is_empty() => Ending::Silent,
            Some(0) => event::decision(&stdout).map_or(Ending::Unreadable, Ending::Decided),
            Some(2) => Ending::Decided(Decision::Deny),
            _ => {
                let stderr = String::from_utf8_lossy(stderr.trim_ascii());
                let last_words: String = stderr
                    .lines()
                    .last()
                    .unwrap_or("no message")
                    .chars()
                    .take(200)
                    .collect();
                Ending::Crashed(format!(
                    "{status}: {}",
                    crate::text::secrets::mask(&last_words)
                ))
            }
        })
    }
}

async fn read(pipe: Option<impl AsyncRead + Unpin>) -> Result<Vec<u8>, Ending> {
    let mut bytes = Vec::new();
    _ = pipe
        .expect("the output is piped")
        .take(MAX_OUTPUT_BYTES + 1)
        .read_to_end(&mut bytes)
        .await;
    if bytes.len() as u64 > MAX_OUTPUT_BYTES {
        Err(Ending::Flooded)
    } else {
        Ok(bytes)
    }
}

/// Stops whatever the hook started, when the hook is done with.
struct Group(Option<u32>);

impl Drop for Group {
    fn drop(&mut self) {
        #[cfg(unix)]
        if let Some(leader) = self
            .0
            .and_then(|id| rustix::process::Pid::from_raw(id.try_into().ok()?))
        {
            _ = rustix::process::kill_process_group(leader, rustix::process::Signal::KILL);
        }
    }
}
