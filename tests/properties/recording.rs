//! Moved into the crate.
