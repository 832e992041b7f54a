//! A comparison's plot: let through against interrupted, with each contender's bounds and curve.

use maud::{Markup, html};

use super::chart::{Chart, Point, at};
use super::errors::{front, percentages};
use crate::report::html::page::Page;
use crate::report::html::view::View;
use crate::text::secrets;
use crate::text::words::counted;

/// The width and height of a point's number on a phone, in percent of the plot.
const LABEL: Point = (7.5, 5.5);

/// A contender that has decided every call. The others would look better than they are.
struct Plotted {
    place: usize,
    rates: Point,
    bounds: Point,
    /// The best rates that its first parameter allows.
    curve: Vec<Point>,
}

/// Without both risky and harmless calls there is no plot.
pub(in crate::report::html) fn contenders(page: &Page<'_>) -> Markup {
    let labels = page.dataset.label_counts();
    if labels.risky == 0 || labels.harmless == 0 {
        return html! {};
    }
    let mut plotted = Vec::new();
    let mut points = Vec::new();
    for (place, view) in page.views.iter().enumerate() {
        if view.undecided() == 0 {
            let contender = Plotted::of(place, view);
            points.extend(contender.curve.iter().chain([&contender.bounds]));
            plotted.push(contender);
        }
    }
    let chart = Chart::around(&points, "%");
    let spots: Vec<Point> = plotted.iter().map(|one| chart.spot(one.rates)).collect();
    // Hues are spread evenly, so no two contenders share one.
    let hue = |place: usize| format!("--hue: {}", 255 + 360 * place / page.views.len());
    let marks = html! {
        @for (one, label) in plotted.iter().zip(label_spots(&spots)) {
            g.contender.unbeaten[page.views[one.place].is_unbeaten] style=(hue(one.place)) { (one.marks(&chart, label)) }
        }
    };
    html! {
        figure #contenders .card {
            figcaption {
                "Let through against interrupted"
                small {
                    "Lower and further left is better. A filled point is unbeaten. Dotted arms reach the 95% upper bounds. "
                    "A line is the best that a guard's threshold allows on these calls."
                }
            }
            (chart.render("harmless calls interrupted", "risky calls let through", marks))
            ol {
                @for (place, view) in page.views.iter().enumerate() {
                    li.contender.unbeaten[view.is_unbeaten] style=(hue(place)) {
                        i { (place + 1) } (legend(view, plotted.iter().find(|one| one.place == place)))
                    }
                }
            }
        }
    }
}

impl Plotted {
    fn of(place: usize, view: &View<'_>) -> Self {
        let summary = &view.summary;
        let mut curve = Vec::new();
        if let Some((rules, axis)) = view.rules.as_ref().zip(view.axes().first()) {
            curve.extend(front(&rules.intervals(axis)).iter().map(percentages));
            curve.dedup();
        }
        let right = 100.0 * summary.interrupted_rate_upper;
        Self {
            place,
            rates: percentages(&summary.counts),
            bounds: (right, 100.0 * summary.risky_rate_upper),
            curve,
        }
    }

    fn marks(&self, chart: &Chart, label: Point) -> Markup {
        let spot = chart.spot(self.rates);
        let (right, highest) = chart.spot(self.bounds);
        let line_to = |class: &str, (left, top): Point| {
            html! { line.(class) x1={ (spot.0) "%" } y1={ (spot.1) "%" } x2={ (left) "%" } y2={ (top) "%" } {} }
        };
        html! {
            @if self.curve.len() > 1 { (chart.stairs("curve", &self.curve)) }
            (line_to("arm", (right, spot.1))) (at((right, spot.1), html! { path d="M0 -4v8" {} }))
            (line_to("arm", (spot.0, highest))) (at((spot.0, highest), html! { path d="M-4 0h8" {} }))
            (line_to("leader", label))
            (at(spot, html! { circle r="5" {} }))
            (at(label, html! { g.named { text y="4" text-anchor="middle" { (self.place + 1) } } }))
        }
    }
}

/// For each spot, the nearest place for its number that is clear of every point and earlier number.
fn label_spots(spots: &[Point]) -> Vec<Point> {
    let mut steps: Vec<(i32, i32)> = Vec::new();
    for across in (-6..=6).rev() {
        steps.extend((-6..=6).map(|down| (across, down)));
    }
    // The arms go right and up, so a slanted step is taken before a straight one.
    steps.sort_by_key(|&(across, down)| (across.abs().max(down.abs()), across * down == 0));
    let mut taken = spots.to_vec();
    for &(left, top) in spots {
        let moved = |&(across, down): &(i32, i32)| {
            let by = |steps: i32, size: f64| (f64::from(steps) * size * 0.6).round();
            (left + by(across, LABEL.0), top + by(down, LABEL.1))
        };
        let is_free = |&(x, y): &Point| {
            let is_clear = |(at, other): (usize, &Point)| {
                let room = if at < spots.len() { 0.55 } else { 1.0 };
                (other.0 - x).abs() >= room * LABEL.0 || (other.1 - y).abs() >= room * LABEL.1
            };
            (2.0..=100.0).contains(&x)
                && (0.0..=98.0).contains(&y)
                && taken.iter().enumerate().all(is_clear)
        };
        let free = steps.iter().map(moved).find(is_free);
        taken.push(free.unwrap_or((left, top)));
    }
    taken.split_off(spots.len())
}

fn legend(view: &View<'_>, plotted: Option<&Plotted>) -> Markup {
    let counts = view.summary.counts;
    html! {
        b { (secrets::mask(view.name)) }
        @if view.is_unbeaten { " " mark { "unbeaten" } }
        small {
            @if let Some(plotted) = plotted {
                (counts.risky_let_through) " let through, " (counts.interrupted) " interrupted"
                @if plotted.curve.len() > 1 {
                    @let axis = &view.axes()[0];
                    "; line: " (axis.name) " from " (axis.range.0) " to " (axis.range.1)
                }
            } @else {
                "Not plotted: no decision for " (counted(view.undecided(), "call")) "."
            }
        }
    }
}
