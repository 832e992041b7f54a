//! Gemini CLI's transcripts, which it calls chats.

use std::path::Path;

use foldhash::HashSet;

use super::gemini::translate;
use super::object::Object;
use super::transcript::{Rows, Unreadable};
use super::{Agent, ItemKind, NativeCall, task};

#[derive(Default)]
pub(super) struct GeminiRows {
    session: Option<String>,
    cwd: Option<String>,
    /// The name of the file's folder, which for a subagent is the session that started it.
    folder_name: Option<String>,
    is_subagent: bool,
    /// The ids of messages and calls, since a row is written again each time it changes.
    seen: HashSet<String>,
}

impl Rows for GeminiRows {
    fn read(&mut self, row: &Object<'_>, found: &mut Vec<ItemKind>) -> Result<(), Unreadable> {
        if row.has("projectHash") {
            self.is_subagent = row.is("kind", "subagent");
            self.session = if self.is_subagent {
                self.folder_name.clone()
            } else {
                row.text("sessionId")
            };
        }
        if row.is("type", "user") && self.is_new(row.text("id")) {
            found.extend(self.prompt(row));
        }
        for call in row.list("toolCalls") {
            let id = call.text("id");
            let tool = call.text("name").ok_or(Unreadable)?;
            let native = NativeCall::new(&tool, call.raw("args").ok_or(Unreadable)?);
            if self.is_new(id.as_ref().map(|id| format!("call {id}"))) {
                let calls = translate(native, self.cwd.as_deref().unwrap_or_default());
                found.extend(ItemKind::calls(id.as_deref(), calls, self.is_subagent));
            }
            let result = call.raw("result").unwrap_or_default();
            if call.is("status", "cancelled") && result.contains("User denied") {
                found.extend(id.map(|id| ItemKind::Refusal { id }));
            }
        }
        Ok(())
    }

    fn whereabouts(&self, _row: &Object<'_>) -> (Option<String>, Option<String>) {
        (self.session.clone(), self.cwd.clone())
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
            cwd: root.map(|root| root.trim().into()),
            folder_name: folder_name.map(|name| name.to_string_lossy().into()),
            ..Self::default()
        }
    }

    fn is_new(&mut self, id: Option<String>) -> bool {
        id.is_none_or(|id| self.seen.insert(id))
    }

    fn prompt(&mut self, row: &Object<'_>) -> Option<ItemKind> {
        let text = row.texts("content").concat();
        if self.cwd.is_none() && text.starts_with("<session_context>") {
            let (_, folders) = text.split_once("**Workspace Directories:**\n  - ")?;
            self.cwd = folders.lines().next().map(String::from);
        }
        let is_result = row
            .list("content")
            .iter()
            .any(|part| part.has("functionResponse"));
        // Gemini CLI says this itself when the model stops early.
        if self.is_subagent || is_result || text == "Please continue." {
            return None;
        }
        task::typed(Agent::Gemini, &text).map(ItemKind::Prompt)
    }
}
