//! What a report says about a hook program.
