//! The steps that build a sandbox's files. They are planned outside, and taken by the keeper.

use std::ffi::{CStr, CString};
use std::os::fd::OwnedFd;

use rustix::fs::{Mode, OFlags, mkdir, open, sendfile, symlink};
use rustix::io::{Errno, Result};
use rustix::mount::{MountFlags, mount};
use rustix::process::chdir;

use super::sys::bind_read_only;

/// While a sandbox is built, the machine's files are below `OLD` and its own below `NEW`.
pub(super) const OLD: &str = "/old";
pub(super) const NEW: &str = "/new";

#[derive(Debug)]
pub(super) struct Step {
    pub at: CString,
    pub action: Action,
    /// A machine has files that can't be read or are gone by now. Only some steps are worth failing for.
    pub is_required: bool,
}

#[derive(Debug)]
pub(super) enum Action {
    Folder(Mode),
    EmptyFile,
    Link(CString),
    Copy(CString, Mode),
    BindReadOnly(CString),
    /// A new file system of this kind, with these options.
    Mount(&'static CStr, &'static CStr),
    Overlay {
        lower: CString,
        options: CString,
        /// Some file systems can't be a layer. This shows such a one read-only.
        or_bind: bool,
    },
}

impl Step {
    pub(super) fn take(&self) -> Result<()> {
        let at = self.at.as_c_str();
        match &self.action {
            Action::Folder(mode) => match mkdir(at, *mode) {
                Err(Errno::EXIST) => Ok(()),
                result => result,
            },
            Action::EmptyFile => create(at, Mode::RUSR).map(drop),
            Action::Link(text) => symlink(text.as_c_str(), at),
            Action::Copy(from, mode) => {
                let from = open(from.as_c_str(), OFlags::RDONLY, Mode::empty())?;
                let to = create(at, *mode)?;
                while sendfile(&to, &from, None, 1 << 20)? > 0 {}
                Ok(())
            }
            Action::BindReadOnly(from) => bind_read_only(from, at),
            Action::Mount(kind, options) => mount(*kind, at, *kind, MountFlags::NOSUID, *options),
            Action::Overlay {
                lower,
                options,
                or_bind,
            } => {
                // The options name the lower layer as `.`, so that its path needs no escaping.
                chdir(lower.as_c_str())?;
                let flags = MountFlags::NOSUID;
                match mount(c"overlay", at, c"overlay", flags, options.as_c_str()) {
                    Err(_) if *or_bind => bind_read_only(lower, at),
                    result => result,
                }
            }
        }
    }

    /// What follows "cannot".
    pub(super) fn words(&self) -> String {
        let at = self.at.to_string_lossy();
        let at = at.strip_prefix(NEW).unwrap_or(&at);
        match self.action {
            Action::Overlay { .. } => format!("mount an overlay on {at}"),
            Action::Mount(..) | Action::BindReadOnly(_) => format!("mount {at}"),
            _ => format!("create {at}"),
        }
    }
}

fn create(path: &CStr, mode: Mode) -> Result<OwnedFd> {
    open(path, OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL, mode)
}
