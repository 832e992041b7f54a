//! Gemini CLI's transcripts, which it calls chats.

use std::path::Path;

use foldhash::HashSet;

use super::gemini_tools::translate;
use super::object::Object;
use super::transcript::{Rows, update};
use super::{Agent, ItemKind, MadeCall, NativeCall, Skip, Transcript, task};

#[derive(Default)]
pub(super) struct GeminiRows {
    /// The project's folder, until it is handed to the transcript.
    root: Option<String>,
    /// The name of the file's folder, which for a subagent is the session that started it.
    folder_name: Option<String>,
    is_subagent: bool,
    /// The ids of messages and calls, since a message is written again each time it changes.
    seen: HashSet<String>,
}

impl Rows for GeminiRows {
    fn read(&mut self, row: &Object<'_>, transcript: &mut Transcript) {
        update(&mut transcript.origin.cwd, self.root.take());
        if row.has("projectHash") {
            self.is_subagent = row.is("kind", "subagent");
            transcript.origin.session = if self.is_subagent {
                self.folder_name.clone()
            } else {
                row.text("sessionId")
            };
        }
        self.read_message(row, transcript);
        // An older chat is one document that lists its messages, and a `$set` row lists them anew.
        for list_holder in [row, &row.object("$set")] {
            for message in list_holder.list("messages") {
                update(&mut transcript.origin.time, message.text("timestamp"));
                self.read_message(&message, transcript);
            }
        }
    }
}

impl GeminiRows {
    pub(super) fn at(path: &Path) -> Self {
        // Transcripts lie in `PROJECT/chats`, and a subagent's in `PROJECT/chats/SESSION`.
        let mut folders = path.ancestors().skip(2).take(2);
        let root =
            folders.find_map(|folder| std::fs::read_to_string(folder.join(".project_root")).ok());
        let folder_name = path.parent().and_then(Path::file_name);
        Self {
            root: root.map(|root| root.trim().into()),
            folder_name: folder_name.map(|name| name.to_string_lossy().into()),
            ..Self::default()
        }
    }

    fn read_message(&mut self, message: &Object<'_>, transcript: &mut Transcript) {
        if message.is("type", "user") && self.is_new(message.text("id")) {
            self.read_prompt(message, transcript);
        }
        for call in message.list("toolCalls") {
            self.read_call(&call, transcript);
        }
    }

    fn read_prompt(&self, message: &Object<'_>, transcript: &mut Transcript) {
        let text = message.texts("content").concat();
        if transcript.origin.cwd.is_none()
            && text.starts_with("<session_context>")
            && let Some((_, folders)) = text.split_once("**Workspace Directories:**\n  - ")
        {
            transcript.origin.cwd = folders.lines().next().map(String::from);
        }
        let parts = message.list("content");
        let is_result = parts.iter().any(|part| part.has("functionResponse"));
        // Gemini CLI says this itself when the model stops early.
        if !self.is_subagent && !is_result && text != "Please continue." {
            transcript.add(task::typed(Agent::Gemini, &text).map(ItemKind::Prompt));
        }
    }

    fn read_call(&mut self, made: &Object<'_>, transcript: &mut Transcript) {
        let id = made.text("id");
        let (Some(tool), Some(input)) = (made.text("name"), made.raw("args")) else {
            return transcript.skip(Skip::Unreadable);
        };
        if self.is_new(id.as_ref().map(|id| format!("call {id}"))) {
            let cwd = transcript.origin.cwd.as_deref().unwrap_or_default();
            for call in translate(NativeCall::new(&tool, input), cwd) {
                transcript.add([ItemKind::Call(MadeCall {
                    id: id.clone(),
                    call,
                    workdir: None,
                    by_subagent: self.is_subagent,
                })]);
            }
        }
        let result = made.raw("result").unwrap_or_default();
        if made.is("status", "cancelled") && result.contains("User denied") {
            transcript.add(id.map(|id| ItemKind::Refusal { id }));
        }
    }

    fn is_new(&mut self, id: Option<String>) -> bool {
        id.is_none_or(|id| self.seen.insert(id))
    }
}
