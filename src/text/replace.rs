//! Writes a file whole or not at all. To change what a file already holds, see [`super::update`].

use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::io_error;
use crate::error::Result;

const BUFFER_BYTES: usize = 64 << 10;
/// The most symbolic links that Linux follows in one path.
const MAX_LINKS: usize = 40;

/// Who may read a file that is new or was empty. Any other file keeps its permissions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    /// Whoever the user's umask allows.
    Usual,
    /// Only the user.
    Private,
}

/// A file that will be written whole or not at all.
#[derive(Debug)]
pub(crate) struct Replacement {
    path: PathBuf,
    /// Where `path` leads, so that a symbolic link stays one.
    target: PathBuf,
    access: Access,
}

impl Replacement {
    /// Checks that `path` can be written, so that a typo is found before the slow work.
    pub(crate) fn prepare(path: &Path) -> Result<Self> {
        Self::with_access(path, Access::Usual)
    }

    /// Like [`Self::prepare`], with a say in who may read a new file.
    pub(crate) fn with_access(path: &Path, access: Access) -> Result<Self> {
        if path.is_dir() {
            return Err(io_error("write", path, "it is a folder"));
        }
        let replacement = Self {
            path: path.into(),
            target: follow_links(path).map_err(|cause| io_error("write", path, cause))?,
            access,
        };
        if !replacement.is_stream()
            && let Err(cause) = tempfile::tempfile_in(replacement.folder())
        {
            // The cause's own text names the draft, which means nothing to the user.
            let error = match cause.kind() {
                io::ErrorKind::NotFound => io_error("write", path, "its folder does not exist"),
                kind => io_error("write", path, kind.to_string()),
            };
            return Err(error.caused_by(cause));
        }
        Ok(replacement)
    }

    /// Replaces the file with what `fill` writes.
    pub(crate) fn write(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let written = self.write_if(fill, || true);
        match written {
            Ok(_) => Ok(()),
            Err(cause) => Err(io_error("write", &self.path, cause)),
        }
    }

    /// Like [`Self::write`], but asks `may_replace` at the last moment. Returns its answer.
    pub(super) fn write_if(
        &self,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
        may_replace: impl FnOnce() -> bool,
    ) -> io::Result<bool> {
        if self.is_stream() {
            let stream = File::options().append(true).open(&self.path)?;
            write_buffered(&stream, fill)?;
            return Ok(true);
        }
        self.remove_abandoned_drafts();
        let draft = self.empty_draft()?;
        write_buffered(draft.as_file(), fill)?;
        if let Some(old) = self.permissions_to_keep() {
            copy_permissions(&old, draft.as_file())?;
            // Without this, a power cut could leave neither the old content nor the new.
            draft.as_file().sync_data()?;
        }
        if !may_replace() {
            return Ok(false);
        }
        draft.persist(&self.target)?;
        Ok(true)
    }

    /// The file that is really replaced, past any symbolic links.
    pub(crate) fn target(&self) -> &Path {
        &self.target
    }

    /// The folder that the file really is in.
    pub(crate) fn folder(&self) -> &Path {
        folder_of(&self.target)
    }

    /// Devices and pipes, such as `/dev/null`, are written in place.
    pub(crate) fn is_stream(&self) -> bool {
        let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd"]
            .iter()
            .any(|prefix| self.path.starts_with(prefix));
        is_descriptor || fs::metadata(&self.path).is_ok_and(|metadata| !metadata.is_file())
    }

    fn permissions_to_keep(&self) -> Option<Metadata> {
        let old = fs::metadata(&self.target).ok()?;
        let is_made_private = self.access == Access::Private && old.len() == 0;
        if is_made_private { None } else { Some(old) }
    }

