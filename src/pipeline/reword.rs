//! Writes each call in other wordings.
