//! The counts for each tool, project or tag.
