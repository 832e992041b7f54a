//! Codex's transcripts, which it calls rollouts.

use foldhash::HashSet;

use super::codex_tools::{PATCH_TOOL, translate, with_command};
use super::object::Object;
use super::transcript::{Rows, update};
use super::{Agent, ItemKind, MadeCall, NativeCall, Skip, Transcript, patch, task};
use crate::domain::tool::absolute_path;

/// It runs a script of other calls, and a hook is shown only those.
const SCRIPT_TOOL: &str = "exec";
/// No hook is shown these: waiting for a script, and typing into a running command.
const UNHOOKED_TOOLS: [&str; 2] = ["wait", "write_stdin"];

#[derive(Default)]
pub(super) struct CodexRows {
    is_subagent: bool,
    call_ids: HashSet<String>,
    /// Where the last script stands among the skipped rows, until one of its calls is recorded.
    unrecorded_script: Option<usize>,
}

/// A call as Codex shows it to a hook, and the folder that it names to run in.
type Located = (NativeCall, Option<String>);

/// Whether the row can only be from a rollout. The oldest have their items bare, with no `payload`.
pub(super) fn is_rollout_row(row: &Object<'_>) -> bool {
    let kinds = ["session_meta", "response_item", "event_msg", "turn_context"];
    let is_wrapped = row.has("payload") && kinds.iter().any(|kind| row.is("type", kind));
    is_wrapped || is_bare_header(row) || row.is("record_type", "state")
}

fn is_bare_header(row: &Object<'_>) -> bool {
    let is_known = |key: &str| ["id", "timestamp", "instructions", "git"].contains(&key);
    row.has("id") && row.has("timestamp") && row.keys().all(is_known)
}

impl Rows for CodexRows {
    fn read(&mut self, row: &Object<'_>, transcript: &mut Transcript) {
        let payload = row.object("payload");
        match row.text_or_empty("type").as_str() {
            "session_meta" => self.read_header(&payload, transcript),
            "turn_context" => update(&mut transcript.origin.cwd, payload.text("cwd")),
            // A summary repeats earlier items.
            "compacted" => {}
            // Elsewhere the user's `message` rows repeat the events, among Codex's own context.
            "message" if row.is("role", "user") => self.read_bare_message(row, transcript),
            _ if is_bare_header(row) => self.read_header(row, transcript),
            _ if row.has("payload") => self.read_item(&payload, transcript),
            _ => self.read_item(row, transcript),
        }
    }
}

impl CodexRows {
    fn read_header(&mut self, header: &Object<'_>, transcript: &mut Transcript) {
        let origin = &mut transcript.origin;
        // A fork goes on with its parent's header.
        if origin.session.is_none() {
            origin.session = header.text("session_id").or(header.text("id"));
            origin.branch = header.object("git").text("branch");
            self.is_subagent = header.object("source").has("subagent");
        }
        update(&mut origin.cwd, header.text("cwd"));
    }

    fn read_bare_message(&self, message: &Object<'_>, transcript: &mut Transcript) {
        let text = message.texts("content").join("\n");
        if text.starts_with("<environment_context>") {
            let cwd = task::inside(&text, "cwd");
            update(&mut transcript.origin.cwd, cwd.map(String::from));
        }
        transcript.add(self.prompt(&text));
    }

    fn read_item(&mut self, item: &Object<'_>, transcript: &mut Transcript) {
        match item.text_or_empty("type").as_str() {
            "function_call" | "custom_tool_call" | "local_shell_call" => {
                self.read_request(item, transcript);
            }
            "web_search_call" => transcript.skip(Skip::Unhooked),
            "user_message" => transcript.add(self.prompt(&item.text_or_empty("message"))),
            "item_completed" => self.read_completed(&item.object("item"), transcript),
            kind if kind.ends_with("_call") => transcript.skip(Skip::UnknownCall),
            _ => transcript.pass_over(item),
        }
    }

    fn read_request(&mut self, request: &Object<'_>, transcript: &mut Transcript) {
        if request.is("name", SCRIPT_TOOL) {
            self.unrecorded_script = Some(transcript.skipped.len());
            transcript.skip(Skip::UnrecordedScript);
        } else if UNHOOKED_TOOLS.iter().any(|tool| request.is("name", tool)) {
            transcript.skip(Skip::Unhooked);
        } else if let Some(call) = requested_call(request) {
            self.add_if_new(request.text("call_id"), call, transcript);
        } else {
            transcript.skip(Skip::Unreadable);
        }
    }

