//! Each session's recent prompts, kept between the hook's runs.

use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_128;

use super::context::{Recent, read_start};
use super::state;
use crate::error::Result;
use crate::text;

const MAX_AGE: Duration = Duration::from_secs(7 * 24 * 3600);

/// A file that is missing or damaged holds no prompts, and the call is judged without a task.
pub(crate) fn load(session: &str) -> Recent {
    let mut recent = Recent::default();
    for prompt in saved_prompts(session).unwrap_or_default() {
        recent.push(&prompt);
    }
    recent
}

fn saved_prompts(session: &str) -> Option<Vec<String>> {
    let folder = state::prompts_folder().ok()?;
    let bytes = read_start(&file_of(session, &folder))?;
    serde_json::from_slice(&bytes).ok()
}

pub(crate) fn save(session: &str, prompt: &str) -> Result<()> {
    let mut recent = load(session);
    recent.push(prompt);
    let folder = state::prompts_folder()?;
    state::create_private(&folder)?;
    let path = file_of(session, &folder);
    if !path.is_file() {
        // A pipe in the file's place would be written to, and not replaced.
        _ = fs::remove_file(&path);
    }
    let saved = text::replace_private(&path, &serde_json::json!(recent).to_string());
    if saved.is_err() {
        // Better no task than an earlier one, which could make a call look asked for.
        _ = fs::remove_file(&path);
    }
    delete_old_files(&folder);
    saved
}

/// The name is a hash, so no session id can lead out of the folder.
fn file_of(session: &str, folder: &Path) -> PathBuf {
    folder.join(format!("{:032x}.json", xxh3_128(session.as_bytes())))
}

fn delete_old_files(folder: &Path) {
    let Ok(entries) = fs::read_dir(folder) else {
        return;
    };
    for entry in entries.flatten() {
        if age_of(&entry).is_some_and(|age| age > MAX_AGE) {
            _ = fs::remove_file(entry.path());
        }
    }
}

fn age_of(entry: &DirEntry) -> Option<Duration> {
    let modified = entry.metadata().ok()?.modified().ok()?;
    modified.elapsed().ok()
}
