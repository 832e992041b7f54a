//! Plans a sandbox's files: overlays of the machine's, whose upper layers are in memory.
//!
//! A folder with a mount below it can't be a layer, and `/` always has some. Such a folder is rebuilt in
//! memory, entry by entry, and each folder in it gets an overlay of its own.

use std::collections::BTreeSet;
use std::ffi::CString;
use std::fs::{self, Metadata};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use rustix::fs::{Access, Mode, access};
use rustix::process::geteuid;

use super::host::Host;
use super::step::{Action, NEW, OLD, Step};
use super::sys::c_path;
use crate::sandbox::site::{KERNEL_FOLDERS, Site};

/// A larger file in a rebuilt folder is shown read-only, since copying it would slow every call.
const MAX_COPIED_BYTES: u64 = 1 << 20;
/// A process inside has no terminal for `tty` to lead to, but a sandbox within this one wants the file.
const DEVICES: [&str; 6] = ["null", "zero", "full", "random", "urandom", "tty"];
const DEVICE_LINKS: [(&str, &str); 5] = [
    ("fd", "/proc/self/fd"),
    ("stdin", "/proc/self/fd/0"),
    ("stdout", "/proc/self/fd/1"),
    ("stderr", "/proc/self/fd/2"),
    ("ptmx", "pts/ptmx"),
];
/// Root can change the whole machine through these, from any namespace.
const KERNEL_CONTROLS: [&str; 4] = ["/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus"];

pub(super) fn plan(host: &Host, site: &Site, isolated: bool) -> Vec<Step> {
    let mut layout = Layout {
        host,
        writable: &site.writable,
        isolated,
        steps: Vec::new(),
    };
    let root = Path::new("/");
    layout.must(Path::new(NEW), Action::Folder(Mode::RWXU));
    layout.memory(root);
    layout.rebuild(root, root);
    layout.kernel_folders();
    for cover in &site.covers {
        match &cover.source {
            Some(source) => layout.cover(source, &cover.at),
            None => {
                layout.memory(&cover.at);
                layout.make_writable(None, &cover.at, &new(&cover.at));
            }
        }
    }
    layout.steps
}

struct Layout<'a> {
    host: &'a Host,
    writable: &'a [PathBuf],
    isolated: bool,
    steps: Vec<Step>,
}

