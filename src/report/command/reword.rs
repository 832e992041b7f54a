//! What `reword` says.
