//! Scales, axes and lines.

use maud::{Markup, html};

const MAX_TICK_GAPS: u32 = 5;

pub(super) type Point = (f64, f64);

/// A stretch of numbers, laid over the width or the height of a plot.
#[derive(Debug, Clone, Copy)]
pub(super) struct Scale {
    pub from: f64,
    pub to: f64,
    pub unit: &'static str,
}

pub(super) struct Chart {
    pub x: Scale,
    pub y: Scale,
}

impl Scale {
    pub(super) fn over((from, to): (f64, f64)) -> Self {
        Self { from, to, unit: "" }
    }

    /// From 0 to the first whole tick that takes in all of `values`.
    pub(super) fn up_to(values: impl Iterator<Item = f64>, unit: &'static str) -> Self {
        let most = values.fold(f64::from(MAX_TICK_GAPS), f64::max);
        let step = Self::over((0.0, most)).step();
        let (from, to) = (0.0, (most / step).ceil() * step);
        Self { from, to, unit }
    }

    /// How far along `value` is, in percent.
    pub(super) fn place(self, value: f64) -> f64 {
        (1e4 * (value - self.from) / (self.to - self.from)).round() / 100.0
    }

    /// A round distance between ticks.
    fn step(self) -> f64 {
        let least = (self.to - self.from) / f64::from(MAX_TICK_GAPS);
        let power = 10_f64.powf(least.log10().floor());
        let mut steps = [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power);
        steps.find(|&step| step >= least).unwrap_or(10.0 * power)
    }

    fn ticks(self) -> impl Iterator<Item = f64> {
        let step = self.step();
        let first = (self.from / step).ceil();
        // Rounding turns 0.6000000000000001 into 0.6, and adding zero turns -0 into 0.
        let value = move |tick| ((first + f64::from(tick)) * step * 1e9).round() / 1e9 + 0.0;
        let ticks = (0..=MAX_TICK_GAPS).map(value);
        ticks.filter(move |&tick| tick <= self.to)
    }

    /// The labels under a plot.
    pub(super) fn labels_below(self) -> Markup {
        html! {
            @for tick in self.ticks() {
                text x={ (self.place(tick)) "%" } y="100%" dy="15" text-anchor="middle" { (tick) (self.unit) }
            }
        }
    }

    /// A line from the top of a plot to its foot.
    pub(super) fn upright(self, value: f64) -> Markup {
        let left = self.place(value);
        html! { line.threshold x1={ (left) "%" } x2={ (left) "%" } y2="100%" {} }
    }
}

impl Chart {
    /// The chart that takes in all of `points`.
    pub(super) fn around(points: &[Point], unit: &'static str) -> Self {
        Self {
            x: Scale::up_to(points.iter().map(|point| point.0), unit),
            y: Scale::up_to(points.iter().map(|point| point.1), unit),
        }
    }

    /// How far a point is from the left and from the top, in percent.
    pub(super) fn spot(&self, (x, y): Point) -> Point {
        (self.x.place(x), self.y.place(self.y.to - y))
    }

    /// A line that keeps each point's height until the next point.
    pub(super) fn stairs(&self, class: &str, points: &[Point]) -> Markup {
        let mut spots: Vec<Point> = Vec::new();
        for &point in points {
            let (left, top) = self.spot(point);
            let left = (left * 4.0).round() / 4.0;
            // A sweep can have a million points. Of those at one place, the first and last are drawn.
            if spots.len() >= 2 && spots[spots.len() - 2].0 == left {
                spots.pop();
            }
            spots.push((left, top));
        }
        html! {
            svg viewBox="0 0 100 100" preserveAspectRatio="none" {
                path.(class) d={
                    @for (at, (left, top)) in spots.iter().enumerate() {
                        @if at == 0 { "M" (left) " " (top) } @else { "H" (left) "V" (top) }
                    }
                } {}
            }
        }
    }

    /// The axes, with `marks` over them.
    pub(super) fn render(&self, x_name: &str, y_name: &str, marks: Markup) -> Markup {
        html! {
            .chart {
                svg role="img" aria-label={ (y_name) ", by " (x_name) } data-right=(self.x.to) data-top=(self.y.to) {
                    @for tick in self.y.ticks() {
                        @let top = format!("{}%", self.y.place(self.y.to - tick));
                        line.grid x2="100%" y1=(top) y2=(top) {}
                        text x="-8" y=(top) dy="4" text-anchor="end" { (tick) (self.y.unit) }
                    }
                    (self.x.labels_below())
                    text x="-40" y="-14" { (y_name) }
                    text x="50%" y="100%" dy="32" text-anchor="middle" { (x_name) }
                    (marks)
                }
            }
        }
    }
}

/// Marks that are drawn in pixels, around a spot.
pub(super) fn at((left, top): Point, marks: Markup) -> Markup {
    html! { svg x={ (left) "%" } y={ (top) "%" } { (marks) } }
}