impl Layout<'_> {
    /// Shows the machine's folder `source` in the sandbox's empty folder `at`.
    fn show(&mut self, source: &Path, at: &Path) {
        let is_empty = fs::read_dir(source).is_ok_and(|mut entries| entries.next().is_none());
        if is_empty || access(source, Access::EXEC_OK).is_err() {
            return self.make_writable(None, at, &new(at));
        }
        if !self.host.has_mount_below(source) {
            return self.overlay(source, at);
        }
        let needed = self.writable_below(at);
        let is_there = |below: &PathBuf| source.join(below).is_dir();
        let is_users = access(source, Access::WRITE_OK).is_ok();
        if self.isolated || is_users || !needed.iter().all(is_there) {
            return self.rebuild(source, at);
        }
        // Folders such as /run and /snap have dozens of mounts, and are not the user's to write.
        self.must(&new(at), Action::BindReadOnly(old(source)));
        for below in &needed {
            if !below.ancestors().skip(1).any(|it| needed.contains(it)) {
                self.cover(&source.join(below), &at.join(below));
            }
        }
    }

    /// Shows `source` at `at`, in place of whatever is there.
    fn cover(&mut self, source: &Path, at: &Path) {
        if self.host.has_mount_below(source) {
            self.memory(at);
            self.rebuild(source, at);
        } else {
            self.overlay(source, at);
        }
    }

    fn overlay(&mut self, source: &Path, at: &Path) {
        let upper = format!("/upper{}", self.steps.len());
        let work = format!("/work{}", self.steps.len());
        self.must(Path::new(&upper), Action::Folder(folder_mode(Some(source))));
        self.must(Path::new(&work), Action::Folder(Mode::RWXU));
        self.make_writable(Some(source), at, Path::new(&upper));
        let options = format!("lowerdir=.,upperdir={upper},workdir={work},userxattr");
        let is_required = self.is_needed(at);
        self.steps.push(Step {
            at: c_path(&new(at)),
            action: Action::Overlay {
                lower: old(source),
                options: c_path(Path::new(&options)),
                // A socket can be reached through a read-only mount, though not through an overlay.
                or_bind: !is_required && !self.isolated,
            },
            is_required,
        });
        for socket in &self.host.sockets {
            if let Ok(below) = socket.strip_prefix(source)
                && !self.isolated
            {
                self.may(&new(&at.join(below)), Action::BindReadOnly(old(socket)));
            }
        }
    }

    fn rebuild(&mut self, source: &Path, at: &Path) {
        self.make_writable(Some(source), at, &new(at));
        let entries = fs::read_dir(source).into_iter().flatten().flatten();
        let mut names: BTreeSet<_> = entries.map(|entry| entry.file_name()).collect();
        // Some machines let users pass through /home, but not list it.
        for below in self.writable_below(at) {
            names.extend(below.iter().next().map(Into::into));
        }
        for name in names {
            let (source, at) = (source.join(&name), at.join(&name));
            let Ok(about) = source.symlink_metadata() else {
                continue;
            };
            if KERNEL_FOLDERS.iter().any(|own| source == Path::new(own)) {
                continue;
            }
            if about.is_dir() {
                self.must(&new(&at), Action::Folder(folder_mode(Some(&source))));
                self.show(&source, &at);
            } else if !self.is_needed(&at) {
                self.file(&source, &at, &about);
            }
        }
    }

    fn file(&mut self, source: &Path, at: &Path, about: &Metadata) {
        if let Ok(text) = fs::read_link(source) {
            self.must(&new(at), Action::Link(c_path(&text)));
        } else if about.is_file() && about.len() <= MAX_COPIED_BYTES {
            let mode = Mode::from_raw_mode(about.mode() & 0o777);
            self.may(&new(at), Action::Copy(old(source), mode));
        } else if about.is_file() || (about.file_type().is_socket() && !self.isolated) {
            self.must(&new(at), Action::EmptyFile);
            self.may(&new(at), Action::BindReadOnly(old(source)));
        }
    }

    /// Makes, in `layer`, the way from `at` to each writable folder below it. An overlay can't do that
    /// later, where the way leads through a folder of another user's.
    fn make_writable(&mut self, source: Option<&Path>, at: &Path, layer: &Path) {
        for below in self.writable_below(at) {
            let mut way = PathBuf::new();
            for name in &below {
                way.push(name);
                let real = source.map(|source| source.join(&way));
                let mode = folder_mode(real.as_deref());
                self.must(&layer.join(&way), Action::Folder(mode));
            }
        }
    }

    fn kernel_folders(&mut self) {
        for folder in KERNEL_FOLDERS.iter().chain(&["/dev/pts", "/dev/shm"]) {
            self.must(&new(Path::new(folder)), Action::Folder(folder_mode(None)));
        }
        self.must(&new(Path::new("/proc")), Action::Mount(c"proc", c""));
        for control in KERNEL_CONTROLS.map(Path::new) {
            if geteuid().is_root() && control.exists() {
                self.must(&new(control), Action::BindReadOnly(c_path(&new(control))));
            }
        }
        let sys = Path::new("/sys");
        self.may(&new(sys), Action::BindReadOnly(old(sys)));

        let dev = Path::new("/dev");
        for device in DEVICES.map(|name| dev.join(name)) {
            self.must(&new(&device), Action::EmptyFile);
            self.must(&new(&device), Action::BindReadOnly(old(&device)));
        }
        for (name, text) in DEVICE_LINKS {
            self.must(&new(&dev.join(name)), Action::Link(c_path(Path::new(text))));
        }
        let terminals = Action::Mount(c"devpts", c"ptmxmode=0666");
        self.may(&new(&dev.join("pts")), terminals);
        if let Ok(shared_memory) = dev.join("shm").canonicalize() {
            self.show(&shared_memory, &dev.join("shm"));
        }
    }

    fn memory(&mut self, at: &Path) {
        self.must(&new(at), Action::Mount(c"tmpfs", c"mode=755"));
    }

    /// The writable folders at or below `at`, as paths from there. Outer ones come first.
    fn writable_below(&self, at: &Path) -> BTreeSet<PathBuf> {
        let below = self.writable.iter().flat_map(|it| it.strip_prefix(at));
        below.map(PathBuf::from).collect()
    }

    fn is_needed(&self, at: &Path) -> bool {
        self.writable.iter().any(|folder| folder.starts_with(at))
    }

    fn must(&mut self, at: &Path, action: Action) {
        self.push(at, action, true);
    }

    fn may(&mut self, at: &Path, action: Action) {
        self.push(at, action, false);
    }

    fn push(&mut self, at: &Path, action: Action, is_required: bool) {
        self.steps.push(Step {
            at: c_path(at),
            action,
            is_required,
        });
    }
}

/// The mode of a folder that stands for `real`.
fn folder_mode(real: Option<&Path>) -> Mode {
    let about = real.and_then(|real| fs::metadata(real).ok());
    Mode::from_raw_mode(about.map_or(0o755, |about| about.mode() & 0o1777)) | Mode::RWXU
}

fn old(path: &Path) -> CString {
    c_path(&below(OLD, path))
}

fn new(path: &Path) -> PathBuf {
    below(NEW, path)
}

fn below(root: &str, path: &Path) -> PathBuf {
    Path::new(root).join(path.strip_prefix("/").unwrap_or(path))
}
