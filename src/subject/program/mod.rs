//! Any hook program, run as its agent would run it.