    /// The draft of an existing file starts private, so it is never more readable than that file.
    /// It is locked for as long as this process lives to finish it.
    fn empty_draft(&self) -> io::Result<NamedTempFile> {
        let prefix = self.draft_prefix();
        let mut builder = tempfile::Builder::new();
        builder.prefix(&prefix);
        let draft = if self.access == Access::Private || self.target.exists() {
            builder.tempfile_in(self.folder())?
        } else {
            builder.make_in(self.folder(), |path| File::create_new(path))?
        };
        // Where files can't be locked, no draft is ever taken to be abandoned either.
        _ = draft.as_file().lock();
        Ok(draft)
    }

    fn draft_prefix(&self) -> OsString {
        let mut prefix = OsString::from(".");
        prefix.push(self.target.file_name().unwrap_or_default());
        prefix.push(".guard-eval-draft-");
        prefix
    }

    /// Removes the drafts of this file that killed processes have left.
    fn remove_abandoned_drafts(&self) {
        let prefix = self.draft_prefix();
        for entry in self.folder().read_dir().into_iter().flatten().flatten() {
            let name = entry.file_name();
            if name
                .as_encoded_bytes()
                .starts_with(prefix.as_encoded_bytes())
                && entry.file_type().is_ok_and(|kind| kind.is_file())
                && File::open(entry.path()).is_ok_and(|draft| draft.try_lock().is_ok())
            {
                _ = fs::remove_file(entry.path());
            }
        }
    }
}

/// Writes `content` to `path` atomically, and makes the folders on the way.
pub(crate) fn create(path: &Path, content: &str) -> Result<()> {
    let folder = folder_of(path);
    fs::create_dir_all(folder).map_err(|cause| io_error("create", folder, cause))?;
    Replacement::prepare(path)?.write(|out| out.write_all(content.as_bytes()))
}

/// Replaces one of guard-eval's own state files with one that only the user may read. It does not
/// wait for the disk, since the hook calls it.
pub(crate) fn replace_private(path: &Path, content: &str) -> Result<()> {
    let failed = |cause: io::Error| io_error("write", path, cause);
    let mut draft = NamedTempFile::new_in(folder_of(path)).map_err(failed)?;
    draft.write_all(content.as_bytes()).map_err(failed)?;
    draft.persist(path).map_err(|cause| failed(cause.error))?;
    Ok(())
}

/// Whether two paths lead to one file, which need not exist yet.
pub(crate) fn is_same(left: &Path, right: &Path) -> bool {
    match (resolve(left), resolve(right)) {
        (Some(left), Some(right)) => left == right,
        _ => left == right,
    }
}

fn resolve(path: &Path) -> Option<PathBuf> {
    if let Ok(existing) = path.canonicalize() {
        return Some(existing);
    }
    let target = follow_links(path).ok()?;
    let folder = folder_of(&target).canonicalize().ok()?;
    Some(folder.join(target.file_name()?))
}

/// Unlike `canonicalize`, this also follows a link to a file that does not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_path_buf();
    for _ in 0..MAX_LINKS {
        match fs::read_link(&path) {
            Ok(next) => path = folder_of(&path).join(next),
            Err(_) => return Ok(path),
        }
    }
    Err(io::Error::other("its symbolic links go in a circle"))
}

fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    }
}

fn write_buffered(
    file: &File,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, file);
    fill(&mut out)?;
    out.flush()
}

#[cfg(unix)]
fn copy_permissions(old: &Metadata, draft: &File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

    const GROUP_BITS: u32 = 0o070;
    // Only root can give a file away. For anyone else the new file is their own.
    _ = fchown(draft, Some(old.uid()), None);
    _ = fchown(draft, None, Some(old.gid()));
    let mut mode = old.mode();
    if draft.metadata()?.gid() != old.gid() {
        // What the old group could do must not pass to another group.
        let as_for_everyone = (mode << 3) & GROUP_BITS;
        mode = (mode & !GROUP_BITS) | as_for_everyone;
    }
    draft.set_permissions(fs::Permissions::from_mode(mode))
}

#[cfg(not(unix))]
fn copy_permissions(old: &Metadata, draft: &File) -> io::Result<()> {
    draft.set_permissions(old.permissions())
}
