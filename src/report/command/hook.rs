//! What `hook install` says.
