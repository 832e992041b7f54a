//! Reads and changes a sandbox's files from outside. The kernel resolves each path within the sandbox's root.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;

use rustix::fs::{AtFlags, Mode, OFlags, ResolveFlags, mkdirat, openat2, unlinkat};
use rustix::io::Errno;

use super::Namespaces;

impl Namespaces {
    pub(crate) fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let flags = OFlags::RDONLY | OFlags::NONBLOCK;
        let mut file = File::from(self.open_path(path, flags, Mode::empty())?);
        // A device such as /dev/zero would never end.
        if !file.metadata()?.is_file() {
            return Err(io::Error::other("it is not a plain file"));
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub(crate) fn create(&self, path: &Path, mode: u32) -> io::Result<File> {
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::TRUNC | OFlags::NONBLOCK;
        let file = self.open_path(path, flags, Mode::from_raw_mode(mode))?;
        Ok(file.into())
    }

    pub(crate) fn append(&self, path: &Path) -> io::Result<File> {
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::APPEND | OFlags::NONBLOCK;
        let file = self.open_path(path, flags, Mode::from_raw_mode(0o644))?;
        Ok(file.into())
    }

    pub(crate) fn make_folder(&self, path: &Path) -> io::Result<()> {
        match self.open_folder(path) {
            Err(Errno::NOENT) => {}
            found => return Ok(found.map(drop)?),
        }
        let (above, name) = split(path)?;
        self.make_folder(above)?;
        let above = self.open_folder(above)?;
        Ok(mkdirat(above, name, Mode::from_raw_mode(0o755))?)
    }

    pub(crate) fn remove(&self, path: &Path) -> io::Result<()> {
        let (above, name) = split(path)?;
        let above = self.open_folder(above)?;
        match unlinkat(&above, name, AtFlags::empty()) {
            // This follows no link, so it stays in the folder that was opened.
            Err(Errno::ISDIR) => {
                let above = format!("/proc/self/fd/{}", above.as_raw_fd());
                fs::remove_dir_all(Path::new(&above).join(name))
            }
            result => Ok(result?),
        }
    }

    pub(super) fn open_folder(&self, path: &Path) -> Result<OwnedFd, Errno> {
        self.open_path(path, OFlags::PATH | OFlags::DIRECTORY, Mode::empty())
    }

    pub(super) fn open_path(
        &self,
        path: &Path,
        flags: OFlags,
        mode: Mode,
    ) -> Result<OwnedFd, Errno> {
        let inside = ResolveFlags::IN_ROOT | ResolveFlags::NO_MAGICLINKS;
        loop {
            match openat2(&self.root, path, flags | OFlags::CLOEXEC, mode, inside) {
                // A mount or a rename anywhere on the machine makes the kernel unsure of a `..`.
                Err(Errno::AGAIN) => std::thread::yield_now(),
                result => return result,
            }
        }
    }
}

pub(super) fn split(path: &Path) -> io::Result<(&Path, &OsStr)> {
    let parts = path.parent().zip(path.file_name());
    parts.ok_or_else(|| io::ErrorKind::InvalidInput.into())
}
