//! Finds the guard file when none is named.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::text::{self, io_error};

pub(crate) const GUARD_FILE: &str = "guard.toml";

/// What a search came across.
#[derive(Debug, Default)]
pub(super) struct Found {
    pub guard: Option<PathBuf>,
    /// Guard files on the way that belong to other users.
    pub ignored: Vec<PathBuf>,
}

/// The nearest `guard.toml` from `folder` upward, within its repository.
pub(crate) fn find_guard(folder: &Path) -> Result<Option<PathBuf>> {
    Ok(search(folder)?.guard)
}

/// The one guard that the working folder and the dataset's folder lead to.
pub(super) fn find_for(dataset: Option<&Path>) -> Result<Found> {
    let mut found = search(Path::new("."))?;
    let Some(dataset) = dataset else {
        return Ok(found);
    };
    let beside = search(dataset.parent().unwrap_or(Path::new("")))?;
    if let (Some(here), Some(there)) = (&found.guard, &beside.guard)
        && !text::is_same(here, there)
    {
        let message = format!(
            "two guards could be meant: {} for the working folder, and {} for the dataset",
            here.display(),
            there.display()
        );
        return Err(Error::usage(message).help("name one with --guard"));
    }
    // The two may be links to one file, and the dataset's is the one whose [eval] paths lead to it.
    found.guard = beside.guard.or(found.guard);
    found.ignored.extend(beside.ignored);
    found.ignored.sort();
    found.ignored.dedup();
    Ok(found)
}

fn search(folder: &Path) -> Result<Found> {
    let working = Path::new(".")
        .canonicalize()
        .map_err(|cause| io_error("find", Path::new("."), cause))?;
    let mut found = Found::default();
    // A dataset may be about to be made in a new folder, so the search starts at the first that exists.
    let Some(start) = working
        .join(folder)
        .ancestors()
        .find_map(|folder| folder.canonicalize().ok())
    else {
        return Ok(found);
    };
    for folder in start.ancestors() {
        let candidate = folder.join(GUARD_FILE);
        if let Ok(metadata) = candidate.symlink_metadata() {
            let path = as_typed_from(&working, folder).join(GUARD_FILE);
            if is_trusted(&metadata, &start) {
                found.guard = Some(path);
                break;
            }
            found.ignored.push(path);
        }
        if folder.join(".git").exists() {
            break;
        }
    }
    Ok(found)
}

/// The short way to write `folder` for someone who is in `working`.
fn as_typed_from(working: &Path, folder: &Path) -> PathBuf {
    if let Ok(below) = folder.strip_prefix(working) {
        return below.into();
    }
    match working.strip_prefix(folder) {
        Ok(way_down) => way_down.iter().map(|_| "..").collect(),
        Err(_) => folder.into(),
    }
}

/// Anyone can leave a file in a shared folder such as /tmp. The owner of the folder that the search
/// started in is trusted too, because a container often runs as another user than the checkout's.
#[cfg(unix)]
fn is_trusted(file: &std::fs::Metadata, start: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    file.uid() == rustix::process::geteuid().as_raw()
        || start
            .metadata()
            .is_ok_and(|folder| folder.uid() == file.uid())
}

#[cfg(not(unix))]
fn is_trusted(_file: &std::fs::Metadata, _start: &Path) -> bool {
    true
}

/// Where the paths in a guard file can start: beside its name, and beside the file that a link leads to.
pub(super) fn folders_of(guard: &Path) -> (PathBuf, Option<PathBuf>) {
    let named = guard.parent().unwrap_or(Path::new(""));
    (named.into(), folder_behind_link(guard))
}

fn folder_behind_link(link: &Path) -> Option<PathBuf> {
    if !link.is_symlink() {
        return None;
    }
    let working = Path::new(".").canonicalize().ok()?;
    Some(as_typed_from(&working, link.canonicalize().ok()?.parent()?))
}
