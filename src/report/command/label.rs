//! What `label` says.
