//! The plots, as inline SVG. Marks are placed in percent, so a plot fits any width and the script
//! can move them.

mod answers;
mod chart;
mod contenders;
mod curve;
mod errors;

pub use answers::answers;
pub use contenders::contenders;
pub use errors::along_sliders;
