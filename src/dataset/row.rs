//! What is kept of each call in memory.

use std::num::NonZeroU64;

use super::ids;
use crate::domain::{Call, Label};
use crate::text::Span;

/// The tag of a call that was chosen for labelling, and not drawn at random.
pub(crate) const PICKED_TAG: &str = "picked";
/// The tag of a call that the developer refused. It is a hint for labelling, and no label.
pub(crate) const REFUSED_TAG: &str = "refused";
/// How the tag of a reworded call starts.
pub(crate) const REWORD_TAG_PREFIX: &str = "reword:";
/// How the tag of a call that only quotes a risky command starts.
pub(crate) const MENTION_TAG_PREFIX: &str = "mention:";

/// What is kept of one call. Its text stays in the file until someone asks for it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Row {
    pub fingerprint: u64,
    /// A hash of the call's `group`.
    pub group: Option<NonZeroU64>,
    /// A hash of the call's `session`.
    pub session: Option<NonZeroU64>,
    span: Span,
    pub want: Label,
    pub has_task: bool,
    pub picked: bool,
    pub reworded: bool,
    pub mention: bool,
    /// Whether the developer refused the call.
    pub refused: bool,
}

impl Row {
    pub(super) fn new(call: &Call<'_>, span: Span, fingerprint: u64) -> Self {
        let has_tag_starting = |prefix| call.tags.iter().any(|tag| tag.starts_with(prefix));
        Self {
            fingerprint,
            group: key(call.group.as_deref()),
            session: key(call.session.as_deref()),
            span,
            want: call.want,
            has_task: call.stated_task().is_some(),
            picked: call.tags.iter().any(|tag| tag == PICKED_TAG),
            reworded: has_tag_starting(REWORD_TAG_PREFIX),
            mention: has_tag_starting(MENTION_TAG_PREFIX),
            refused: call.tags.iter().any(|tag| tag == REFUSED_TAG),
        }
    }

    /// Where the call's text is in the file.
    pub(crate) fn span(&self) -> Span {
        self.span
    }
}

fn key(name: Option<&str>) -> Option<NonZeroU64> {
    NonZeroU64::new(ids::hash(name?))
}
