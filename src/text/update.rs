//! The one way to change a user's file: nobody else's edit is lost, and it stays saved as it was.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::{Access, Replacement, Source, io_error};
use crate::error::{Error, Result};

/// How often an update starts again because another program saved the file.
const MAX_ATTEMPTS: usize = 10;

/// Lets `edit` change the text of the file at `path`, and saves it unless it stayed the same.
///
/// A missing file has empty text. If all of the file's lines end in CRLF, `edit` sees LF, and CRLF
/// is written. If another program saves the file meanwhile, `edit` is called again with the new text.
pub(crate) fn update<T>(
    path: &Path,
    access: Access,
    mut edit: impl FnMut(&mut String) -> Result<T>,
) -> Result<T> {
    Update::retrying(path, access, |update| {
        let saved = update.source.text()?;
        let line_ends = saved.matches('\n').count();
        let is_crlf = line_ends > 0 && saved.matches("\r\n").count() == line_ends;
        let mut text = if is_crlf {
            saved.replace("\r\n", "\n")
        } else {
            saved.to_string()
        };
        let outcome = edit(&mut text)?;
        if is_crlf {
            text = text.replace('\n', "\r\n");
        }
        if text != saved {
            update.save(|out| out.write_all(text.as_bytes()))?;
        }
        Ok(outcome)
    })
}

/// One attempt to change a file that may be too large to hold. Most callers want [`update`].
#[derive(Debug)]
pub(crate) struct Update<'a> {
    /// The file's text at the start of this attempt. It is empty if the file is missing.
    pub source: Source,
    /// The file's version at the start of this attempt.
    pub version: Version,
    path: &'a Path,
    replacement: &'a Replacement,
}

impl Update<'_> {
    /// Calls `attempt` while no other guard-eval process can update the file. If it fails and
    /// another program has saved the file meanwhile, it is called again with the new text.
    pub(crate) fn retrying<T>(
        path: &Path,
        access: Access,
        mut attempt: impl FnMut(&Update<'_>) -> Result<T>,
    ) -> Result<T> {
        let replacement = Replacement::with_access(path, access)?;
        if replacement.is_stream() {
            return Err(io_error("update", path, "it is not a regular file"));
        }
        let _lock =
            Lock::take(replacement.target()).map_err(|cause| io_error("lock", path, cause))?;
        for _ in 0..MAX_ATTEMPTS {
            let version = Version::of(path);
            let outcome = Source::open_or_empty(path).and_then(|source| {
                attempt(&Update {
                    source,
                    version,
                    path,
                    replacement: &replacement,
                })
            });
            if outcome.is_ok() || Version::of(path) == version {
                return outcome;
            }
        }
        Err(changed_meanwhile(path))
    }

    /// Replaces the file with the UTF-8 text that `fill` writes, in the file's own encoding.
    /// It fails, and leaves the file alone, if another program has saved it.
    pub(crate) fn save(
        &self,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<Version> {
        let encoded = |out: &mut dyn Write| self.source.encoding().write(out, fill);
        let is_unchanged = || Version::of(self.path) == self.version;
        match self.replacement.write_if(encoded, is_unchanged) {
            Ok(true) => Ok(Version::of(self.path)),
            Ok(false) => Err(changed_meanwhile(self.path)),
            Err(cause) => Err(io_error("write", self.path, cause)),
        }
    }
}

fn changed_meanwhile(path: &Path) -> Error {
    io_error("write", path, "another program keeps saving it")
        .help("nothing was written: close the file there, and run the command again")
}

/// Differs whenever a file has been saved, replaced, made or deleted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Version {
    size: u64,
    modified: Option<std::time::SystemTime>,
    inode: u64,
    /// Unlike `modified`, no program can set this time back.
    inode_changed: (i64, i64),
}

impl Version {
    pub(crate) fn of(path: &Path) -> Self {
        let mut version = Self::default();
        if let Ok(metadata) = fs::metadata(path) {
            version.size = metadata.len();
            version.modified = metadata.modified().ok();
            #[cfg(unix)]
            {
                use std::os::unix::fs::MetadataExt;
                version.inode = metadata.ino();
                version.inode_changed = (metadata.ctime(), metadata.ctime_nsec());
            }
        }
        version
    }
}

