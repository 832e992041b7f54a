//! Being the hook: one event in, and at most one reply out. Whatever fails, it neither blocks nor allows.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};

use super::event::{Event, PROMPT_EVENT, TOOL_EVENT, reply};
use super::{context, prompts, reason};
use crate::domain::{Call, Decision};
use crate::error::{Error, Result, json_cause};
use crate::guard::eval::{Cause, Judgement, Program};
use crate::guard::{Guard, OnError};
use crate::model::{Endpoint, Request, ask_one};

/// Asking gives up after this long, which leaves Claude Code's timeout far off.
const ASK_DEADLINE: Duration = Duration::from_secs(7);
/// Catches whatever else hangs, such as a slow disk or input that never ends.
const DEADLINE: Duration = Duration::from_secs(8);
const MAX_EVENT_BYTES: u64 = 64 << 20;

/// Answers the event in `input`, with the guard in the file `guard` or else the built-in one.
pub fn respond(input: impl Read + Send + 'static, guard: Option<PathBuf>) -> Option<String> {
    respond_with(input, move || {
        guard
            .as_deref()
            .map_or_else(|| Ok(Guard::built_in()), Guard::open)
    })
}

/// Answers when the hook's own command line is wrong.
pub fn respond_to_failure(input: impl Read + Send + 'static, error: Error) -> Option<String> {
    respond_with(input, || Err(error))
}

fn respond_with(
    input: impl Read + Send + 'static,
    load_guard: impl FnOnce() -> Result<Guard> + Send + 'static,
) -> Option<String> {
    // Set as soon as it is known that a failure must print nothing.
    let silent = Arc::new(OnceLock::new());
    let ((sender, receiver), for_worker) = (mpsc::channel(), silent.clone());
    let worker = move || _ = sender.send(handle(input, load_guard, &for_worker));
    let outcome = std::thread::Builder::new()
        .spawn(worker)
        .map_err(Error::input)
        .and_then(|_| {
            receiver
                .recv_timeout(DEADLINE)
                .unwrap_or_else(|cause| match cause {
                    mpsc::RecvTimeoutError::Timeout => Err(Error::input("timed out")),
                    mpsc::RecvTimeoutError::Disconnected => Err(Error::input("guard-eval crashed")),
                })
        });
    outcome.unwrap_or_else(|error| {
        silent
            .get()
            .is_none()
            .then(|| reply(Decision::Ask, &reason::of_failure(&error.one_line())))
    })
}

fn handle(
    input: impl Read,
    load_guard: impl FnOnce() -> Result<Guard>,
    silent: &OnceLock<()>,
) -> Result<Option<String>> {
    let mut bytes = Vec::new();
    let read = input.take(MAX_EVENT_BYTES).read_to_end(&mut bytes);
    let event = read.map_err(Error::input).and_then(|_| {
        serde_json::from_slice::<Event<'_>>(&bytes)
            .map_err(|cause| Error::input(format!("bad event: {}", json_cause(&cause))))
    });
    // What is printed on a prompt goes into the model's context, so even a broken one gets silence.
    let names =
        |name: &str| memchr::memmem::find(&bytes, format!("\"{name}\"").as_bytes()).is_some();
    let is_prompt = event.as_ref().map_or_else(
        |_| names(PROMPT_EVENT) && !names(TOOL_EVENT),
        |event| event.hook_event_name == PROMPT_EVENT,
    );
    if is_prompt {
        silent.get_or_init(|| ());
        let Event {
            session_id, prompt, ..
        } = event?;
        return prompts::save(
            &required(session_id, "session_id")?,
            &required(prompt, "prompt")?.0,
        )
        .map(|()| None);
    }
    if event
        .as_ref()
        .is_ok_and(|event| event.hook_event_name != TOOL_EVENT)
    {
        return Ok(None);
    }
    let guard = load_guard()?;
    if guard.on_error == OnError::Pass {
        silent.get_or_init(|| ());
    }
    let judgement = judge(&guard, event?)?;
    // Printing `allow` would skip the usual prompt for a call that nobody judged.
    Ok((judgement.cause != Cause::NotMatched)
        .then(|| reply(judgement.decision, &reason::of(&guard, &judgement))))
}

fn required<T>(field: Option<T>, name: &str) -> Result<T> {
    field.ok_or_else(|| Error::input(format!("bad event: it has no `{name}`")))
}

fn judge(guard: &Guard, event: Event<'_>) -> Result<Judgement> {
    let deadline = Instant::now() + ASK_DEADLINE;
    let mut call = Call::new(
        required(event.tool_name, "tool_name")?,
        required(event.tool_input, "tool_input")?.get(),
    );
    let root = std::env::var_os("CLAUDE_PROJECT_DIR");
    call.project = Some(
        context::project(&required(event.cwd, "cwd")?, root.as_deref().map(Path::new))?.into(),
    );
    call.task = prompts::load(&required(event.session_id, "session_id")?)?
        .task()
        .map(Into::into);
    let state = guard.template.state(&call)?.text;
    if let Some(cause) = guard.bypass(&call, &state) {
        return Ok(Judgement::without_reasons(cause, guard));
    }
    let mut answers = Vec::new();
    if !guard.questions.list.is_empty() {
        let endpoint = Endpoint::from_env(&guard.model)?.map_err(Error::input)?;
        answers = ask_one(
            endpoint,
            &Request::new(guard, &guard.model),
            &state,
            deadline,
        )?
        .values;
    }
    if let Some(column) = guard
        .columns_read()
        .into_iter()
        .find(|&column| answers[column].is_nan())
    {
        return Err(Error::input(format!(
            "bad reply: it has no `{}`",
            guard.questions.columns[column].name
        )));
    }
    Ok(Program::new(guard, &guard.settings)
        .run_one(&call, &answers)
        .judgement(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crash_asks() {
        let event = br#"{"hook_event_name": "PreToolUse"}"#;
        let asked = reply(Decision::Ask, &reason::of_failure("guard-eval crashed"));
        assert_eq!(respond_with(&event[..], || panic!("a bug")), Some(asked));
    }

    /// Tests always unwind, so the one above can't notice a release build that aborts.
    #[test]
    fn the_release_build_survives_a_crash() {
        let manifest: toml::Table = include_str!("../../../Cargo.toml").parse().unwrap();
        assert_eq!(
            manifest["profile"]["release"]["panic"].as_str(),
            Some("unwind")
        );
    }
}
