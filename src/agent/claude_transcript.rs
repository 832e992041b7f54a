//! Claude Code's transcripts.

use std::collections::VecDeque;

use super::claude::with_absolute_path;
use super::object::Object;
use super::transcript::{Rows, Unreadable};
use super::{Agent, ItemKind, ToolCall, task};

const REFUSAL: &str = "The user doesn't want to proceed";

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
    fn read(&mut self, row: &Object<'_>, found: &mut Vec<ItemKind>) -> Result<(), Unreadable> {
        match row.text_or_empty("type").as_str() {
            "assistant" => return self.read_calls(row, found),
            "user" => self.read_user(row, found),
            "queue-operation" => self.read_queue(row, found),
            "attachment" => self.read_attachment(row, found),
            "system" if is_command_output(&row.text_or_empty("content")) => self.command = None,
            _ => {}
        }
        Ok(())
    }

    fn whereabouts(&self, row: &Object<'_>) -> (Option<String>, Option<String>) {
        (row.text("sessionId"), row.text("cwd"))
    }
}

impl ClaudeRows {
    fn read_calls(
        &mut self,
        row: &Object<'_>,
        found: &mut Vec<ItemKind>,
    ) -> Result<(), Unreadable> {
        found.extend(self.command.take());
        self.delivered.clear();
        let message = row.object("message");
        let mut outcome = Ok(());
        for block in message.list("content") {
            if !block.is("type", "tool_use") {
                continue;
            }
            let (Some(tool), Some(input)) = (block.text("name"), block.raw("input")) else {
                outcome = Err(Unreadable);
                continue;
            };
            let call = match with_absolute_path(&tool, input, &row.text_or_empty("cwd")) {
                Some(input) => ToolCall::new(&tool, input),
                None => ToolCall::new(&tool, input),
            };
            let kind = ItemKind::Call {
                id: block.text("id"),
                call,
                by_subagent: row.is_true("isSidechain"),
            };
            found.push(kind);
        }
        outcome
    }

    fn read_user(&mut self, row: &Object<'_>, found: &mut Vec<ItemKind>) {
        let message = row.object("message");
        let mut results = message.list("content");
        results.retain(|block| block.is("type", "tool_result"));
        if !results.is_empty() {
            let refused = results.iter().filter(|result| is_refusal(row, result));
            for id in refused.filter_map(|result| result.text("tool_use_id")) {
                found.push(ItemKind::Refusal { id });
            }
            return;
        }

        let text = message.texts("content").join("\n");
        if is_command_output(&text) {
            self.command = None;
        } else if is_from_developer(row) {
            found.extend(self.command.take());
            if let Some(command) = slash_command(&text) {
                self.command = prompt(&command);
            } else if !self.was_delivered(&text) {
                found.extend(prompt(&text));
            }
        }
    }

    fn read_queue(&mut self, row: &Object<'_>, found: &mut Vec<ItemKind>) {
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
                    found.extend(self.command.take());
                    found.extend(prompt(&queued.text));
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

    fn read_attachment(&mut self, row: &Object<'_>, found: &mut Vec<ItemKind>) {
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
            found.extend(self.command.take());
            found.extend(prompt(&text));
        }
    }

    fn was_delivered(&mut self, text: &str) -> bool {
        let place = self.delivered.iter().position(|known| known == text);
        place.map(|place| self.delivered.remove(place)).is_some()
    }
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
    let inside = |tag: &str| {
        let (_, rest) = text.split_once(&format!("<{tag}>"))?;
        let (content, _) = rest.rsplit_once(&format!("</{tag}>"))?;
        Some(content.trim())
    };
    let name = inside("command-name")?.trim_start_matches('/');
    let arguments = inside("command-args").unwrap_or_default();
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
