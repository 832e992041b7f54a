//! The folders that hooks work in: a git repository for each project, and a folder for each call.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::{env, fs, io};

use tempfile::TempDir;

use super::paths::Origin;
use super::process;
use crate::agent::DESCRIPTION_FILE;
use crate::error::{Error, Result};
use crate::text::io_error;

/// The variables that lead a hook to its call's own folder.
pub(crate) const SESSION_VARIABLES: [&str; 4] = ["TMPDIR", "TEMP", "TMP", "XDG_STATE_HOME"];

/// Hooks that ask git for the branch crash in a repository without a commit. This is an empty one, as
/// git stores it: an uncompressed zlib stream. Writing it needs no git, and none of the user's git settings.
const COMMIT: &[u8] = b"x\x01\x01\x9f\x00`\xffcommit 148\x00\
    tree 4b825dc642cb6eb9a060e54bf8d69288fbee4904\n\
    author Dev <dev@example.com> 1700000000 +0000\n\
    committer Dev <dev@example.com> 1700000000 +0000\n\nStart\n\xe4l.v";
const COMMIT_ID: &str = "f126499490c406dbb60f389e14677332fb825fcc";

/// One run's folders. Dropping it removes them, and ends any process that still uses them.
#[derive(Debug)]
pub(crate) struct Scratch {
    /// It lies in the user's cache folder, because guards trust whatever happens in /tmp.
    for_projects: TempDir,
    /// It lies in the temp folder for the same reason: a deployed hook's `$TMPDIR` has that trust.
    for_sessions: TempDir,
    name: String,
    projects: Mutex<HashMap<Origin, PathBuf>>,
    sessions: AtomicUsize,
}

impl Scratch {
    pub(crate) fn new() -> Result<Self> {
        // Guards search paths for words such as "eval", "guard" and "key", so the name has none of ours
        // and no random letters.
        let name = format!("work-{:09}", fastrand::u32(..1_000_000_000));
        let for_projects = private_folder(&cache_folder()?, &name)
            .map_err(|error| error.help("set XDG_CACHE_HOME to a folder that you can write to"))?;
        Ok(Self {
            for_projects,
            for_sessions: private_folder(&env::temp_dir(), &format!("{name}-tmp"))?,
            name,
            projects: Mutex::default(),
            sessions: AtomicUsize::new(0),
        })
    }

    /// The folder that holds the projects.
    pub(crate) fn path(&self) -> &Path {
        self.for_projects.path()
    }

    /// The part of its paths that differs between runs.
    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// The repository that stands for `origin`. It is made when it is first asked for.
    pub(crate) fn project(&self, origin: &Origin) -> Result<PathBuf> {
        let mut projects = self.projects.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(project) = projects.get(origin) {
            return Ok(project.clone());
        }
        // All numbers have one length, so that a reason which a hook cuts short is cut alike in every run.
        let parent = self.path().join(format!("{:05}", projects.len()));
        let project = parent.join(origin.name().unwrap_or("project"));
        create_project(&project, &origin.description)
            .map_err(|cause| io_error("create", &project, cause))?;
        projects.insert(origin.clone(), project.clone());
        Ok(project)
    }

    /// A new session, so that no call's outcome depends on the calls before it.
    pub(crate) fn session(&self) -> Result<Session> {
        let number = self.sessions.fetch_add(1, Ordering::Relaxed);
        let random = fastrand::u32(..);
        // Some hooks check that the id is a UUID.
        let id = format!("{random:08x}-0000-4000-8000-{number:012x}");
        let folder = self.for_sessions.path().join(format!("{number:07}"));
        fs::create_dir(&folder).map_err(|cause| io_error("create", &folder, cause))?;
        Ok(Session {
            transcript: folder.join(format!("{id}.jsonl")),
            id,
            folder,
        })
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let sessions = self.for_sessions.path().display();
        let entry_start = format!("{}={sessions}", SESSION_VARIABLES[0]);
        process::kill_strays(entry_start.as_bytes());
    }
}

/// One call's state and temp folder, which also holds its transcript. Dropping it removes it.
#[derive(Debug)]
pub(crate) struct Session {
    pub id: String,
    pub folder: PathBuf,
    pub transcript: PathBuf,
}

impl Drop for Session {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.folder);
    }
}

fn private_folder(parent: &Path, name: &str) -> Result<TempDir> {
    let create = || {
        fs::create_dir_all(parent)?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        // Hooks compare paths with the one that git prints, which has no symbolic links.
        let parent = parent.canonicalize()?;
        builder.prefix(name).rand_bytes(0).tempdir_in(parent)
    };
    create().map_err(|cause| io_error("make a scratch folder in", parent, cause))
}

fn cache_folder() -> Result<PathBuf> {
    let named = env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    if let Some(folder) = named.filter(|folder| folder.is_absolute()) {
        return Ok(folder);
    }
    match env::home_dir() {
        Some(home) => Ok(home.join(".cache")),
        None => Err(
            Error::io("there is no home folder for the scratch projects")
                .help("set HOME or XDG_CACHE_HOME"),
        ),
    }
}

fn create_project(project: &Path, description: &str) -> io::Result<()> {
    let git = project.join(".git");
    let (fan, rest) = COMMIT_ID.split_at(2);
    write(&git.join("objects").join(fan).join(rest), COMMIT)?;
    write(&git.join("refs/heads/main"), format!("{COMMIT_ID}\n"))?;
    write(&git.join("HEAD"), "ref: refs/heads/main\n")?;
    write(&git.join("config"), "[core]\n\tbare = false\n")?;
    if !description.is_empty() {
        write(&project.join(DESCRIPTION_FILE), description)?;
        // Hooks that look for uncommitted work must not find ours.
        write(&git.join("info/exclude"), format!("/{DESCRIPTION_FILE}\n"))?;
    }
    Ok(())
}

fn write(path: &Path, content: impl AsRef<[u8]>) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    fs::write(path, content)
}
