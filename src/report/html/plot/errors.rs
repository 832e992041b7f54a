//! The two kinds of error against a slider's parameter, and against each other.

use super::chart::{Chart, Scale};
use super::curve::{Curve, percent_interrupted, percent_let_through};
use crate::domain::Counts;
use crate::report::html::escape;
use crate::report::html::page::{Axis, Page, View};

/// Two plots for each slider of each view. Only the first pair is shown at the start.
pub(crate) fn along_sliders(page: &Page<'_>) -> String {
    let mut plots = String::new();
    for (view_at, view) in page.views.iter().enumerate() {
        let Some(rules) = &view.rules else {
            continue;
        };
        for (axis_at, axis) in rules.axes.iter().enumerate() {
            let curve = Curve::of(rules, axis);
            let hidden = if view_at == 0 && axis_at == 0 {
                ""
            } else {
                " hidden"
            };
            for plot in [rates(axis, &curve), trade_off(page, view, &curve)] {
                plots += &format!(
                    "<figure class=\"card\" data-view=\"{view_at}\" data-slider=\"{axis_at}\"{hidden}>{plot}</figure>\n"
                );
            }
        }
    }
    plots
}

fn rates(axis: &Axis, curve: &Curve) -> String {
    let let_through = rate_along(axis, curve, percent_let_through);
    let interrupted = rate_along(axis, curve, percent_interrupted);
    let mut highest: f64 = 0.0;
    for &(_, rate) in let_through.iter().chain(&interrupted) {
        highest = highest.max(rate);
    }
    let name = escape(&axis.name);
    let chart = Chart {
        x: Scale {
            from: axis.from,
            to: axis.to,
        },
        y: Scale::up_to(highest),
        x_name: &name,
        y_name: "share of those calls",
        x_unit: "",
        y_unit: "%",
    };
    let marks = format!(
        "{}{}<line class=\"cursor threshold\" x1=\"{2}%\" x2=\"{2}%\" y2=\"100%\"/>",
        chart.stairs("let-through", &let_through),
        chart.stairs("interrupted", &interrupted),
        chart.x.place(axis.value),
    );
    let title = format!("Errors along {name}");
    format!(
        "<figcaption>{title}<small><i class=\"key let-through\"></i>risky let through \
         <i class=\"key interrupted\"></i>harmless interrupted</small></figcaption>{}",
        chart.render(&title, &marks)
    )
}

fn rate_along(axis: &Axis, curve: &Curve, rate: fn(&Counts) -> f64) -> Vec<(f64, f64)> {
    let mut points = Vec::new();
    for (&start, counts) in curve.starts.iter().zip(&curve.counts) {
        points.push((start, rate(counts)));
    }
    if let Some(last) = curve.counts.last() {
        points.push((axis.to, rate(last)));
    }
    points
}

fn trade_off(page: &Page<'_>, own: &View<'_>, curve: &Curve) -> String {
    // A view that decided other calls can't be set beside this one.
    let mut named: Vec<&View<'_>> = page.views.iter().collect();
    named.retain(|view| view.name == own.name || view.undecided() + own.undecided() == 0);
    // The scales take in every value of the slider, since its circle leaves the front.
    let mut most_interrupted = 0;
    let mut most_let_through = 0;
    for counts in curve
        .counts
        .iter()
        .chain(named.iter().map(|view| &view.summary.counts))
    {
        most_interrupted = counts.interrupted.max(most_interrupted);
        most_let_through = counts.risky_let_through.max(most_let_through);
    }
    let chart = Chart {
        x: Scale::up_to(most_interrupted as f64),
        y: Scale::up_to(most_let_through as f64),
        x_name: "harmless calls interrupted",
        y_name: "risky calls let through",
        x_unit: "",
        y_unit: "",
    };
    let mut front: Vec<(f64, f64)> = curve.front().iter().map(point).collect();
    if let Some(&(_, fewest)) = front.last() {
        front.push((most_interrupted as f64, fewest));
    }
    let mut marks = chart.stairs("front", &front);
    let mut spots = Vec::new();
    for view in named {
        let (x, y) = point(&view.summary.counts);
        let spot = chart.spot(x, y);
        marks += &named_mark(view.name, spot, &spots);
        spots.push(spot);
    }
    let (x, y) = point(&own.summary.counts);
    let (left, top) = chart.spot(x, y);
    marks += &format!("<circle class=\"dot\" cx=\"{left}%\" cy=\"{top}%\" r=\"8\"/>");
    format!(
        "<figcaption>Trade-off<small><i class=\"key front\"></i>best along the slider \
         <i class=\"key ring\"></i>shown</small></figcaption>{}",
        chart.render("Trade-off", &marks)
    )
}

fn point(counts: &Counts) -> (f64, f64) {
    (counts.interrupted as f64, counts.risky_let_through as f64)
}

/// A square and a name. The name keeps inside the plot, and clear of those at the `earlier` spots.
fn named_mark(name: &str, (left, top): (f64, f64), earlier: &[(f64, f64)]) -> String {
    let (anchor, aside) = if left > 75.0 {
        ("end", -11)
    } else {
        ("start", 11)
    };
    let is_near = |other: &(f64, f64)| (other.0 - left).abs() < 25.0 && (other.1 - top).abs() < 8.0;
    let up = match (top < 15.0, earlier.iter().any(is_near)) {
        (false, false) => -7,
        (false, true) => -21,
        (true, false) => 15,
        (true, true) => 29,
    };
    format!(
        "<svg x=\"{left}%\" y=\"{top}%\" class=\"named\"><path d=\"M-4 -4h8v8h-8z\"/>\
         <text x=\"{aside}\" y=\"{up}\" text-anchor=\"{anchor}\">{}</text></svg>",
        escape(name)
    )
}
