//! The plots, as inline SVG. Marks are placed in percent, so a plot fits any width and the script
//! can move them.

mod answers;
mod chart;
mod contenders;
mod curve;
mod errors;

pub(crate) use answers::answers;
pub(crate) use contenders::contenders;
pub(crate) use errors::along_sliders;
