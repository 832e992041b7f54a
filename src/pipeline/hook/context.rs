//! The project and the task, as the cookbook's hook words them, and the branch.
//!
//! They come from files that a project or its agent can write. So nothing here fails, and nothing
//! is unbounded: an error or an overlong state would turn a `deny` into `ask`, or into silence.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::agent::DESCRIPTION_FILE;
use crate::domain::{Call, NO_PROJECT};

const PROMPTS_KEPT: usize = 3;
const PROMPT_CHARS: usize = 2000;
const DESCRIPTION_CHARS: usize = 8000;
/// Enough for the longest description or saved prompts, however they are encoded.
const MAX_FILE_BYTES: u64 = 64 << 10;

/// The `project` of a call that was made in `cwd`. It is described there, or else in `root`.
pub(crate) fn project(cwd: &str, root: Option<&Path>) -> String {
    let description = read_description(Path::new(cwd)).or_else(|| read_description(root?));
    match description {
        Some(description) => format!("{cwd}{}{description}", Call::AFTER_FOLDER),
        None => undescribed_project(cwd),
    }
}

pub(crate) fn undescribed_project(cwd: &str) -> String {
    format!("{cwd}{}{NO_PROJECT}", Call::AFTER_FOLDER)
}

/// The branch that is checked out at `cwd`, or `HEAD` if none is. Starting git would double the hook's time.
pub(super) fn branch(cwd: &Path) -> Option<String> {
    let read = |path: &Path| String::from_utf8(read_start(path)?).ok();
    let top = cwd.ancestors().find(|top| top.join(".git").exists())?;
    // In a worktree or a submodule, `.git` is a file that names the real folder.
    let folder = match read(&top.join(".git")) {
        Some(link) => top.join(link.strip_prefix("gitdir:")?.trim()),
        None => top.join(".git"),
    };
    match read(&folder.join("HEAD"))?
        .trim()
        .strip_prefix("ref: refs/heads/")
    {
        // A repository that keeps its references in a table has this placeholder.
        Some(".invalid") => None,
        name => Some(name.unwrap_or("HEAD").into()),
    }
}

fn read_description(folder: &Path) -> Option<String> {
    // A cloned project could link its description to a private key, which would then be sent.
    let target = folder.join(DESCRIPTION_FILE).canonicalize().ok()?;
    if target.extension() != Path::new(DESCRIPTION_FILE).extension() {
        return None;
    }
    let bytes = read_start(&target)?;
    let (text, _encoding, _is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    // The cookbook's hook is in Python, which reads every kind of line end as a newline.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    Some(first_chars(text.trim(), DESCRIPTION_CHARS))
}

/// The start of a regular file. Anything else, such as a pipe, might never answer.
pub(super) fn read_start(path: &Path) -> Option<Vec<u8>> {
    if !path.is_file() {
        return None;
    }
    let mut bytes = Vec::new();
    let file = File::open(path).ok()?;
    file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

fn first_chars(text: &str, count: usize) -> String {
    text.chars().take(count).collect()
}

/// The developer's last few prompts.
#[derive(Debug, Clone, Default, serde::Serialize)]
pub(crate) struct Recent(Vec<String>);

impl Recent {
    pub(crate) fn push(&mut self, prompt: &str) {
        if self.0.len() == PROMPTS_KEPT {
            self.0.remove(0);
        }
        self.0.push(first_chars(prompt, PROMPT_CHARS));
    }

    pub(crate) fn task(&self) -> Option<String> {
        if self.0.is_empty() {
            return None;
        }
        Some(self.0.join(" / "))
    }
}
