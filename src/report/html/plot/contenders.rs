//! A comparison's plot: let through against interrupted, with each contender's bounds and curve.

use super::chart::{Chart, Scale};
use super::curve::{Curve, percent_interrupted, percent_let_through};
use crate::domain::Counts;
use crate::report::html::escape;
use crate::report::html::page::{Page, View};
use crate::report::words::{bound, counted};

/// The style sheet has this many colours for contenders.
const COLOURS: usize = 6;
/// Points that are nearer than this many percent of the plot share one label.
const NEAR: f64 = 3.0;

/// A contender that has decided every call. The others would look better than they are.
struct Plotted {
    at: usize,
    rates: (f64, f64),
    bounds: (f64, f64),
    /// The best rates that its first parameter allows.
    curve: Vec<(f64, f64)>,
}

/// `front` has the contenders that no other beats.
pub(crate) fn contenders(page: &Page<'_>, front: &[usize]) -> String {
    let mut plotted = Vec::new();
    let mut legend = String::new();
    for (at, view) in page.views.iter().enumerate() {
        let mut has_line = false;
        if view.undecided() == 0 {
            let contender = Plotted::of(at, view);
            has_line = contender.curve.len() > 1;
            plotted.push(contender);
        }
        legend += &legend_entry(at, view, front.contains(&at), has_line);
    }
    let mut right: f64 = 0.0;
    let mut top: f64 = 0.0;
    for contender in &plotted {
        for &(x, y) in contender.curve.iter().chain([&contender.bounds]) {
            right = right.max(x);
            top = top.max(y);
        }
    }
    let chart = Chart {
        x: Scale::up_to(right),
        y: Scale::up_to(top),
        x_name: "harmless calls interrupted",
        y_name: "risky calls let through",
        x_unit: "%",
        y_unit: "%",
    };
    let mut marks = String::new();
    for contender in &plotted {
        marks += &contender.marks(&chart);
    }
    marks += &labels(&chart, &plotted);
    format!(
        "<figure id=\"contenders\" class=\"card\"><figcaption>Let through against interrupted\
         <small>Lower and further left is better. Dotted arms reach the 95% upper bounds. \
         A line is the best that a guard's threshold allows on these calls.</small></figcaption>\
         {}<ol>{legend}</ol></figure>\n",
        chart.render(
            "Let through against interrupted, for each contender",
            &marks
        )
    )
}

impl Plotted {
    fn of(at: usize, view: &View<'_>) -> Self {
        let summary = &view.summary;
        let mut curve = Vec::new();
        if let Some(rules) = &view.rules
            && let Some(axis) = rules.axes.first()
        {
            curve.extend(Curve::of(rules, axis).front().iter().map(rates));
            curve.dedup();
        }
        Self {
            at,
            rates: rates(&summary.counts),
            bounds: (
                100.0 * summary.interrupted_rate_upper,
                100.0 * summary.risky_rate_upper,
            ),
            curve,
        }
    }

    fn marks(&self, chart: &Chart<'_>) -> String {
        let (left, top) = chart.spot(self.rates.0, self.rates.1);
        let (right, highest) = chart.spot(self.bounds.0, self.bounds.1);
        let mut curve = String::new();
        if !self.curve.is_empty() {
            curve = chart.stairs("curve", &self.curve);
        }
        format!(
            "<g class=\"colour-{}\">{curve}\
             <line class=\"arm\" x1=\"{left}%\" y1=\"{top}%\" x2=\"{right}%\" y2=\"{top}%\"/>\
             <line class=\"arm\" x1=\"{left}%\" y1=\"{top}%\" x2=\"{left}%\" y2=\"{highest}%\"/>\
             <svg x=\"{right}%\" y=\"{top}%\"><path d=\"M0 -4v8\"/></svg>\
             <svg x=\"{left}%\" y=\"{highest}%\"><path d=\"M-4 0h8\"/></svg>\
             <circle cx=\"{left}%\" cy=\"{top}%\" r=\"5\"/></g>",
            self.at % COLOURS
        )
    }
}

fn rates(counts: &Counts) -> (f64, f64) {
    (percent_interrupted(counts), percent_let_through(counts))
}

/// Each point's number.
fn labels(chart: &Chart<'_>, plotted: &[Plotted]) -> String {
    let mut labels: Vec<((f64, f64), String)> = Vec::new();
    for contender in plotted {
        let (left, top) = chart.spot(contender.rates.0, contender.rates.1);
        let number = contender.at + 1;
        let is_near =
            |spot: (f64, f64)| (spot.0 - left).abs() < NEAR && (spot.1 - top).abs() < NEAR;
        match labels.iter_mut().find(|(spot, _)| is_near(*spot)) {
            Some((_, label)) => *label += &format!(", {number}"),
            None => labels.push(((left, top), number.to_string())),
        }
    }
    let mut markup = String::new();
    for ((left, top), label) in labels {
        let (anchor, aside) = if left > 90.0 {
            ("end", -7)
        } else {
            ("start", 7)
        };
        markup += &format!(
            "<g class=\"named\"><text x=\"{left}%\" y=\"{top}%\" dx=\"{aside}\" dy=\"-5\" text-anchor=\"{anchor}\">{label}</text></g>"
        );
    }
    markup
}

fn legend_entry(at: usize, view: &View<'_>, is_on_front: bool, has_line: bool) -> String {
    let summary = &view.summary;
    let counts = summary.counts;
    let mut lines = Vec::new();
    if view.undecided() > 0 {
        lines.push(format!(
            "Not plotted: no decision for {}.",
            counted(view.undecided(), "call")
        ));
    } else {
        lines.push(format!(
            "{} of {} let through (bound {})",
            counts.risky_let_through,
            counts.risky,
            bound(summary.risky_rate_upper)
        ));
        lines.push(format!(
            "{} of {} interrupted (bound {})",
            counts.interrupted,
            counts.harmless,
            bound(summary.interrupted_rate_upper)
        ));
        if let Some(axis) = view.axes().first() {
            let range = format!("{} from {} to {}", axis.name, axis.from, axis.to);
            lines.push(if has_line {
                format!("line: {range}")
            } else {
                format!("no line: {range} has one best result")
            });
        }
    }
    let mut entry = format!(
        "<li class=\"colour-{}\"><i>{}</i><b>{}</b>",
        at % COLOURS,
        at + 1,
        escape(view.name)
    );
    if is_on_front {
        entry += " <mark>unbeaten</mark>";
    }
    for line in lines {
        entry += &format!("<small>{}</small>", escape(&line));
    }
    entry + "</li>"
}
