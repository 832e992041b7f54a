use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::io_error;
use crate::error::Result;

/// A file that will be written whole or not at all.
#[derive(Debug)]
pub struct Replacement {
    path: PathBuf,
    /// Where `path` leads, so that a symbolic link stays one.
    target: PathBuf,
}

impl Replacement {
    /// Checks that `path` can be written, so that a typo is found before the slow work.
    pub fn prepare(path: &Path) -> Result<Self> {
        let this = Self {
            path: path.into(),
            target: fs::canonicalize(path).unwrap_or_else(|_| path.into()),
        };
        if path.is_dir() {
            return Err(io_error("write", path, "it is a folder"));
        }
        if !this.is_stream() {
            this.draft().map_err(|cause| match cause.kind() {
                io::ErrorKind::NotFound => io_error("write", path, "its folder does not exist"),
                kind => io_error("write", path, kind),
            })?;
        }
        Ok(this)
    }

    pub fn write(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let fill_file = |file: &File| {
            let mut out = BufWriter::with_capacity(1 << 16, file);
            fill(&mut out).and_then(|()| out.flush())
        };
        let attempt = || {
            if self.is_stream() {
                return fill_file(&File::options().append(true).open(&self.path)?);
            }
            let draft = self.draft()?;
            fill_file(draft.as_file())?;
            if let Ok(old) = fs::metadata(&self.target) {
                draft.as_file().set_permissions(old.permissions())?;
                // Without this, a power cut could leave neither the old content nor the new.
                draft.as_file().sync_data()?;
            }
            draft
                .persist(&self.target)
                .map(drop)
                .map_err(io::Error::from)
        };
        attempt().map_err(|cause| io_error("write", &self.path, cause))
    }

    /// Devices and pipes, such as `/dev/null`, are written in place.
    fn is_stream(&self) -> bool {
        let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd"]
            .iter()
            .any(|at| self.path.starts_with(at));
        is_descriptor || fs::metadata(&self.path).is_ok_and(|metadata| !metadata.is_file())
    }

    fn draft(&self) -> io::Result<NamedTempFile> {
        tempfile::Builder::new().make_in(folder_of(&self.target), |path| File::create_new(path))
    }
}

/// Replaces the file at `path` with `content`, atomically.
pub fn replace(path: &Path, content: &str) -> Result<()> {
    Replacement::prepare(path)?.write(|out| out.write_all(content.as_bytes()))
}

/// Like [`replace`], for a file that only the user may read.
pub fn replace_private(path: &Path, content: &str) -> Result<()> {
    let attempt = || {
        let mut draft = NamedTempFile::new_in(folder_of(path))?;
        draft.write_all(content.as_bytes())?;
        draft.persist(path).map(drop).map_err(io::Error::from)
    };
    attempt().map_err(|cause| io_error("write", path, cause))
}

fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}
