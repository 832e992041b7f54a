//! A place to run a process, where its writes are thrown away. It knows no agent.
//!
//! A [`Machine`] is looked at once, and opens a [`Sandbox`] for each [`View`]. Each sandbox is a set of Linux
//! namespaces, whose files are overlays of the real ones. It needs no root and no installed program.

mod git;
#[cfg(target_os = "linux")]
mod linux;
mod site;
#[cfg(all(test, target_os = "linux"))]
mod tests;
#[cfg(not(target_os = "linux"))]
mod unsupported;

use std::ffi::OsStr;
use std::io;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;

#[cfg(target_os = "linux")]
use linux as system;
#[cfg(not(target_os = "linux"))]
use unsupported as system;

use crate::error::{Error, Result};
use crate::text::io_error;
use git::Repository;
pub(crate) use git::VARIABLES as GIT_VARIABLES;
use site::Site;
pub(crate) use site::folder_of;
pub(crate) use system::{Swap, Watch};

/// What a sandbox shows, beside the machine's own files at their usual paths. All paths are absolute.
#[derive(Debug, Clone, Default)]
pub(crate) struct View {
    /// The folders of a session's calls, in order. Each will exist, and show the real project's files if it
    /// may be covered. The first also says where the home is.
    pub folders: Vec<PathBuf>,
    /// Real paths that none of those folders may cover, such as a program's.
    pub keep: Vec<PathBuf>,
    /// Folders that start empty, whatever the machine has there.
    pub empty: Vec<PathBuf>,

    /// No network but a loopback of its own, none of the machine's sockets, and a user other than root.
    pub isolated: bool,
}

/// This machine, once it has shown that it can make sandboxes.
#[derive(Debug)]
pub(crate) struct Machine {
    project: PathBuf,
    home: PathBuf,
    repository: Option<Repository>,
    host: system::Host,
}

impl Machine {
    /// The error says why there is no sandbox, and its help says how to get one.
    pub(crate) fn new(real_project: &Path) -> Result<Self> {
        let project = real_project
            .canonicalize()
            .map_err(|cause| io_error("find", real_project, cause))?;
        let home = std::env::home_dir().filter(|home| home.is_absolute());
        let machine = Self {
            repository: Repository::find(&project),
            project,
            home: home.unwrap_or_else(|| "/nonexistent".into()),
            host: system::Host::read().map_err(unavailable)?,
        };
        machine.try_open(&View::default()).map_err(unavailable)?;
        Ok(machine)
    }

    /// A new sandbox. Git reports the real branch there until [`Sandbox::set_branch`] is called.
    pub(crate) fn open(&self, view: &View) -> Result<Sandbox<'_>> {
        self.try_open(view)
            .map_err(|cause| Error::io(format!("cannot make a sandbox: {cause}")).caused_by(cause))
    }

    fn try_open(&self, view: &View) -> io::Result<Sandbox<'_>> {
        let mut site = Site::new(&self.project, &self.home, view);
        if let Some(repository) = &self.repository {
            site.writable.extend(repository.folders());
        }
        let sandbox = Sandbox {
            spaces: system::Namespaces::open(&self.host, &site, view.isolated)?,
            machine: self,
            site,
        };
        for folder in &view.folders {
            // A file of the project may be in the way. Nothing can then be started there, which says so.
            _ = sandbox.make_folder(folder);
        }
        Ok(sandbox)
    }
}

fn unavailable(cause: io::Error) -> Error {
    Error::io(format!("this machine gives no sandbox: {cause}")).help(system::remedy())
}

/// A running sandbox. Dropping it ends every process in it, and so does the death of this process.
///
/// Its methods take paths as a process inside would, and no link leads them out.
#[derive(Debug)]
pub(crate) struct Sandbox<'a> {
    machine: &'a Machine,
    site: Site,
    spaces: system::Namespaces,
}

impl Sandbox<'_> {
    /// Where the session's project is: its first folder, or the real project if that one isn't covered.
    pub(crate) fn project(&self) -> &Path {
        &self.site.project
    }

    /// The session's home, which shows the user's.
    pub(crate) fn home(&self) -> &Path {
        &self.site.home
    }

    /// A command that runs inside, in `folder`, with `HOME` and `PWD` set.
    ///
    /// The child that it spawns stands in for the process inside, and ends as that does. To end that process
    /// early, call [`Self::end`] or drop the sandbox.
    pub(crate) fn command(&self, program: impl AsRef<OsStr>, folder: &Path) -> Command {
        let mut command = Command::new(program);
        command.env("HOME", self.home()).env("PWD", folder);
        for name in GIT_VARIABLES {
            command.env_remove(name);
        }
        self.spaces.enter(&mut command, folder);
        command
    }

    /// Kills the process that this child stands in for, and its group.
    pub(crate) fn end(child: u32) {
        system::end(child);
    }

    /// Makes git report this branch, by default `main`, wherever the project is shown.
    pub(crate) fn set_branch(&self, branch: Option<&str>) -> Result<()> {
        let branch = branch.unwrap_or("main");
        git::check_out(self, branch).map_err(|cause| {
            let message = format!("cannot put the sandbox on the branch `{branch}`: {cause}");
            Error::io(message).caused_by(cause)
        })
    }

    /// Writes a file into the project, which git will not count as a change.
    pub(crate) fn write_ignored(&self, name: &str, content: &str) -> io::Result<()> {
        self.append(&git::exclusions(self), format!("\n**/{name}\n"))?;
        self.write(&self.project().join(name), content)
    }

    /// In an isolated sandbox, a port on its own loopback, for this process to serve.
    pub(crate) fn listener(&self) -> io::Result<TcpListener> {
        self.spaces.listener()
    }

    pub(crate) fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.spaces.read(path)
    }

    /// Writes a file, and makes the folders above it.
    pub(crate) fn write(&self, path: &Path, content: impl AsRef<[u8]>) -> io::Result<()> {
        self.write_with_mode(path, content.as_ref(), 0o644)
    }

    /// The same, for a new file that can be executed.
    pub(crate) fn write_program(&self, path: &Path, content: impl AsRef<[u8]>) -> io::Result<()> {
        self.write_with_mode(path, content.as_ref(), 0o755)
    }

    pub(crate) fn append(&self, path: &Path, content: impl AsRef<[u8]>) -> io::Result<()> {
        self.make_folder(path.parent().unwrap_or(path))?;
        io::Write::write_all(&mut self.spaces.append(path)?, content.as_ref())
    }

    fn write_with_mode(&self, path: &Path, content: &[u8], mode: u32) -> io::Result<()> {
        self.make_folder(path.parent().unwrap_or(path))?;
        io::Write::write_all(&mut self.spaces.create(path, mode)?, content)
    }

    /// Gives a file this content, and a time long past, until the [`Watch`] that holds the swap undoes it.
    pub(crate) fn swap(&self, path: &Path, content: &[u8]) -> io::Result<Swap> {
        self.spaces.swap(path, content)
    }

    /// Makes a folder and those above it, where they are missing.
    pub(crate) fn make_folder(&self, path: &Path) -> io::Result<()> {
        self.spaces.make_folder(path)
    }

    /// Removes a file, a link or a whole folder, if it is there.
    pub(crate) fn remove(&self, path: &Path) -> io::Result<()> {
        match self.spaces.remove(path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
            result => result,
        }
    }
}
