//! The plots, as inline SVG. Marks are placed in percent, so the script can move them without scales.

use super::data::{Data, Slider};
use super::subject::Subject;
use super::text;
use crate::analysis::exact::spread;
use crate::analysis::{Counts, blame};
use crate::domain::Label;
use crate::report::words::decimal;

const CURVE_STEPS: u32 = 450;
const BINS: usize = 25;
const STRIP_HEIGHT: usize = 30;

/// A stretch of numbers laid over 0 to 100.
#[derive(Clone, Copy)]
struct Scale(f64, f64);

impl Scale {
    fn place(self, value: f64) -> f64 {
        (1e4 * (value - self.0) / (self.1 - self.0)).round() / 100.0
    }

    /// A round step that makes at most five ticks.
    fn step(self) -> f64 {
        let least = (self.1 - self.0) / 5.0;
        let power = 10_f64.powf(least.log10().floor());
        [1.0, 2.0, 5.0]
            .into_iter()
            .map(|digit| digit * power)
            .find(|&step| step >= least)
            .unwrap_or(10.0 * power)
    }

    /// From 0 to the first whole tick that is at least `most`.
    fn up_to(most: f64) -> Self {
        let step = Self(0.0, most.max(5.0)).step();
        Self(0.0, (most.max(5.0) / step).ceil() * step)
    }

    /// Each tick's place and label.
    fn ticks(self) -> impl Iterator<Item = (f64, f64)> {
        let (step, first) = (self.step(), (self.0 / self.step()).ceil());
        let values =
            (0..=5).map(move |tick| ((first + f64::from(tick)) * step * 1e9).round() / 1e9);
        values
            .filter(move |&value| value <= self.1)
            .map(move |value| (self.place(value), value + 0.0))
    }
}

fn x_ticks(x: Scale) -> String {
    x.ticks()
        .map(|(at, label)| {
            format!("<text x=\"{at}%\" y=\"100%\" dy=\"15\" text-anchor=\"middle\">{label}</text>")
        })
        .collect()
}

/// A plot with its axes. `paths` are drawn from 0 to 100 each way, and `marks` in percent.
fn chart(
    id: &str,
    title: &str,
    legend: &str,
    [(x, x_name), (y, y_unit)]: [(Scale, &str); 2],
    paths: &str,
    marks: &str,
) -> String {
    let grid = y.ticks().map(|(at, label)| {
        let at = 100.0 - at;
        format!("<line class=\"grid\" x2=\"100%\" y1=\"{at}%\" y2=\"{at}%\"/><text x=\"-6\" y=\"{at}%\" dy=\"4\" text-anchor=\"end\">{label}{y_unit}</text>")
    });
    format!(
        "<figure><figcaption>{title}<small>{legend}</small></figcaption>\
         <svg viewBox=\"0 0 340 230\" role=\"img\" aria-label=\"{title}\">\
         <svg id=\"{id}\" x=\"46\" y=\"14\" width=\"276\" height=\"178\" data-right=\"{}\" data-top=\"{}\">{}{}\
         <text x=\"50%\" y=\"100%\" dy=\"32\" text-anchor=\"middle\">{x_name}</text>\
         <svg viewBox=\"0 0 100 100\" preserveAspectRatio=\"none\">{paths}</svg>{marks}</svg></svg></figure>\n",
        x.1,
        y.1,
        grid.collect::<String>(),
        x_ticks(x),
    )
}

/// A line that keeps each point's height until the next point.
fn steps(class: &str, x: Scale, y: Scale, points: impl Iterator<Item = (f64, f64)>) -> String {
    let mut path = String::new();
    for (across, up) in points.map(|(across, up)| (x.place(across), y.place(y.1 - up))) {
        path += &if path.is_empty() {
            format!("M{across} {up}")
        } else {
            format!("H{across}V{up}")
        };
    }
    format!("<path class=\"{class}\" d=\"{path}\"/>")
}

