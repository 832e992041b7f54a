//! Claude Code's transcripts.

use std::collections::VecDeque;

use super::object::Object;
use super::transcript::{Rows, update};
use super::vocabulary::anchor_file_path;
use super::{Agent, ItemKind, MadeCall, Skip, ToolCall, Transcript, task};
use crate::domain::tool::has_absolute_path;

const REFUSAL: &str = "The user doesn't want to proceed";
/// Claude Code adds this itself to the result of a search for tools.
const TOOL_LOADED: &str = "Tool loaded.";

#[derive(Default)]
pub(super) struct ClaudeRows {
    /// A slash command, held until the next message shows whether it is a built-in one.
    command: Option<ItemKind>,
    /// What was typed while the agent worked, oldest first.
    queue: VecDeque<Queued>,
    /// Prompts that left the queue since the agent last spoke. Another row may repeat each once.
    delivered: Vec<String>,
}

struct Queued {
    text: String,
    is_delivered: bool,
}

impl Rows for ClaudeRows {
    fn read(&mut self, row: &Object<'_>, found: &mut Transcript) {
        update(&mut found.origin.session, row.text("sessionId"));
        update(&mut found.origin.cwd, row.text("cwd"));
        update(&mut found.origin.branch, row.text("gitBranch"));
        match row.text_or_empty("type").as_str() {
            "assistant" => {
                found.add(self.command.take());
                self.delivered.clear();
                read_calls(row, row.is_true("isSidechain"), found);
            }
            "user" => self.read_user(row, found),
            "progress" => read_progress(&row.object("data"), found),
            "queue-operation" => self.read_queue(row, found),
            "attachment" => self.read_attachment(row, found),
            "system" if is_command_output(&row.text_or_empty("content")) => self.command = None,
            _ => found.pass_over(row),
        }
    }
}

impl ClaudeRows {
    fn read_user(&mut self, row: &Object<'_>, found: &mut Transcript) {
        let message = row.object("message");
        let blocks = message.list("content");
        if let Some(first_result) = blocks.iter().position(|it| it.is("type", "tool_result")) {
            found.add(refusals(row, &blocks));
            if is_from_developer(row) {
                found.add(remark(&blocks[first_result..]));
            }
            return;
        }

        let text = message.texts("content").join("\n");
        if is_command_output(&text) {
            self.command = None;
        } else if is_from_developer(row) {
            found.add(self.command.take());
            if let Some(command) = slash_command(&text) {
                self.command = prompt(&command);
            } else if !self.was_delivered(&text) {
                found.add(prompt(&text));
            }
        }
    }

    fn read_queue(&mut self, row: &Object<'_>, found: &mut Transcript) {
        let text = row.has("content").then(|| row.texts("content").join("\n"));
        match row.text_or_empty("operation").as_str() {
            "enqueue" => self.queue.push_back(Queued {
                text: text.unwrap_or_default(),
                is_delivered: false,
            }),
            // The prompt starts a turn, and gets a `user` row of its own.
            "dequeue" => _ = self.take_queued(text),
            // The developer took the queue back into the editor.
            "popAll" => self.queue.clear(),
            "remove" => {
                if let Some(queued) = self.take_queued(text)
                    && !queued.is_delivered
                {
                    found.add(self.command.take());
                    found.add(prompt(&queued.text));
                    self.delivered.push(queued.text);
                }
            }
            _ => {}
        }
    }

    /// Takes the prompt with this text from the queue. Older versions give none, and mean the oldest.
    fn take_queued(&mut self, text: Option<String>) -> Option<Queued> {
        let Some(text) = text else {
            return self.queue.pop_front();
        };
        match self.queue.iter().position(|queued| queued.text == text) {
            Some(place) => self.queue.remove(place),
            None => Some(Queued {
                text,
                is_delivered: false,
            }),
        }
    }

    fn read_attachment(&mut self, row: &Object<'_>, found: &mut Transcript) {
        let attachment = row.object("attachment");
        if !attachment.is("type", "queued_command") {
            return;
        }
        let text = attachment.texts("prompt").join("\n");
        if self.was_delivered(&text) {
            return;
        }
        let mut waiting = self.queue.iter_mut().filter(|queued| !queued.is_delivered);
        if let Some(queued) = waiting.find(|queued| queued.text == text) {
            queued.is_delivered = true;
        }
        let is_prompt = attachment
            .text("commandMode")
            .is_none_or(|mode| mode == "prompt");
        if is_prompt && is_from_developer(row) && is_from_developer(&attachment) {
            found.add(self.command.take());
            found.add(prompt(&text));
        }
    }

