//! The plots, as inline SVG. Marks are placed in percent, so a plot fits any width.

mod answers;
mod chart;
mod contenders;
mod errors;

pub(super) use answers::{answers, threshold_slots};
pub(super) use contenders::contenders;
pub(super) use errors::{SliderPlots, along_sliders};
