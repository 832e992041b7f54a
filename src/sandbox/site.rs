//! Decides which folders of a sandbox show the project, and which the home.

use std::env;
use std::path::{Component, Path, PathBuf};

use super::View;
use crate::domain::Call;

/// The longest name of a file, and the longest path that leaves room for the files below it.
const MAX_NAME_BYTES: usize = 255;
const MAX_PATH_BYTES: usize = 2048;

/// The sandbox has its own of each of these.
pub(super) const KERNEL_FOLDERS: [&str; 3] = ["/dev", "/proc", "/sys"];

/// A call's folder: its `cwd`, else the path before the first `: ` of its project. One that can't be a
/// folder here, as a Windows path can't, is none.
pub(crate) fn folder_of(call: &Call<'_>) -> Option<PathBuf> {
    let text = match call.cwd.as_deref() {
        Some(cwd) => cwd,
        None => call.project.as_deref()?.split(": ").next()?.trim(),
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
        for folder in &view.folders {
            let at = resolved(folder);
            let is_in_first =
                first.is_some_and(|first| *first == site.project && folder.starts_with(first));
            let is_shown = is_in_first
                || site.covers.iter().any(|cover| cover.at == at)
                || (at.starts_with(project) && at.is_dir());
            let is_needed = kept.iter().any(|path| path.starts_with(&at))
                || KERNEL_FOLDERS.iter().any(|own| at.starts_with(own))
                || holds_settings(&at, &home, &real_home);
            if is_shown || is_needed {
                continue;
            }
            if home_of(folder) == Some(folder) || home.starts_with(&at) {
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
        for folder in &view.writable {
            site.writable.push(resolved(folder));
        }
        site.covers.sort_by_key(|cover| cover.at.iter().count());
        site
    }

    fn cover(&mut self, at: &Path, source: Option<&Path>) {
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

/// Whether it is one of the home's hidden folders, where programs keep their settings.
fn holds_settings(folder: &Path, home: &Path, real_home: &Path) -> bool {
    folder.strip_prefix(home).is_ok_and(|below| {
        below.to_string_lossy().starts_with('.') && real_home.join(below).is_dir()
    })
}

/// The home that `folder` is in, by the customs of Linux and macOS.
fn home_of(folder: &Path) -> Option<&Path> {
    let homes = [Path::new("/home"), Path::new("/Users")];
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