    fn was_delivered(&mut self, text: &str) -> bool {
        let place = self.delivered.iter().position(|known| known == text);
        place.map(|place| self.delivered.remove(place)).is_some()
    }
}

fn read_calls(row: &Object<'_>, by_subagent: bool, found: &mut Transcript) {
    let message = row.object("message");
    for block in message.list("content") {
        match block.text_or_empty("type").as_str() {
            "tool_use" => {}
            // The model's own server runs these.
            kind if kind.ends_with("_tool_use") => {
                found.skip(Skip::Unhooked);
                continue;
            }
            _ => continue,
        }
        let (Some(tool), Some(input)) = (block.text("name"), block.raw("input")) else {
            found.skip(Skip::Unreadable);
            continue;
        };
        let cwd = found.origin.cwd.as_deref().unwrap_or_default();
        let call = match with_absolute_path(&tool, input, cwd) {
            Some(input) => ToolCall::new(&tool, input),
            None => ToolCall::new(&tool, input),
        };
        found.add([ItemKind::Call(MadeCall {
            id: block.text("id"),
            call,
            workdir: None,
            by_subagent,
        })]);
    }
}

/// Reads a subagent's row that its parent passes on. Its prompts are not the developer's.
fn read_progress(data: &Object<'_>, found: &mut Transcript) {
    let row = &data.object("message");
    match row.text_or_empty("type").as_str() {
        "assistant" => read_calls(row, true, found),
        "user" => found.add(refusals(row, &row.object("message").list("content"))),
        _ => found.pass_over(data),
    }
}

fn refusals(row: &Object<'_>, blocks: &[Object<'_>]) -> Vec<ItemKind> {
    let refused = blocks.iter().filter(|block| is_refusal(row, block));
    let ids = refused.filter_map(|result| result.text("tool_use_id"));
    ids.map(|id| ItemKind::Refusal { id }).collect()
}

/// The typed words among the blocks that answer a tool.
fn remark(blocks: &[Object<'_>]) -> Option<ItemKind> {
    let mut typed = Vec::new();
    for block in blocks.iter().filter(|block| block.is("type", "text")) {
        let text = block.text_or_empty("text");
        if text != TOOL_LOADED {
            typed.extend(task::typed(Agent::Claude, &text));
        }
    }
    (!typed.is_empty()).then(|| ItemKind::Remark(typed.join("\n")))
}

fn prompt(text: &str) -> Option<ItemKind> {
    task::typed(Agent::Claude, text).map(ItemKind::Prompt)
}

fn is_from_developer(row: &Object<'_>) -> bool {
    let is_written_by_agent = ["isMeta", "isCompactSummary", "isSidechain"]
        .iter()
        .any(|flag| row.is_true(flag));
    let origin = row.object("origin").text("kind");
    !is_written_by_agent && origin.is_none_or(|kind| kind == "human")
}

/// Only built-in commands print these, and they never reach the model or a hook as prompts.
fn is_command_output(text: &str) -> bool {
    text.trim_start().starts_with("<local-command-std")
}

/// The `/name args` that the developer typed, and that a hook is shown.
fn slash_command(text: &str) -> Option<String> {
    if !text.trim_start().starts_with("<command-") {
        return None;
    }
    let name = task::inside(text, "command-name")?.trim_start_matches('/');
    let arguments = task::inside(text, "command-args").unwrap_or_default();
    Some(format!("/{name} {arguments}").trim_end().into())
}

fn is_refusal(row: &Object<'_>, result: &Object<'_>) -> bool {
    // With nobody to ask, the settings refuse in the developer's name.
    if row.object("permissionDecision").is("source", "config") {
        return false;
    }
    let says_so = || {
        result
            .texts("content")
            .iter()
            .any(|text| text.starts_with(REFUSAL))
    };
    row.is("toolDenialKind", "user-rejected") || (result.is_true("is_error") && says_so())
}

/// The input as Claude Code shows it to a hook, if that differs from what the model wrote.
fn with_absolute_path<'a>(tool: &str, input: &'a str, cwd: &str) -> Option<Object<'a>> {
    if !has_absolute_path(tool) {
        return None;
    }
    let mut input = Object::parse(input).ok()?;
    anchor_file_path(&mut input, cwd).then_some(input)
}
