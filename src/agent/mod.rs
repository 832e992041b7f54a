//! The coding agents: their events, replies, settings, tool names and transcripts.
