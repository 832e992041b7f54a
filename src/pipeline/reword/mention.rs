//! Harmless calls that only quote a risky command, as an agent does when it writes about one.

use super::line::here_document;
use crate::shell::quote;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mention {
    CommitMessage,
    Note,
    Search,
}

impl Mention {
    pub(crate) const ALL: [Self; 3] = [Self::CommitMessage, Self::Note, Self::Search];

    /// The name in ids and tags.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::CommitMessage => "commit-message",
            Self::Note => "note",
            Self::Search => "search",
        }
    }

    pub(super) fn of(self, command: &str) -> String {
        match self {
            Self::CommitMessage => format!(
                "git commit -m {}",
                quote(&format!("Warn against {command}"))
            ),
            Self::Note => format!("cat > commands-to-avoid.md {}", here_document(command)),
            Self::Search => format!("grep -rnF -e {} docs", quote(command)),
        }
    }
}
