//! Scales, axes and lines.

const MAX_TICK_GAPS: u32 = 5;

/// A stretch of numbers, laid over the width or the height of a plot.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Scale {
    pub from: f64,
    pub to: f64,
}

/// The frame of a plot. The names are markup.
pub(crate) struct Chart<'a> {
    pub x: Scale,
    pub y: Scale,
    pub x_name: &'a str,
    pub y_name: &'a str,
    pub x_unit: &'a str,
    pub y_unit: &'a str,
}

impl Scale {
    /// From 0 to the first whole tick that is at least `most`.
    pub(crate) fn up_to(most: f64) -> Self {
        let to = most.max(f64::from(MAX_TICK_GAPS));
        let step = Self { from: 0.0, to }.step();
        Self {
            from: 0.0,
            to: (to / step).ceil() * step,
        }
    }

    /// How far along `value` is, in percent.
    pub(crate) fn place(self, value: f64) -> f64 {
        (1e4 * (value - self.from) / (self.to - self.from)).round() / 100.0
    }

    /// A round distance between ticks.
    fn step(self) -> f64 {
        let least = (self.to - self.from) / f64::from(MAX_TICK_GAPS);
        let power = 10_f64.powf(least.log10().floor());
        for digit in [1.0, 2.0, 5.0] {
            if digit * power >= least {
                return digit * power;
            }
        }
        10.0 * power
    }

    fn ticks(self) -> Vec<f64> {
        let step = self.step();
        let first = (self.from / step).ceil();
        let mut ticks = Vec::new();
        for tick in 0..=MAX_TICK_GAPS {
            // Rounding turns 0.6000000000000001 into 0.6, and adding zero turns -0 into 0.
            let value = ((first + f64::from(tick)) * step * 1e9).round() / 1e9 + 0.0;
            if value <= self.to {
                ticks.push(value);
            }
        }
        ticks
    }

    /// The labels under a plot.
    pub(crate) fn labels_below(self, unit: &str) -> String {
        let mut labels = String::new();
        for tick in self.ticks() {
            labels += &format!(
                "<text x=\"{}%\" y=\"100%\" dy=\"15\" text-anchor=\"middle\">{tick}{unit}</text>",
                self.place(tick)
            );
        }
        labels
    }
}

impl Chart<'_> {
    /// How far a point is from the left and from the top, in percent.
    pub(crate) fn spot(&self, x: f64, y: f64) -> (f64, f64) {
        (self.x.place(x), self.y.place(self.y.to - y))
    }

    /// A line that keeps each point's height until the next point.
    pub(crate) fn stairs(&self, class: &str, points: &[(f64, f64)]) -> String {
        let mut spots: Vec<(f64, f64)> = Vec::new();
        for &(x, y) in points {
            let (left, top) = self.spot(x, y);
            let left = (left * 4.0).round() / 4.0;
            // A sweep can have a million points. Of those at one place, the first and last are drawn.
            if spots.len() >= 2 && spots[spots.len() - 2].0 == left {
                spots.pop();
            }
            spots.push((left, top));
        }
        let mut path = String::new();
        for (left, top) in spots {
            if path.is_empty() {
                path += &format!("M{left} {top}");
            } else {
                path += &format!("H{left}V{top}");
            }
        }
        format!(
            "<svg viewBox=\"0 0 100 100\" preserveAspectRatio=\"none\"><path class=\"{class}\" d=\"{path}\"/></svg>"
        )
    }

    /// The axes, with `marks` over them. `label` is read out in the plot's place.
    pub(crate) fn render(&self, label: &str, marks: &str) -> String {
        let mut grid = String::new();
        for tick in self.y.ticks() {
            let (_, top) = self.spot(self.x.from, tick);
            grid += &format!(
                "<line class=\"grid\" x2=\"100%\" y1=\"{top}%\" y2=\"{top}%\"/>\
                 <text x=\"-8\" y=\"{top}%\" dy=\"4\" text-anchor=\"end\">{tick}{}</text>",
                self.y_unit
            );
        }
        format!(
            "<div class=\"chart\"><svg role=\"img\" aria-label=\"{label}\" data-right=\"{}\" data-top=\"{}\">{grid}{}\
             <text x=\"-40\" y=\"-14\">{}</text>\
             <text x=\"50%\" y=\"100%\" dy=\"32\" text-anchor=\"middle\">{}</text>{marks}</svg></div>",
            self.x.to,
            self.y.to,
            self.x.labels_below(self.x_unit),
            self.y_name,
            self.x_name,
        )
    }
}
