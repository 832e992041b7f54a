//! Stands in for `linux` on other systems, where no value of these types can exist.

use std::fs::File;
use std::io;
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command};

use super::site::Site;

pub(super) fn remedy() -> &'static str {
    "run it on Linux, in a virtual machine or in WSL2"
}

pub(super) fn end(_child: u32) {}

#[derive(Debug)]
pub(super) enum Host {}

impl Host {
    pub(super) fn read() -> io::Result<Self> {
        Err(io::Error::other("it is not Linux"))
    }
}

#[derive(Debug)]
pub(super) enum Namespaces {}

impl Namespaces {
    pub(super) fn open(host: &Host, _: &Site, _: bool) -> io::Result<Self> {
        match *host {}
    }

    pub(super) fn enter(&self, _: &mut Command, _: &Path) {
        match *self {}
    }

    pub(super) fn listener(&self) -> io::Result<TcpListener> {
        match *self {}
    }

    pub(super) fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        match *self {}
    }

    pub(super) fn create(&self, _: &Path, _: u32) -> io::Result<File> {
        match *self {}
    }

    pub(super) fn swap(&self, _: &Path, _: &[u8]) -> io::Result<Swap> {
        match *self {}
    }

    pub(super) fn append(&self, _: &Path) -> io::Result<File> {
        match *self {}
    }

    pub(super) fn make_folder(&self, _: &Path) -> io::Result<()> {
        match *self {}
    }

    pub(super) fn remove(&self, _: &Path) -> io::Result<()> {
        match *self {}
    }
}

#[derive(Debug)]
pub(crate) enum Swap {}

#[derive(Debug)]
pub(crate) enum Watch {}

impl Watch {
    pub(crate) fn spawn(_: Command) -> io::Result<(Child, Self)> {
        Err(io::Error::other("it is not Linux"))
    }

    pub(crate) fn hold(&self, _: u64, _: Vec<Swap>) {
        match *self {}
    }

    pub(crate) fn release(&self) -> io::Result<()> {
        match *self {}
    }
}