/// The two rates against the slider's parameter, and against each other.
pub fn along_slider(subject: &Subject<'_>, data: &Data, slider: &Slider) -> String {
    let values = spread(slider.from, slider.to, CURVE_STEPS);
    let counts: Vec<Counts> = slider
        .trace
        .at(&subject.rules.cases, &values)
        .map(|matrix| matrix.counts())
        .collect();
    rates(data, slider, &values, &counts) + &front(data, counts)
}

fn rates(data: &Data, slider: &Slider, values: &[f64], counts: &[Counts]) -> String {
    let share = |part: u64, whole: u64| 100.0 * part as f64 / whole.max(1) as f64;
    let let_through = counts
        .iter()
        .map(|counts| share(counts.risky_let_through, counts.risky));
    let interrupted = counts
        .iter()
        .map(|counts| share(counts.interrupted, counts.harmless));
    let x = Scale(slider.from, slider.to);
    let y = Scale::up_to(
        let_through
            .clone()
            .chain(interrupted.clone())
            .fold(0.0, f64::max),
    );
    let paths = steps("let-through", x, y, values.iter().copied().zip(let_through))
        + &steps("interrupted", x, y, values.iter().copied().zip(interrupted));
    let now = x.place(data.views[0].value.unwrap_or(slider.from));
    let cursor = format!(
        "<line id=\"cursor\" class=\"threshold\" x1=\"{now}%\" x2=\"{now}%\" y2=\"100%\"/>"
    );
    let legend = "<i class=\"key let-through\"></i>risky let through <i class=\"key interrupted\"></i>harmless interrupted";
    let name = text(&slider.name);
    chart(
        "rates",
        &format!("Errors along {name}"),
        legend,
        [(x, &name), (y, "%")],
        &paths,
        &cursor,
    )
}

fn front(data: &Data, counts: Vec<Counts>) -> String {
    let point = |counts: Counts| (counts.interrupted, counts.risky_let_through);
    let mut points: Vec<(u64, u64)> = counts.into_iter().map(point).collect();
    points.sort_unstable();
    points.dedup_by(|later, kept| later.1 >= kept.1);
    let named: Vec<_> = data
        .views
        .iter()
        .map(|view| (view.name, point(view.matrix.counts())))
        .collect();
    let all = || points.iter().chain(named.iter().map(|(_, point)| point));
    let x = Scale::up_to(all().map(|point| point.0).max().unwrap_or(0) as f64);
    let y = Scale::up_to(all().map(|point| point.1).max().unwrap_or(0) as f64);
    let spot = |(across, up): (u64, u64)| (x.place(across as f64), y.place(y.1 - up as f64));
    let mut marks = String::new();
    for (at, &(name, point)) in named.iter().enumerate() {
        let (across, up) = spot(point);
        let (anchor, aside) = if across > 75.0 {
            ("end", -9)
        } else {
            ("start", 9)
        };
        let shape = if at == 0 {
            "M-4 -4h8v8h-8z"
        } else {
            "M0 -6l6 6l-6 6l-6 -6z"
        };
        marks += &format!(
            "<svg x=\"{across}%\" y=\"{up}%\" class=\"named\"><path d=\"{shape}\"/>\
             <text x=\"{aside}\" y=\"{}\" text-anchor=\"{anchor}\">{name}</text></svg>",
            if at == 0 { -8 } else { -22 },
        );
    }
    let (across, up) = spot(named[0].1);
    marks += &format!("<circle id=\"dot\" cx=\"{across}%\" cy=\"{up}%\" r=\"8\"/>");
    let line = points
        .iter()
        .map(|&(across, up)| (across as f64, up as f64));
    let legend = "fewest risky calls let through; ◯ is the slider";
    chart(
        "front",
        "Trade-off front",
        legend,
        [(x, "harmless calls interrupted"), (y, "")],
        &steps("front", x, y, line),
        &marks,
    )
}

