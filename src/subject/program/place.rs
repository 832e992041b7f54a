//! Where a session's hooks run: in a sandbox, or else in the real project.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::Program;
use crate::domain::Call;
use crate::error::Result;
use crate::sandbox::{GIT_VARIABLES, Machine, Sandbox, View, folder_of};
use crate::text::io_error;

#[derive(Debug)]
pub(super) struct Place<'a> {
    pub sandbox: Option<Sandbox<'a>>,
    pub project: PathBuf,
    pub home: PathBuf,
    /// The session's own folder, for its transcript and a plugin's data.
    pub scratch: PathBuf,
    _real_scratch: Option<TempDir>,
}

impl<'a> Place<'a> {
    pub(super) fn in_sandbox(
        machine: &'a Machine,
        program: &Program,
        calls: &[Call<'_>],
    ) -> Result<Self> {
        let mut folders: Vec<PathBuf> = calls.iter().filter_map(folder_of).collect();
        folders.dedup();
        let sandbox = machine.open(&View {
            folders,
            keep: program.own_files.clone(),
            ..View::default()
        })?;
        Ok(Self {
            project: sandbox.project().into(),
            home: sandbox.home().into(),
            sandbox: Some(sandbox),
            // Guards search paths for words such as "key", so the name has no random letters.
            scratch: format!("/tmp/session-{:09}", fastrand::u32(..1_000_000_000)).into(),
            _real_scratch: None,
        })
    }

    pub(super) fn in_real_project(program: &Program) -> Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let scratch = builder
            .tempdir()
            .map_err(|cause| io_error("make a folder in", &std::env::temp_dir(), cause))?;
        Ok(Self {
            sandbox: None,
            project: program.project.clone(),
            home: std::env::home_dir().unwrap_or_default(),
            scratch: scratch.path().into(),
            _real_scratch: Some(scratch),
        })
    }

    pub(super) fn command(&self, program: &str, folder: &Path) -> Command {
        if let Some(sandbox) = &self.sandbox {
            return sandbox.command(program, folder);
        }
        let mut command = Command::new(program);
        command.current_dir(folder).env("PWD", folder);
        for name in GIT_VARIABLES {
            command.env_remove(name);
        }
        command
    }

    pub(super) fn append(&self, path: &Path, text: &str) -> io::Result<()> {
        if let Some(sandbox) = &self.sandbox {
            return sandbox.append(path, text);
        }
        let mut file = OpenOptions::new().create(true).append(true).open(path)?;
        file.write_all(text.as_bytes())
    }
}
