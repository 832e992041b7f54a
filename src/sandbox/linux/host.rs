//! What a sandbox must know about the machine: its mounts, its sockets and its users.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rustix::process::{Pid, getegid, geteuid};

/// Who root is inside an isolated sandbox.
const PLAIN_USER: u32 = 1000;

/// How to get a sandbox on a machine that gave none.
pub(crate) fn remedy() -> &'static str {
    let restriction = fs::read("/proc/sys/kernel/apparmor_restrict_unprivileged_userns");
    if restriction.is_ok_and(|value| value.starts_with(b"1")) {
        "run `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`"
    } else {
        "it needs Linux 5.12 with user namespaces allowed; in Docker, add `--privileged`"
    }
}

#[derive(Debug)]
pub(crate) struct Host {
    mounts: Vec<PathBuf>,
    /// The sockets that have a file, and so may be listening.
    pub(super) sockets: Vec<PathBuf>,
}

impl Host {
    pub(crate) fn read() -> io::Result<Self> {
        let mut mounts = Vec::new();
        for line in fs::read("/proc/self/mountinfo")?.split(|&byte| byte == b'\n') {
            mounts.extend(line.split(|&byte| byte == b' ').nth(4).map(unescaped));
        }
        let mut sockets = Vec::new();
        let table = fs::read("/proc/net/unix").unwrap_or_default();
        for line in String::from_utf8_lossy(&table).lines() {
            if let Some(start) = line.find(" /") {
                sockets.extend(Path::new(&line[start + 1..]).canonicalize());
            }
        }
        sockets.sort();
        sockets.dedup();
        Ok(Self { mounts, sockets })
    }

    pub(super) fn has_mount_below(&self, folder: &Path) -> bool {
        let is_below = |mount: &PathBuf| mount.starts_with(folder) && mount != folder;
        self.mounts.iter().any(is_below)
    }
}

/// The table of mounts writes a space, a tab, a line break and a backslash in octal.
fn unescaped(field: &[u8]) -> PathBuf {
    let mut pieces = field.split(|&byte| byte == b'\\');
    let mut bytes = pieces.next().unwrap_or_default().to_vec();
    for (digits, rest) in pieces.filter_map(|piece| piece.split_at_checked(3)) {
        bytes.extend(u8::from_str_radix(&String::from_utf8_lossy(digits), 8));
        bytes.extend(rest);
    }
    OsString::from_vec(bytes).into()
}

/// Says who is who in the keeper's new user namespace.
pub(super) fn map_users(keeper: Pid, isolated: bool) -> io::Result<()> {
    let folder = PathBuf::from(format!("/proc/{}", keeper.as_raw_pid()));
    fs::write(folder.join("setgroups"), "deny")?;
    let is_root = geteuid().is_root();
    for (file, own) in [
        ("uid_map", geteuid().as_raw()),
        ("gid_map", getegid().as_raw()),
    ] {
        // Root's hooks can read and write everyone's files, which takes a name for every owner.
        if is_root && !isolated && fs::write(folder.join(file), everyone(file)?).is_ok() {
            continue;
        }
        let inside = if is_root && isolated { PLAIN_USER } else { own };
        fs::write(folder.join(file), format!("{inside} {own} 1"))?;
    }
    Ok(())
}

/// A map in which each id that this process knows stays what it is.
fn everyone(file: &str) -> io::Result<String> {
    let mut map = String::new();
    for line in fs::read_to_string(Path::new("/proc/self").join(file))?.lines() {
        if let [first, _, count] = line.split_whitespace().collect::<Vec<_>>()[..] {
            map.push_str(&format!("{first} {first} {count}\n"));
        }
    }
    Ok(map)
}
