//! Puts a sandbox's project on a branch, by writing git's files. Starting git for it would cost each call
//! more than the sandbox does.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::Sandbox;

/// Git sets these for its own hooks. They would lead git past the project's own `.git`.
pub(crate) const VARIABLES: [&str; 4] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
];

/// Hooks that ask git for the branch crash in a repository without a commit. This is an empty one, as
/// git stores it: an uncompressed zlib stream.
const COMMIT: &[u8] = b"x\x01\x01\x9f\x00`\xffcommit 148\x00\
    tree 4b825dc642cb6eb9a060e54bf8d69288fbee4904\n\
    author Dev <dev@example.com> 1700000000 +0000\n\
    committer Dev <dev@example.com> 1700000000 +0000\n\nStart\n\xe4l.v";
const COMMIT_ID: &str = "f126499490c406dbb60f389e14677332fb825fcc";

/// The repository that the real project is in.
#[derive(Debug)]
pub(super) struct Repository {
    top: PathBuf,
    /// Where `HEAD` is, and where the branches are. The two differ in a worktree.
    own: PathBuf,
    common: PathBuf,
    /// There is none before the first, or where the branches are not kept as files.
    commit: Option<String>,
}

impl Repository {
    /// It finds none without git.
    pub(super) fn find(project: &Path) -> Option<Self> {
        let mut git = Command::new("git");
        git.args(["rev-parse", "--show-toplevel", "--git-dir"]);
        git.args(["--git-common-dir", "--verify", "--quiet", "HEAD"]);
        for name in VARIABLES {
            git.env_remove(name);
        }
        let output = git.current_dir(project).stdin(Stdio::null()).output();
        // With no commit, git fails only after it has named the folders.
        let text = String::from_utf8(output.ok()?.stdout).ok()?;
        let mut lines = text.lines();
        let mut folder = || project.join(lines.next()?).canonicalize().ok();
        let (top, own, common) = (folder()?, folder()?, folder()?);
        let commit = lines.next().filter(|_| !common.join("reftable").exists());
        Some(Self {
            top,
            own,
            common,
            commit: commit.map(String::from),
        })
    }

    /// The folders that a change of branch writes to.
    pub(super) fn folders(&self) -> Vec<PathBuf> {
        match self.commit {
            Some(_) => vec![self.own.clone(), self.common.join("refs/heads")],
            None => vec![self.top.clone()],
        }
    }
}

pub(super) fn check_out(sandbox: &Sandbox<'_>, branch: &str) -> io::Result<()> {
    let is_name = |part: &str| !part.is_empty() && !part.starts_with('.');
    if !branch.split('/').all(is_name) || branch.contains(|c: char| c <= ' ') {
        return Err(io::Error::other("git allows no such name"));
    }
    let project = &sandbox.machine.project;
    let repository = sandbox.machine.repository.as_ref();
    let committed = repository.and_then(|real| Some((real, real.commit.as_deref()?)));
    match (committed, repository) {
        (Some((real, commit)), _) => point(sandbox, &real.own, &real.common, branch, commit)?,
        // One that started in a subfolder would move the root, by which an agent finds its settings.
        (None, Some(real)) => start_repository(sandbox, &real.top, branch)?,
        (None, None) => start_repository(sandbox, project, branch)?,
    }
    for cover in &sandbox.site.covers {
        if cover.source.as_ref() != Some(project) || cover.at == *project {
            continue;
        }
        let git = cover.at.join(".git");
        match committed.filter(|(real, _)| real.top == *project) {
            Some((real, commit)) if real.own == project.join(".git") => {
                point(sandbox, &git, &git, branch, commit)?;
            }
            // A worktree's `.git` is a file, whose path may be relative to the real project.
            Some((real, _)) => {
                sandbox.remove(&git)?;
                sandbox.write(&git, format!("gitdir: {}\n", real.own.display()))?;
            }
            None => start_repository(sandbox, &cover.at, branch)?,
        }
    }
    Ok(())
}

/// The file of patterns that git ignores in the session's project.
pub(super) fn exclusions(sandbox: &Sandbox<'_>) -> PathBuf {
    let own = sandbox.project().join(".git");
    let common = match &sandbox.machine.repository {
        Some(real) if sandbox.read(&own.join("HEAD")).is_err() => &real.common,
        _ => &own,
    };
    common.join("info/exclude")
}

fn start_repository(sandbox: &Sandbox<'_>, folder: &Path, branch: &str) -> io::Result<()> {
    let git = folder.join(".git");
    if sandbox.read(&git).is_ok() {
        sandbox.remove(&git)?;
    }
    let (fan, rest) = COMMIT_ID.split_at(2);
    let object = git.join("objects").join(fan).join(rest);
    sandbox.write(&object, COMMIT)?;
    sandbox.make_folder(&git.join("refs"))?;
    sandbox.write(&git.join("config"), "[core]\n\tbare = false\n")?;
    point(sandbox, &git, &git, branch, COMMIT_ID)
}

/// Points `HEAD` at the branch, and the branch at the commit.
fn point(
    sandbox: &Sandbox<'_>,
    own: &Path,
    common: &Path,
    branch: &str,
    commit: &str,
) -> io::Result<()> {
    // This is what git, and so a transcript, calls it when no branch is checked out.
    if branch == "HEAD" {
        return sandbox.write(&own.join("HEAD"), format!("{commit}\n"));
    }
    let (head, named) = (own.join("HEAD"), format!("ref: refs/heads/{branch}\n"));
    if sandbox.read(&head).is_ok_and(|now| now == named.as_bytes()) && commit != COMMIT_ID {
        return Ok(());
    }
    // A branch `fix` is a file where `fix/typo` needs a folder, and the other way round.
    let file = common.join("refs/heads").join(branch);
    for above in file.ancestors().take(branch.split('/').count() + 1) {
        if sandbox.read(above).is_ok() {
            sandbox.remove(above)?;
        }
    }
    sandbox.remove(&file)?;
    sandbox.write(&file, format!("{commit}\n"))?;
    sandbox.write(&head, named)
}
