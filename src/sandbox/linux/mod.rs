//! The namespaces behind a sandbox.
//!
//! `layout` plans the mounts as a list of `step`s. A `keeper` process takes those steps, and holds the
//! namespaces open. Other processes `enter` them, and `files` reaches in from outside.
//!
//! The crate may be part of any binary, so these processes are forks that never start it again. A fork of a
//! process with threads may not allocate or take a lock, so all that one needs is prepared before it.

mod enter;
mod files;
mod host;
mod keeper;
mod layout;
mod step;
mod swap;
mod sys;
mod watch;

use std::io;
use std::net::TcpListener;
use std::os::fd::OwnedFd;

use super::site::Site;
pub(super) use enter::end;
pub(super) use host::{Host, remedy};
use keeper::Keeper;
pub(crate) use swap::Swap;
pub(crate) use watch::Watch;

#[derive(Debug)]
pub(super) struct Namespaces {
    root: OwnedFd,
    listener: Option<TcpListener>,
    keeper: Keeper,
}

impl Namespaces {
    pub(super) fn open(host: &Host, site: &Site, isolated: bool) -> io::Result<Self> {
        let steps = layout::plan(host, site, isolated);
        let keeper = Keeper::start(&steps, isolated)?;
        let root = keeper.receive(&steps)?;
        let listener = isolated.then(|| keeper.receive(&steps)).transpose()?;
        Ok(Self {
            root,
            listener: listener.map(TcpListener::from),
            keeper,
        })
    }

    pub(super) fn listener(&self) -> io::Result<TcpListener> {
        match &self.listener {
            Some(listener) => listener.try_clone(),
            None => Err(io::Error::other("the sandbox has no network of its own")),
        }
    }
}