/// Opens or creates a file to read and append to, and locks it. `on_wait` is called if another process has it.
pub(crate) fn open_locked(path: &Path, on_wait: impl Fn()) -> io::Result<File> {
    loop {
        let file = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(path)?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                on_wait();
                file.lock()?;
            }
            Err(TryLockError::Error(cause)) => return Err(cause),
        }
        // The process that we waited for may have deleted or replaced the file that we opened.
        match Handle::from_path(path) {
            Ok(current) if current == Handle::from_file(file.try_clone()?)? => return Ok(file),
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cause),
            _ => {}
        }
    }
}

/// A lock on `.NAME.lock` beside the file. The file itself can't hold it, since it may be missing,
/// and saving puts another file in its place.
struct Lock {
    path: PathBuf,
    _held: File,
}

impl Lock {
    fn take(target: &Path) -> io::Result<Self> {
        let mut name = OsString::from(".");
        name.push(target.file_name().unwrap_or_default());
        name.push(".lock");
        let path = target.with_file_name(name);
        let _held = open_locked(&path, || ())?;
        Ok(Self { path, _held })
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A lock file that stays behind does no harm: the next update takes it over.
        _ = fs::remove_file(&self.path);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add_line(path: &Path, line: &str) {
        let add = |text: &mut String| {
            text.push_str(line);
            text.push('\n');
            Ok(())
        };
        update(path, Access::Usual, add).unwrap();
    }

    #[test]
    fn updates_at_the_same_time_all_count_and_leave_nothing_behind() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        std::thread::scope(|scope| {
            for _ in 0..16 {
                scope.spawn(|| add_line(&path, "x"));
            }
        });
        assert_eq!(fs::read_to_string(&path).unwrap(), "x\n".repeat(16));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn what_another_program_saves_meanwhile_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        let edit = |text: &mut String| {
            if text.is_empty() {
                fs::write(&path, "theirs\n").unwrap();
            }
            text.push_str("ours\n");
            Ok(())
        };
        update(&path, Access::Usual, edit).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "theirs\nours\n");
    }

    #[test]
    fn the_byte_order_mark_encoding_and_line_ends_stay() {
        let encodings: [fn(&str) -> Vec<u8>; 3] = [
            |text| text.into(),
            |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ];
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        for encode in encodings {
            fs::write(&path, encode("\u{feff}é\r\n")).unwrap();
            add_line(&path, "😀");
            assert_eq!(fs::read(&path).unwrap(), encode("\u{feff}é\r\n😀\r\n"));
        }
    }

    #[cfg(unix)]
    #[test]
    fn a_link_stays_a_link_even_to_an_empty_or_missing_file() {
        for content in [None, Some(""), Some("old\n")] {
            let folder = tempfile::tempdir().unwrap();
            let link = folder.path().join("link");
            let real = folder.path().join("real");
            std::os::unix::fs::symlink("real", &link).unwrap();
            if let Some(content) = content {
                fs::write(&real, content).unwrap();
            }
            add_line(&link, "new");
            assert!(link.is_symlink());
            let expected = format!("{}new\n", content.unwrap_or_default());
            assert_eq!(fs::read_to_string(&real).unwrap(), expected);
        }
    }

    #[cfg(unix)]
    #[test]
    fn no_copy_is_more_readable_than_the_file() {
        use std::os::unix::fs::PermissionsExt;

        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        fs::write(&path, "old").unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
        let mut modes = Vec::new();
        let mut fill = |out: &mut dyn Write| {
            out.write_all(b"new")?;
            out.flush()?;
            for entry in fs::read_dir(folder.path())? {
                let metadata = entry?.metadata()?;
                if metadata.len() > 0 {
                    modes.push(metadata.permissions().mode() & 0o777);
                }
            }
            Ok(())
        };
        Update::retrying(&path, Access::Usual, |update| update.save(&mut fill)).unwrap();
        modes.sort_unstable();
        assert_eq!(modes, [0o600, 0o640]);
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    }
}
