pub mod analysis;
pub mod answers;
pub mod dataset;
pub mod domain;
pub mod error;
pub mod files;
pub mod guard;
pub mod pipeline;
