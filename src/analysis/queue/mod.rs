//! The order in which to label calls.
