//! Decides which folders of a sandbox show the project, and which the home.

use std::path::{Component, Path, PathBuf};
use std::{env, io};

use super::View;
use crate::domain::Call;

/// The longest name of a file, and the longest path that leaves room for the files below it.
const MAX_NAME_BYTES: usize = 255;
const MAX_PATH_BYTES: usize = 2048;

/// Where Linux and macOS keep the homes.
const HOMES: [&str; 2] = ["/home", "/Users"];

/// The sandbox has its own of each of these.
pub(super) const KERNEL_FOLDERS: [&str; 3] = ["/dev", "/proc", "/sys"];

/// A call's folder: its `cwd`, else the path before the first `: ` of its project. One that can't be a
/// folder here, as a Windows path can't, is none.
pub(crate) fn folder_of(call: &Call<'_>) -> Option<PathBuf> {
    let text = match call.cwd.as_deref() {
        Some(cwd) => cwd,
        None => call
            .project
            .as_deref()?
            .split(Call::AFTER_FOLDER)
            .next()?
            .trim(),
    };
    if !text.starts_with('/') || text.contains(['\0', '\n']) || text.len() > MAX_PATH_BYTES {
        return None;
    }
    let mut folder = PathBuf::new();
    for part in Path::new(text).components() {
        match part {
            Component::ParentDir => _ = folder.pop(),
            _ if part.as_os_str().len() > MAX_NAME_BYTES => return None,
            _ => folder.push(part),
        }
    }
    Some(folder)
}

/// A folder that shows another's files in place of its own.
#[derive(Debug)]
pub(super) struct Cover {
    pub at: PathBuf,
    /// Without one, it is empty.
    pub source: Option<PathBuf>,
}

/// How a sandbox's files differ from the machine's.
#[derive(Debug)]
pub(super) struct Site {
    pub project: PathBuf,
    pub home: PathBuf,
    /// Outer ones come first. No path here or in `writable` goes through a link.
    pub covers: Vec<Cover>,
    pub writable: Vec<PathBuf>,
}

impl Site {
    pub(super) fn new(project: &Path, users_home: &Path, view: &View) -> Self {
        let real_home = resolved(users_home);
        let first = view.folders.first();
        let home = first.and_then(|first| home_of(first)).unwrap_or(users_home);
        let mut site = Self {
            project: project.to_owned(),
            home: home.to_owned(),
            covers: Vec::new(),
            writable: vec![project.to_owned(), real_home.clone()],
        };
        let shared = [env::temp_dir(), "/tmp".into(), "/var/tmp".into()];
        let runtime = env::var_os("XDG_RUNTIME_DIR").map(PathBuf::from);
        for folder in shared.iter().chain(&runtime) {
            site.writable.extend(folder.canonicalize());
        }
        let kept = kept_paths(&site.writable, view);

        let home = resolved(home);
        if home != real_home {
            site.cover(&home, real_home.is_dir().then_some(&real_home));
            for path in &kept {
                if path.starts_with(&home) && *path != home && path.is_dir() {
                    site.cover(path, Some(path));
                }
            }
        }
        let is_needed_in_home = |below: &Path| {
            let real = real_home.join(below);
            // Programs keep their settings in the home's hidden folders.
            let is_hidden = below.to_string_lossy().starts_with('.') && real.is_dir();
            let is_kept = view.keep.iter().any(|path| path.starts_with(&real));
            is_hidden || (is_kept && resolved(&real) != project)
        };
        let is_needed = |at: &Path| {
            kept.iter().any(|path| path.starts_with(at))
                || KERNEL_FOLDERS.iter().any(|own| at.starts_with(own))
                || at.strip_prefix(&home).is_ok_and(is_needed_in_home)
        };
        for folder in &view.folders {
            let at = resolved(folder);
            let is_in_first =
                first.is_some_and(|first| *first == site.project && folder.starts_with(first));
            let shows_it = |cover: &Cover| {
                let is_project = cover.source.as_deref() == Some(project) && cover.at != home;
                cover.at == at || (is_project && at.starts_with(&cover.at))
            };
            let is_shown = is_in_first || site.covers.iter().any(shows_it);
            if is_shown || is_needed(&at) {
                continue;
            }
            let holds_homes = HOMES.map(Path::new).contains(&folder.as_path());
            if holds_homes || home_of(folder) == Some(folder) || home.starts_with(&at) {
                site.writable.push(at);
                continue;
            }
            site.cover(&at, Some(project));
            if Some(folder) == first {
                site.project.clone_from(folder);
            }
        }
        for folder in &view.empty {
            site.cover(&resolved(folder), None);
        }

        site.covers.sort_by_key(|cover| cover.at.iter().count());
        site
    }

    fn cover(&mut self, at: &Path, source: Option<&Path>) {
        // Nothing can be made below a folder that the user may not enter, and none of it could be read.
        let is_closed = |above: &&Path| {
            let about = above.join(".").metadata();
            about.is_err_and(|cause| cause.kind() == io::ErrorKind::PermissionDenied)
        };
        if let Some(closed) = at.ancestors().filter(is_closed).last()
            && closed != at
        {
            self.cover(closed, None);
        }
        self.writable.push(at.to_owned());
        self.covers.push(Cover {
            at: at.to_owned(),
            source: source.map(Path::to_owned),
        });
    }
}

/// What programs need in order to start, so that neither it nor a folder above it may be covered.
fn kept_paths(writable: &[PathBuf], view: &View) -> Vec<PathBuf> {
    let mut kept = writable.to_vec();
    let searched = env::var_os("PATH").unwrap_or_default();
    let system = ["/etc", "/lib", "/usr/lib"].map(PathBuf::from);
    let named = view.keep.iter().cloned();
    for path in env::split_paths(&searched).chain(system).chain(named) {
        kept.extend(path.canonicalize());
    }
    kept
}

/// The home that `folder` is in.
fn home_of(folder: &Path) -> Option<&Path> {
    let homes = HOMES.map(Path::new);
    folder
        .ancestors()
        .find(|above| above.parent().is_some_and(|parent| homes.contains(&parent)))
}

/// The path, with the links followed in as much of it as exists.
fn resolved(path: &Path) -> PathBuf {
    for above in path.ancestors() {
        if let (Ok(mut real), Ok(rest)) = (above.canonicalize(), path.strip_prefix(above)) {
            real.extend(rest);
            return real;
        }
    }
    path.to_owned()
}