    fn read_completed(&mut self, item: &Object<'_>, transcript: &mut Transcript) {
        if item.is("type", "UserMessage") {
            transcript.add(self.prompt(&item.texts("content").join("\n")));
        }
        // The calls in a script are recorded only here.
        if let Some(call) = completed_call(item)
            && self.add_if_new(item.text("id"), call, transcript)
            && let Some(script) = self.unrecorded_script.take()
        {
            transcript.skipped.remove(script);
        }
        if item.is("status", "declined") {
            transcript.add(item.text("id").map(|id| ItemKind::Refusal { id }));
        }
    }

    fn prompt(&self, text: &str) -> Option<ItemKind> {
        let typed = task::typed(Agent::Codex, text).filter(|_| !self.is_subagent);
        typed.map(ItemKind::Prompt)
    }

    /// Returns whether the call is new.
    fn add_if_new(
        &mut self,
        id: Option<String>,
        call: Located,
        transcript: &mut Transcript,
    ) -> bool {
        if id.clone().is_some_and(|id| !self.call_ids.insert(id)) {
            return false;
        }
        let (native, workdir) = call;
        let cwd = transcript.origin.cwd.clone().unwrap_or_default();
        let workdir = workdir.filter(|folder| !folder.is_empty());
        let workdir = workdir.map(|folder| absolute_path(&folder, &cwd));
        for call in translate(native, workdir.as_deref().unwrap_or(&cwd)) {
            transcript.add([ItemKind::Call(MadeCall {
                id: id.clone(),
                call,
                workdir: workdir.clone(),
                by_subagent: self.is_subagent,
            })]);
        }
        true
    }
}

/// The call that the model asked for.
fn requested_call(request: &Object<'_>) -> Option<Located> {
    if request.is("type", "local_shell_call") {
        let action = request.object("action");
        let call = call_of_words(&action.get::<Vec<String>>("command")?)?;
        return Some((call, action.text("working_directory")));
    }
    let name = request.text("name")?;
    if let Some(text) = request.text("input") {
        return Some((with_command(&name, &text), None));
    }
    let json = request.text("arguments")?;
    let arguments = Object::parse(&json).ok()?;
    let space = request.text_or_empty("namespace");
    if space.starts_with("mcp__") {
        return Some((NativeCall::new(&format!("{space}__{name}"), &json), None));
    }
    let call = match name.as_str() {
        "exec_command" => with_command("Bash", &arguments.text("cmd")?),
        "shell_command" => with_command("Bash", &arguments.text("command")?),
        "shell" | "container.exec" => call_of_words(&arguments.get::<Vec<String>>("command")?)?,
        PATCH_TOOL if arguments.has("input") => with_command(PATCH_TOOL, &arguments.text("input")?),
        _ => return Some((NativeCall::new(&name, &json), None)),
    };
    Some((call, arguments.text("workdir")))
}

/// The call that a program and its arguments stand for.
fn call_of_words(words: &[String]) -> Option<NativeCall> {
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let is_shell = |path: &str| matches!(path.rsplit('/').next(), Some("bash" | "sh" | "zsh"));
    Some(match words[..] {
        [] => return None,
        [PATCH_TOOL, patch] => with_command(PATCH_TOOL, patch),
        [shell, "-c" | "-lc", script] if is_shell(shell) => with_command("Bash", script),
        _ => with_command("Bash", &shlex::try_join(words).ok()?),
    })
}

/// The call that did this piece of work.
fn completed_call(item: &Object<'_>) -> Option<Located> {
    match item.text("type")?.as_str() {
        "CommandExecution" if !item.is("source", "user_shell") => {
            let shell_words: Vec<String> = item.get("command")?;
            let folder = item.text("cwd").map(path_of_url);
            Some((with_command("Bash", shell_words.last()?), folder))
        }
        "FileChange" => {
            let patch = patch::from_changes(&item.object("changes"));
            Some((with_command(PATCH_TOOL, &patch), None))
        }
        "McpToolCall" => {
            let name = format!("mcp__{}__{}", item.text("server")?, item.text("tool")?);
            Some((NativeCall::new(&name, item.raw("arguments")?), None))
        }
        _ => None,
    }
}

/// The path of a `file:` URL. Any other text is a path already.
fn path_of_url(folder: String) -> String {
    let url = reqwest::Url::parse(&folder).ok();
    match url
        .filter(|url| url.scheme() == "file")
        .map(|url| url.to_file_path())
    {
        Some(Ok(path)) => path.display().to_string(),
        _ => folder,
    }
}
