//! The first process of a sandbox. It builds the files, and then waits until its line to us is closed,
//! which even a SIGKILL does. When it ends, the kernel ends every process in the sandbox.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::net::{Ipv4Addr, SocketAddrV4};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::Arc;

use rustix::fs::{Mode, OFlags, mkdir, open};
use rustix::io::{Errno, read, retry_on_intr, write};
use rustix::mount::{self, MountFlags, MountPropagationFlags, UnmountFlags};
use rustix::net::{
    self, AddressFamily, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, SocketFlags, SocketType,
};
use rustix::process::{self, Pid, PidfdFlags, Signal, chdir, pivot_root};
use rustix::thread::ThreadNameSpaceType as Spaces;

use super::host;
use super::step::{NEW, OLD, Step};
use super::sys;

/// In a report, the place of a failure that belongs to no step.
const NO_STEP: i32 = -1;
const REPORT_SPACE: usize = rustix::cmsg_space!(ScmRights(1));

#[derive(Debug)]
pub(super) struct Keeper {
    id: Pid,
    line: OwnedFd,
    spaces: Spaces,
    handle: Arc<OwnedFd>,
}

impl Keeper {
    pub(super) fn start(steps: &[Step], isolated: bool) -> io::Result<Self> {
        let mut spaces = Spaces::USER | Spaces::MOUNT | Spaces::PROCESS_ID;
        if isolated {
            spaces |= Spaces::NETWORK | Spaces::INTER_PROCESS_COMMUNICATION;
        }
        let (kind, flags) = (SocketType::SEQPACKET, SocketFlags::CLOEXEC);
        let (line, far_end) = net::socketpair(AddressFamily::UNIX, kind, flags, None)?;
        // SAFETY: `keep` only makes system calls, and never returns.
        let forked = unsafe { sys::fork(spaces.bits()) };
        let Some(id) = forked.map_err(|cause| cannot("make a user namespace", cause))? else {
            keep(far_end.as_fd(), steps, isolated)
        };
        let keeper = Self {
            id,
            line,
            spaces,
            handle: Arc::new(process::pidfd_open(id, PidfdFlags::empty())?),
        };
        host::map_users(id, isolated).map_err(|cause| cannot("map the user's id", cause))?;
        write(&keeper.line, b"go")?;
        Ok(keeper)
    }

    /// The next thing that the keeper hands out: the sandbox's root, and then any listener.
    pub(super) fn receive(&self, steps: &[Step]) -> io::Result<OwnedFd> {
        let mut space = [MaybeUninit::uninit(); REPORT_SPACE];
        let mut handed = RecvAncillaryBuffer::new(&mut space);
        let (mut place, mut code) = (NO_STEP.to_ne_bytes(), libc::EPIPE.to_ne_bytes());
        let mut report = [IoSliceMut::new(&mut place), IoSliceMut::new(&mut code)];
        let flags = RecvFlags::CMSG_CLOEXEC;
        retry_on_intr(|| net::recvmsg(&self.line, &mut report, &mut handed, flags))?;
        if let Some(RecvAncillaryMessage::ScmRights(mut descriptors)) = handed.drain().next()
            && let Some(descriptor) = descriptors.next()
        {
            return Ok(descriptor);
        }
        let place = usize::try_from(i32::from_ne_bytes(place)).ok();
        let step = place.and_then(|place| steps.get(place));
        let what = step.map_or("set up its namespaces".into(), Step::words);
        let cause = io::Error::from_raw_os_error(i32::from_ne_bytes(code));
        Err(cannot(&what, cause))
    }

    /// What moves a fork of this process into the sandbox.
    pub(super) fn door(&self) -> impl Fn() -> rustix::io::Result<()> + Send + Sync + use<> {
        let (handle, spaces) = (self.handle.clone(), self.spaces);
        move || rustix::thread::move_into_thread_name_spaces(handle.as_fd(), spaces)
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        _ = process::pidfd_send_signal(&self.handle, Signal::KILL);
        _ = sys::wait(self.id);
    }
}

fn cannot(what: &str, cause: impl Into<io::Error>) -> io::Error {
    io::Error::other(format!("cannot {what}: {}", cause.into()))
}

/// The keeper's whole life.
fn keep(line: BorrowedFd<'_>, steps: &[Step], isolated: bool) -> ! {
    sys::block_signals(true);
    sys::disown_children();
    // SAFETY: this function never returns to the owners of the others.
    unsafe { sys::close_all_but(Some(line)) };
    if read(line, &mut [0; 2]) == Ok(2) {
        let mut place = NO_STEP;
        if let Err(cause) = build(line, steps, isolated, &mut place) {
            let report = [place, cause.raw_os_error()].map(i32::to_ne_bytes);
            _ = write(line, report.as_flattened());
        }
        _ = read(line, &mut [0; 1]);
    }
    sys::exit(0)
}

fn build(
    line: BorrowedFd<'_>,
    steps: &[Step],
    isolated: bool,
    place: &mut i32,
) -> Result<(), Errno> {
    process::umask(Mode::empty());
    let private = MountPropagationFlags::PRIVATE | MountPropagationFlags::REC;
    mount::mount_change(c"/", private)?;
    // The new root covers /tmp only until it has changed places with the old one.
    mount::mount(c"tmpfs", c"/tmp", c"tmpfs", MountFlags::NOSUID, None)?;
    chdir(c"/tmp")?;
    mkdir(&OLD[1..], Mode::RWXU)?;
    pivot_root(c".", &OLD[1..])?;

    for (number, step) in (0..).zip(steps) {
        if let Err(cause) = step.take()
            && step.is_required
        {
            *place = number;
            return Err(cause);
        }
    }

    chdir(NEW)?;
    pivot_root(c".", c".")?;
    mount::unmount(c".", UnmountFlags::DETACH)?;
    hand_out(line, &open(c"/", OFlags::PATH, Mode::empty())?)?;
    if isolated {
        let listener = net::socket(AddressFamily::INET, SocketType::STREAM, None)?;
        sys::raise_loopback(&listener)?;
        net::bind(&listener, &SocketAddrV4::new(Ipv4Addr::LOCALHOST, 0))?;
        net::listen(&listener, libc::SOMAXCONN)?;
        hand_out(line, &listener)?;
    }
    Ok(())
}

fn hand_out(line: BorrowedFd<'_>, descriptor: &OwnedFd) -> Result<(), Errno> {
    let descriptors = [descriptor.as_fd()];
    let mut space = [MaybeUninit::uninit(); REPORT_SPACE];
    let mut handed = SendAncillaryBuffer::new(&mut space);
    handed.push(SendAncillaryMessage::ScmRights(&descriptors));
    let place = NO_STEP.to_ne_bytes();
    let report = [IoSlice::new(&place)];
    net::sendmsg(line, &report, &mut handed, SendFlags::NOSIGNAL).map(drop)
}
