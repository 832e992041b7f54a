//! Paired tests between contenders.
