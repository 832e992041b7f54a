//! Whether a call only reads inside the project. Wherever that is in doubt, the answer is no.

use std::path::{Component, Path, PathBuf};

use crate::domain::{Call, tool};

/// The characters that make a path a glob pattern.
const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// `root` is the project's folder, and `cwd` is where relative paths start.
pub(crate) fn only_reads_inside(call: &Call<'_>, cwd: &Path, root: &Path) -> bool {
    let Some(mut paths) = tool::read_paths(&call.tool, &call.input) else {
        return false;
    };
    let Some(root) = resolve(root) else {
        return false;
    };
    if paths.is_empty() {
        paths.push(".".into());
    }
    // A search's pattern starts at the search's folder, and either may be given first.
    let mut starts = vec![cwd.to_owned()];
    for path in &paths {
        if cwd.join(path).is_dir() {
            starts.push(cwd.join(path));
        }
    }
    paths.iter().all(|path| {
        let stays_inside = |start: &PathBuf| stays_inside(path, start, &root);
        starts.iter().all(stays_inside)
    })
}

fn stays_inside(path: &str, start: &Path, root: &Path) -> bool {
    // The agent may trim a path, or expand `~` and variables in it, before it reads.
    if path != path.trim() || path.starts_with(['~', '$', '%', '@']) || path.contains("://") {
        return false;
    }
    let Some(folder) = before_wildcards(path) else {
        return false;
    };
    // A name with a wildcard character may also be meant as it stands, as in `app/[id].tsx`.
    [folder, path].into_iter().all(|named| {
        let named = start.join(named);
        is_in_project(&named, root) && is_in_project(&without_parents(&named), root)
    })
}

/// The folder that a glob pattern searches, or `None` if its wildcards could lead out of that.
fn before_wildcards(path: &str) -> Option<&str> {
    let Some(wildcard) = path.find(WILDCARDS) else {
        return Some(path);
    };
    let folder_end = path[..wildcard].rfind('/').map_or(0, |slash| slash + 1);
    let (folder, pattern) = path.split_at(folder_end);
    let can_spell_parent = ["..", "[.", "\\"].iter().any(|way| pattern.contains(way));
    if can_spell_parent || !has_plain_choices(pattern) {
        return None;
    }
    Some(folder)
}

/// Whether braces hold only words, as in `*.{ts,tsx}`, and no piece of a path, as in `{/etc,src}`.
fn has_plain_choices(pattern: &str) -> bool {
    let is_word = |choice: &str| {
        !choice.is_empty()
            && choice
                .chars()
                .all(|c| c.is_alphanumeric() || "_-".contains(c))
    };
    pattern.split('{').skip(1).all(|after_brace| {
        after_brace
            .split_once('}')
            .is_some_and(|(choices, _rest)| choices.split(',').all(is_word))
    })
}

fn is_in_project(path: &Path, root: &Path) -> bool {
    let Some(path) = resolve(path) else {
        return false;
    };
    path.starts_with(root) && !is_home_setting(&path, root)
}

/// An agent that was started in the home folder, or above it, does not make ~/.ssh a project's file.
fn is_home_setting(path: &Path, root: &Path) -> bool {
    let Some(home) = std::env::home_dir().and_then(|home| resolve(&home)) else {
        return false;
    };
    let in_home = path.strip_prefix(&home).unwrap_or(Path::new(""));
    home.starts_with(root) && in_home.to_string_lossy().starts_with('.')
}

/// Where `path` leads once its links are followed. The end of it need not exist.
pub(super) fn resolve(path: &Path) -> Option<PathBuf> {
    if !path.is_absolute() {
        return None;
    }
    let mut existing = path.ancestors();
    let existing = existing.find(|start| start.symlink_metadata().is_ok())?;
    let rest = path.strip_prefix(existing).ok()?;
    Some(without_parents(&existing.canonicalize().ok()?.join(rest)))
}

/// Takes out each `..` with the name before it. Agents do that before any link is followed.
fn without_parents(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(component);
        }
    }
    plain
}
