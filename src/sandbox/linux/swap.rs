//! Gives a file of a sandbox other content for a moment.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::time::SystemTime;

use rustix::fs::{AtFlags, Mode, OFlags, PROC_SUPER_MAGIC, fstatfs, mkdirat, unlinkat};
use rustix::io::Errno;

use super::Namespaces;
use super::files::split;

/// What it takes to put the file back.
#[derive(Debug, Default)]
pub(crate) struct Swap {
    replaced: Option<(File, Vec<u8>, SystemTime)>,
    /// The folders and the file that were not there, each with the folder that it is in.
    made: Vec<(OwnedFd, OsString, AtFlags)>,
}

impl Namespaces {
    pub(crate) fn swap(&self, path: &Path, content: &[u8]) -> io::Result<Swap> {
        let mut swap = Swap::default();
        let swapped = self.open_to_swap(path, &mut swap);
        match swapped.and_then(|file| fill(&file, content, SystemTime::UNIX_EPOCH)) {
            Ok(()) => Ok(swap),
            Err(cause) => swap.undo().and(Err(cause)),
        }
    }

    fn open_to_swap(&self, path: &Path, swap: &mut Swap) -> io::Result<File> {
        let flags = OFlags::RDWR | OFlags::NONBLOCK;
        let mut file = match self.open_path(path, flags, Mode::empty()) {
            Err(Errno::NOENT) => return self.make_to_swap(path, swap),
            opened => File::from(opened?),
        };
        let about = file.metadata()?;
        if !about.is_file() || fstatfs(&file)?.f_type == PROC_SUPER_MAGIC {
            return Err(io::Error::other("it is not a plain file"));
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        swap.replaced = Some((file.try_clone()?, bytes, about.modified()?));
        Ok(file)
    }

    fn make_to_swap(&self, path: &Path, swap: &mut Swap) -> io::Result<File> {
        let is_missing = |folder: &&Path| matches!(self.open_folder(folder), Err(Errno::NOENT));
        let missing: Vec<&Path> = path.ancestors().skip(1).take_while(is_missing).collect();
        for folder in missing.into_iter().rev() {
            let (above, name) = split(folder)?;
            let above = self.open_folder(above)?;
            mkdirat(&above, name, Mode::RWXU)?;
            swap.made.push((above, name.into(), AtFlags::REMOVEDIR));
        }
        let (above, name) = split(path)?;
        let above = self.open_folder(above)?;
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL;
        let file = self.open_path(path, flags, Mode::RUSR | Mode::WUSR)?;
        swap.made.push((above, name.into(), AtFlags::empty()));
        Ok(file.into())
    }
}

impl Swap {
    pub(super) fn undo(&mut self) -> io::Result<()> {
        if let Some((file, bytes, modified)) = &self.replaced {
            fill(file, bytes, *modified)?;
        }
        for (above, name, flags) in self.made.iter().rev() {
            match unlinkat(above, name, *flags) {
                Ok(()) | Err(Errno::NOENT | Errno::NOTEMPTY) => {}
                Err(cause) => return Err(cause.into()),
            }
        }
        Ok(())
    }
}

fn fill(file: &File, content: &[u8], modified: SystemTime) -> io::Result<()> {
    file.set_len(0)?;
    file.write_all_at(content, 0)?;
    file.set_modified(modified)
}
