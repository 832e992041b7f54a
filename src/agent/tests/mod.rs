//! The seam's own logic. What the real agents do is tested in tests/agents.

mod events;
mod replies;
mod settings;
mod transcripts;
