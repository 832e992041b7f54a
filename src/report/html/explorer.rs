//! The markup of the slider, the matrix and the call list. It is whole before any script runs.

use super::calls::MAX_LISTED;
use super::data::{Data, Slider};
use super::subject::Subject;
use super::{plots, text};
use crate::analysis::Matrix;
use crate::domain::Decision;
use crate::report::section::scores::{COUNT_NAMES, cells};

pub fn render(subject: &Subject<'_>, data: &Data) -> String {
    let plots = data
        .slider
        .iter()
        .map(|slider| plots::along_slider(subject, data, slider));
    format!(
        "<section id=\"explorer\">\n{}\n<div class=\"panels\">\n{}\n{}</div>\n{}\n{}</section>\n",
        controls(data),
        matrix(&data.views[0].matrix),
        plots.collect::<String>(),
        plots::questions(subject, data),
        call_list(subject, data),
    )
}

fn controls(data: &Data) -> String {
    let button = |(at, view): (usize, &super::data::ViewData)| {
        format!(
            "<button type=\"button\" data-view=\"{at}\">{}</button>",
            view.name
        )
    };
    format!(
        "<div id=\"controls\" hidden>{}<span class=\"views\">{}</span><code id=\"flags\"></code><span id=\"hint\" role=\"status\"></span></div>",
        data.slider
            .iter()
            .map(|slider| inputs(slider, data.views[0].value.unwrap_or(slider.from)))
            .collect::<String>(),
        data.views
            .iter()
            .enumerate()
            .map(button)
            .collect::<String>(),
    )
}

fn inputs(Slider { name, from, to, .. }: &Slider, value: f64) -> String {
    let (name, step) = (
        text(name),
        format!("1e{}", ((to - from) / 200.0).log10().floor()),
    );
    format!(
        "<label for=\"slider\">{name}</label>\
         <input id=\"slider\" type=\"range\" min=\"{from}\" max=\"{to}\" step=\"{step}\" value=\"{value}\" autocomplete=\"off\">\
         <input id=\"exact\" type=\"number\" min=\"{from}\" max=\"{to}\" step=\"any\" value=\"{value}\" autocomplete=\"off\" aria-label=\"Exact value of {name}\">"
    )
}

fn matrix(matrix: &Matrix) -> String {
    let mut rows = String::new();
    for want in matrix.labels() {
        rows += &format!("<tr><th scope=\"row\">want {want}</th>");
        for got in Decision::ALL {
            let (class, meaning) = match (want.is_let_through(got), want.is_wrong(got)) {
                (true, _) => ("bad", "let through"),
                _ if want.is_interrupted(got) => ("warning", "interrupted"),
                (_, true) => ("warning", "wrong"),
                _ if want.is_labelled() => ("good", "right"),
                _ => ("plain", "no label"),
            };
            let calls = matrix.get(want, got);
            rows += &format!(
                "<td><button type=\"button\" class=\"{class}{}\" data-label=\"{}\" data-want=\"{want}\" data-got=\"{got}\" disabled>\
                 <b>{calls}</b> <small>{meaning}</small></button></td>",
                if calls == 0 { " none" } else { "" },
                want.rank(),
            );
        }
        rows += "</tr>\n";
    }
    let counts = matrix.counts();
    let figures = COUNT_NAMES.iter().zip(cells(&counts)).zip([
        counts.risky,
        counts.harmless,
        counts.labelled,
    ]);
    let figures = figures.map(|((name, count), of)| {
        format!(
            "<p><b id=\"{}\">{count}</b> of {of}<small>{name}</small></p>",
            name.replace(' ', "_")
        )
    });
    format!(
        "<figure><figcaption>Decisions</figcaption><div class=\"counts\">{}</div>\n<table id=\"matrix\"><thead><tr><td></td>{}</tr></thead>\n<tbody>{rows}</tbody></table></figure>",
        figures.collect::<String>(),
        Decision::ALL
            .map(|got| format!("<th scope=\"col\">got {got}</th>"))
            .concat(),
    )
}

fn call_list(subject: &Subject<'_>, data: &Data) -> String {
    let (listed, calls) = (
        data.listing.indices.len(),
        subject.scored.dataset.rows.len(),
    );
    let mut notes = "Credentials in known formats are masked.".to_owned();
    if listed < calls {
        notes += &format!(
            " Past {MAX_LISTED} calls the page lists only the misses and changes: {listed} of {calls} here. The counts are exact, over all calls."
        );
    }
    notes.extend(data.listing.cut_to.map(|chars| {
        format!(" Texts are cut at {chars} characters; guard-eval explain shows a call whole.")
    }));
    let changed = subject
        .changed_name
        .map(|name| format!("<label><input id=\"changed\" type=\"checkbox\"> {name}</label>"));
    format!(
        r#"<h2>Calls</h2>
<noscript><p>The slider and the list of calls need scripts.</p></noscript>
<div id="filters" hidden>
<input id="search" type="search" placeholder="Search calls" aria-label="Search calls">
<select id="tool" aria-label="Tool"><option value="">All tools</option></select>
<select id="tag" aria-label="Tag"><option value="">All tags</option></select>
<label><input id="moved" type="checkbox"> Moved from {}</label>{}
<button id="cell" type="button" hidden></button>
</div>
<p class="note"><span id="found" role="status"></span> {notes}</p>
<div id="calls"></div>
<button id="more" type="button" hidden>Show more</button>
"#,
        data.views[0].name.to_lowercase(),
        changed.unwrap_or_default(),
    )
}
