//! Each session's recent prompts, kept between the hook's runs where only the user can read them.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_128;

use super::context::Recent;
use crate::error::{Error, Result};
use crate::text::{self, io_error};

pub const STATE_VARIABLE: &str = "XDG_STATE_HOME";
const MAX_AGE: Duration = Duration::from_secs(7 * 24 * 3600);

fn folder() -> Result<PathBuf> {
    let named = std::env::var_os(STATE_VARIABLE)
        .map(PathBuf::from)
        .filter(|path| path.is_absolute());
    let state = named.or_else(|| Some(std::env::home_dir()?.join(".local/state")));
    Ok(state
        .ok_or_else(|| Error::input("there is no home folder to keep prompts in"))?
        .join("guard-eval/prompts"))
}

/// The name is a hash, so no session id can lead out of the folder.
fn path(session: &str) -> Result<PathBuf> {
    Ok(folder()?.join(format!("{:032x}.json", xxh3_128(session.as_bytes()))))
}

pub fn load(session: &str) -> Result<Recent> {
    let path = path(session)?;
    match fs::read(&path) {
        Ok(bytes) => serde_json::from_slice(&bytes)
            .map_err(|_| io_error("read", &path, "the saved prompts are damaged")),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(Recent::default()),
        Err(cause) => Err(io_error("read", &path, cause)),
    }
}

pub fn save(session: &str, prompt: &str) -> Result<()> {
    let mut recent = load(session).unwrap_or_default();
    recent.push(prompt);
    let (folder, path) = (folder()?, path(session)?);
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
        .recursive(true)
        .create(&folder)
        .map_err(|cause| io_error("create", &folder, cause))?;
    // Better no task than an earlier one, which could make a call look asked for.
    text::replace_private(&path, &serde_json::json!(recent).to_string())
        .inspect_err(|_| _ = fs::remove_file(&path))?;

    let is_old = |entry: &fs::DirEntry| {
        Some(entry.metadata().ok()?.modified().ok()?.elapsed().ok()? > MAX_AGE)
    };
    let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
    entries
        .filter(|entry| is_old(entry) == Some(true))
        .for_each(|entry| _ = fs::remove_file(entry.path()));
    Ok(())
}
