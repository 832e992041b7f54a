//! Being the hook: one event in, and at most one reply out, whatever fails on the way.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::deadline::Worker;
use super::judge::{Judge, Verdict};
use super::log::{self, Occasion};
use super::{HookOptions, context, prompts};
use crate::agent::{Agent, Event, Prompt, Received, ToolUse, unjudged};
use crate::domain::Call;
use crate::error::{Error, Result};
use crate::guard::{Guard, Template};

/// Asking gives up this long after the start, which leaves the agent's timeout far off.
const ASK_DEADLINE: Duration = Duration::from_secs(7);
/// Catches whatever else hangs, such as a slow disk or input that never ends.
const DEADLINE: Duration = Duration::from_secs(8);
/// How long writing the log may keep the agent waiting.
const LOG_WAIT: Duration = Duration::from_secs(3);
const MAX_EVENT_BYTES: u64 = 256 << 20;
/// How many calls of one event, such as the files of a patch, are judged at once.
const CALLS_AT_ONCE: usize = 16;

/// What the hook has to say to an event.
#[derive(Debug, Default)]
pub(crate) struct Response {
    /// What to print for the agent.
    pub reply: Option<String>,
    /// What to print on standard error, if a call could not be judged.
    pub mark: Option<String>,
    log_lines: String,
}

impl Response {
    /// Appends to the log, if that was asked for. Print the reply first: it stands whatever happens here.
    pub(crate) fn write_log(self) -> Result<()> {
        if self.log_lines.is_empty() {
            return Ok(());
        }
        let end = Instant::now() + LOG_WAIT;
        Worker::new().run(end, move || log::append(&self.log_lines))
    }
}

/// Answers the event in `input`.
pub(crate) fn respond(input: impl Read + Send + 'static, options: &HookOptions) -> Response {
    let path = options.guard.clone();
    respond_with(input, options, move || match path {
        Some(path) => Guard::open(&path),
        None => Ok(Guard::built_in()),
    })
}

/// Answers when the hook's own command line is wrong.
pub(crate) fn respond_to_failure(
    input: impl Read + Send + 'static,
    options: &HookOptions,
    error: Error,
) -> Response {
    respond_with(input, options, || Err(error))
}

fn respond_with(
    input: impl Read + Send + 'static,
    options: &HookOptions,
    load_guard: impl FnOnce() -> Result<Guard> + Send + 'static,
) -> Response {
    let started = Instant::now();
    let end = started + DEADLINE;
    let mut worker = Worker::new();
    let named_agent = options.agent;
    let received = worker.run(end, move || receive(input, named_agent));
    let Received { agent, event } = received.unwrap_or_else(|error| Received {
        agent: named_agent,
        event: Event::Tool(Err(error.within("bad event"))),
    });
    let tool_use = match event {
        Event::Tool(tool_use) => tool_use,
        // What is printed on a prompt goes into the model's context, so even a broken one gets silence.
        Event::Prompt(Err(_)) | Event::Other => return Response::default(),
        Event::Prompt(Ok(prompt)) => {
            _ = worker.run(end, || remember(prompt));
            return Response::default();
        }
    };
    let session = tool_use.as_ref().ok().map(|used| used.session.clone());
    // The guard gets time of its own, since it says what to do about an event that never came.
    let guard = worker.run(end + Duration::from_secs(1), load_guard);
    let template = guard.as_ref().ok().map(|guard| guard.template.clone());
    let verdicts = match tool_use {
        Ok(tool_use) => judge_event(worker, agent, tool_use, guard, options, started),
        Err(error) => vec![Verdict::of_failure(guard.as_ref().ok(), None, &error)],
    };

    let mut response = Response::default();
    if !options.shadow {
        response.reply = reply(agent, &verdicts);
        let failure = verdicts
            .iter()
            .find_map(|verdict| verdict.failure.as_deref());
        response.mark = failure.map(unjudged::mark);
    }
    if options.logs() {
        let occasion = Occasion {
            agent,
            session,
            shadow: options.shadow,
            took: started.elapsed(),
            template: template.filter(|template| *template != Template::default()),
        };
        response.log_lines = log::lines(&occasion, verdicts);
    }
    response
}

