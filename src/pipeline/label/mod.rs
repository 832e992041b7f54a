//! Labels calls.
