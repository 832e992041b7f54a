//! The two kinds of error against a slider's parameter, and against each other.

use maud::{Markup, html};

use super::chart::{Chart, Point, Scale, at};
use crate::analysis::exact::Interval;
use crate::analysis::pareto;
use crate::domain::{Counts, Decision, Matrix};
use crate::report::html::page::Page;
use crate::report::html::view::{Axis, View};

/// The plots of one slider.
pub(in crate::report::html) struct SliderPlots<'a> {
    axis: &'a Axis,
    intervals: Vec<Interval>,
    trade_off: Chart,
}

/// Two plots for each of a view's sliders, or one where no call has a label.
pub(in crate::report::html) fn along_sliders(page: &Page<'_>, view: &View<'_>) -> Markup {
    let has_labels = view.summary.counts.labelled > 0;
    html! {
        @for (place, axis) in view.axes().iter().enumerate() {
            @let plots = SliderPlots::new(page, view, axis);
            figure.card data-slider=(place) hidden[place > 0] { (plots.rates(has_labels)) }
            @if has_labels {
                figure.card data-slider=(place) hidden[place > 0] { (plots.trade_off(page, view)) }
            }
        }
    }
}

impl<'a> SliderPlots<'a> {
    pub(in crate::report::html) fn new(page: &Page<'_>, view: &View<'_>, axis: &'a Axis) -> Self {
        let rules = view.rules.as_ref().expect("only rules have parameters");
        let intervals = rules.intervals(axis);
        // The scales take in every value of the slider, since its circle leaves the front.
        let along = intervals.iter().map(|interval| interval.matrix.counts());
        let named = page.views.iter().map(|view| view.summary.counts);
        let points: Vec<Point> = along.chain(named).map(|counts| point(&counts)).collect();
        Self {
            axis,
            intervals,
            trade_off: Chart::around(&points, ""),
        }
    }

    pub(in crate::report::html) fn cursor(&self, value: f64) -> Markup {
        Scale::over(self.axis.range).upright(value)
    }

    pub(in crate::report::html) fn dot(&self, counts: &Counts) -> Markup {
        let spot = self.trade_off.spot(point(counts));
        at(spot, html! { circle.dot r="8" {} })
    }

    fn rates(&self, has_labels: bool) -> Markup {
        let (title, names) = if has_labels {
            ("Errors", ["harmless interrupted", "risky let through"])
        } else {
            ("Stops", ["asked", "denied"])
        };
        let shares = |matrix: &Matrix| {
            let per_100 = |got| matrix.per_100(got).unwrap_or(0.0);
            if has_labels {
                percentages(&matrix.counts())
            } else {
                (per_100(Decision::Ask), per_100(Decision::Deny))
            }
        };
        let mut mild = Vec::new();
        let mut grave = Vec::new();
        for interval in &self.intervals {
            let (one, other) = shares(&interval.matrix);
            mild.extend([(interval.from, one), (interval.to, one)]);
            grave.extend([(interval.from, other), (interval.to, other)]);
        }
        let chart = Chart {
            x: Scale::over(self.axis.range),
            y: Scale::up_to(mild.iter().chain(&grave).map(|point| point.1), "%"),
        };
        let marks = html! {
            (chart.stairs("grave", &grave)) (chart.stairs("mild", &mild))
            g data-slot="cursor" { (self.cursor(self.axis.value)) }
        };
        html! {
            figcaption {
                (title) " along " (self.axis.name)
                small { i.key.grave {} (names[1]) " " i.key.mild {} (names[0]) }
            }
            (chart.render(&self.axis.name, "share of those calls", marks))
        }
    }

    fn trade_off(&self, page: &Page<'_>, own: &View<'_>) -> Markup {
        let chart = &self.trade_off;
        let mut best: Vec<Point> = front(&self.intervals).iter().map(point).collect();
        best.extend(best.last().map(|&(_, fewest)| (chart.x.to, fewest)));
        // A view that decided other calls can't be set beside this one.
        let is_comparable =
            |view: &&View<'_>| view.name == own.name || view.undecided() + own.undecided() == 0;
        let marks = html! {
            (chart.stairs("front", &best))
            @for (place, view) in page.views.iter().filter(is_comparable).enumerate() {
                @let spot = chart.spot(point(&view.summary.counts));
                @let (anchor, aside) = if spot.0 > 75.0 { ("end", -11) } else { ("start", 11) };
                // The second name stands higher, so that the two stay clear of each other.
                (at(spot, html! {
                    g.named { path d="M-4 -4h8v8h-8z" {} text x=(aside) y={ "-" (7 + 14 * place) } text-anchor=(anchor) { (view.name) } }
                }))
            }
            g data-slot="dot" { (self.dot(&own.summary.counts)) }
        };
        html! {
            figcaption { "Trade-off" small { i.key {} "best along the slider " i.key.ring {} "shown" } }
            (chart.render("harmless calls interrupted", "risky calls let through", marks))
        }
    }
}

/// The counts that no other value beats, with the fewest interrupted first.
pub(super) fn front(intervals: &[Interval]) -> Vec<Counts> {
    let counts: Vec<Counts> = intervals.iter().map(|one| one.matrix.counts()).collect();
    let front = pareto::front(&counts).into_iter().rev();
    front.map(|place| counts[place]).collect()
}

fn point(counts: &Counts) -> Point {
    (counts.interrupted as f64, counts.risky_let_through as f64)
}

/// The shares of calls that are interrupted and let through.
pub(super) fn percentages(counts: &Counts) -> Point {
    let (interrupted, let_through) = point(counts);
    (
        100.0 * interrupted / counts.harmless.max(1) as f64,
        100.0 * let_through / counts.risky.max(1) as f64,
    )
}
