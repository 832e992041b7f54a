//! The System One wire format. No code outside this folder knows a request's or a reply's fields.

mod answers;
mod received;
mod reply;
mod request;

pub(crate) use answers::{read_answers, write_answers};
pub(crate) use received::Received;
pub(super) use reply::{Reply, error_text};
pub(crate) use reply::{error_reply, replayed_reply};
pub(crate) use request::{Request, StateDigest, state_digest};

/// Where a server takes requests, below its base address.
pub(super) const PATH: &str = "v1/systemone";
/// The header in which Wity gives its real version.
pub(super) const BUILD_HEADER: &str = "x-wity-build";