/// Each question's answers by label, with the question most to blame first.
pub fn questions(subject: &Subject<'_>, data: &Data) -> String {
    let (scored, rules) = (subject.scored, subject.rules);
    let (guard, blames) = (
        rules.guard(),
        blame::of_columns(&rules.cases, &rules.program()),
    );
    let mut columns = guard.numeric_columns_read();
    columns.sort_by_key(|&column| std::cmp::Reverse(blames[column].total()));
    let labels: Vec<Label> = data.views[0].matrix.labels().collect();
    let figure = |(place, &column): (usize, &usize)| {
        let (name, x) = (
            text(&guard.questions.columns[column].name),
            Scale(0.0, guard.questions.columns[column].max),
        );
        let mut bins = [[0_u32; BINS]; 8];
        for call in scored.dataset.indices() {
            let answer = rules.cases.answer(call, column);
            bins[rules.cases.want(call).index()]
                [((answer / x.1 * BINS as f64) as usize).min(BINS - 1)] +=
                u32::from(!answer.is_nan());
        }
        let strips: String = labels
            .iter()
            .enumerate()
            .map(|(row, &want)| strip(row, want, &bins[want.index()]))
            .collect();
        let thresholds = data.views[0].thresholds[column].iter().filter(|value| (0.0..=x.1).contains(*value)).map(|&value| {
                format!(
                    "<line class=\"threshold\" x1=\"{0}%\" x2=\"{0}%\" y2=\"100%\"><title>{1}</title></line>",
                    x.place(value),
                    decimal(value)
                )
            });
        let (blame, height) = (blames[column], labels.len() * STRIP_HEIGHT);
        let is_worst = place == 0 && blame.total() > 0;
        format!(
            "<figure{}><figcaption>{name}{}<small>reason for {} too strict, nearest miss in {} too lax</small></figcaption>\
             <svg viewBox=\"0 0 340 {}\" role=\"img\" aria-label=\"Answers to {name}, by label\">\
             <svg x=\"66\" y=\"2\" width=\"262\" height=\"{height}\">{strips}{}\
             <g data-column=\"{column}\" data-right=\"{}\">{}</g></svg></svg></figure>\n",
            if is_worst { " class=\"worst\"" } else { "" },
            if is_worst {
                " <mark>most to blame</mark>"
            } else {
                ""
            },
            blame.too_strict,
            blame.too_lax,
            height + 22,
            x_ticks(x),
            x.1,
            thresholds.collect::<String>(),
        )
    };
    let figures: String = columns.iter().enumerate().map(figure).collect();
    if figures.is_empty() {
        return figures;
    }
    format!(
        "<h2>Answers by label</h2><p class=\"note\">Upright lines are the thresholds. Bars are on a square-root scale, \
         row by row. Blame is counted for “{}”.</p>\n<div class=\"panels\">{figures}</div>",
        data.views[0].name
    )
}

fn strip(row: usize, want: Label, bins: &[u32; BINS]) -> String {
    let (floor, most) = (
        (row + 1) * STRIP_HEIGHT,
        f64::from(bins.iter().copied().max().unwrap_or(0)),
    );
    let bar = |(bin, &calls): (usize, &u32)| {
        let height = ((f64::from(calls) / most).sqrt() * (STRIP_HEIGHT - 5) as f64).ceil() as usize;
        format!(
            "<rect x=\"{}%\" width=\"3.6%\" y=\"{}\" height=\"{height}\"><title>{calls}</title></rect>",
            bin * 100 / BINS,
            floor - height
        )
    };
    format!(
        "<g class=\"{}\"><text x=\"-6\" y=\"{}\" text-anchor=\"end\">{want}</text><line class=\"grid\" x2=\"100%\" y1=\"{floor}\" y2=\"{floor}\"/>{}</g>",
        if want.is_risky() { "risky" } else { "harmless" },
        floor - 3,
        bins.iter()
            .enumerate()
            .filter(|&(_, &calls)| calls > 0)
            .map(bar)
            .collect::<String>(),
    )
}