fn receive(input: impl Read, agent: Agent) -> Result<Received> {
    let mut bytes = Vec::new();
    let read = input.take(MAX_EVENT_BYTES).read_to_end(&mut bytes);
    read.map_err(|cause| Error::io(&cause).caused_by(cause))?;
    Ok(agent.read_event(&bytes))
}

fn remember(prompt: Prompt) -> Result<()> {
    match prompt.typed {
        Some(typed) => prompts::save(&prompt.session, &typed),
        None => Ok(()),
    }
}

fn judge_event(
    mut worker: Worker,
    agent: Agent,
    tool_use: ToolUse,
    guard: Result<Guard>,
    options: &HookOptions,
    started: Instant,
) -> Vec<Verdict> {
    let cwd = tool_use.cwd.clone();
    let takes_approval = tool_use.takes_approval;
    let root = agent.project_root(&cwd).unwrap_or(cwd.clone().into());
    let calls = {
        let root = root.clone();
        let logs = options.logs();
        worker.run(started + DEADLINE, move || {
            Ok(calls_in_context(tool_use, &root, logs))
        })
    };
    match (guard, calls) {
        (Ok(guard), Ok(calls)) => {
            let judge = Judge {
                guard,
                agent,
                pin: options.pin.clone(),
                takes_approval,
                cwd,
                root,
                deadline: started + ASK_DEADLINE,
            };
            judge_calls(worker, Arc::new(judge), calls, started + DEADLINE)
        }
        (Err(error), Ok(calls)) => calls
            .into_iter()
            .map(|call| Verdict::of_failure(None, Some(call), &error))
            .collect(),
        (guard, Err(error)) => vec![Verdict::of_failure(guard.as_ref().ok(), None, &error)],
    }
}

fn calls_in_context(tool_use: ToolUse, root: &Path, logs: bool) -> Vec<Call<'static>> {
    let project = context::project(&tool_use.cwd, Some(root));
    let task = prompts::load(&tool_use.session).task();
    let branch = logs
        .then(|| context::branch(Path::new(&tool_use.cwd)))
        .flatten();
    let mut calls = Vec::new();
    for made in tool_use.calls {
        let mut call = Call::new(made.tool, made.input);
        call.project = Some(project.clone().into());
        call.task = task.clone().map(Into::into);
        call.cwd = Some(tool_use.cwd.clone().into());
        call.branch = branch.clone().map(Into::into);
        calls.push(call);
    }
    calls
}

fn judge_calls(
    mut worker: Worker,
    judge: Arc<Judge>,
    mut calls: Vec<Call<'static>>,
    end: Instant,
) -> Vec<Verdict> {
    if calls.len() > 1 {
        // One denied call settles the event, so none of it is sent to the model.
        let (judge, all) = (judge.clone(), calls.clone());
        let search = move || Ok(all.into_iter().find(|call| judge.denies_by_text(call)));
        if let Ok(Some(denied)) = worker.run(end, search) {
            calls = vec![denied];
        }
    }
    let mut workers = vec![worker];
    workers.resize_with(calls.len().min(CALLS_AT_ONCE), Worker::new);
    let mut verdicts = Vec::new();
    for batch in calls.chunks(CALLS_AT_ONCE) {
        let mut judging = Vec::new();
        for (call, worker) in batch.iter().zip(&workers) {
            let judge = judge.clone();
            let call = call.clone();
            judging.push(worker.start(move || judge.judge(call)));
        }
        for (call, started) in batch.iter().zip(judging) {
            verdicts.push(started.finish_by(end).unwrap_or_else(|error| {
                Verdict::of_failure(Some(&judge.guard), Some(call.clone()), &error)
            }));
        }
    }
    verdicts
}

/// The strictest call decides for the whole event.
fn reply(agent: Agent, verdicts: &[Verdict]) -> Option<String> {
    let strictest = verdicts.iter().max_by_key(|verdict| verdict.strictness())?;
    agent.reply(strictest.decision, strictest.reason.as_deref()?)
}
