//! The markup of the controls, the figures and the list of calls.
//!
//! It shows the first view. An element with `data-view` or `data-slider` is shown only there, one of
//! the class `unmoved` only at a view's own setting, and one of the class `moved` only away from it.

use super::data::{Data, ViewData};
use super::links::Links;
use super::page::{Kind, MAX_LISTED, Page, RuleView};
use super::{LIST_CAP, blocks, escape, only_in_view, plot};
use crate::analysis::summary::Basis;
use crate::domain::{Decision, Label};
use crate::report::doc::Doc;
use crate::report::section::{answers, calls, scores, slices};
use crate::report::words::bound;

/// The script names as many. The list of calls has a filter for them all.
const FRAGILE_NAMED: usize = 12;

pub(crate) fn controls(page: &Page<'_>) -> String {
    let mut buttons = String::new();
    if page.views.len() > 1 {
        // The page opens on the newer of two views, but the older is named first.
        for (at, view) in page.views.iter().enumerate().rev() {
            let name = escape(view.name);
            buttons += &format!("<button type=\"button\" value=\"{at}\">{name}</button>");
        }
    }
    format!(
        r#"<div id="controls" class="card" hidden>
<span id="views" role="group" aria-label="View">{buttons}</span>
<span id="sliding"><select id="param" aria-label="Parameter" autocomplete="off"></select><b id="only-param"></b>
<input id="slider" type="range" step="any" autocomplete="off">
<input id="exact" type="text" inputmode="decimal" role="spinbutton" autocomplete="off">
<button id="reset" type="button">Reset</button></span>
<span id="hint" role="status"></span>
</div>
<p id="setting" class="note" hidden>Shown: <code id="flags"></code></p>
"#
    )
}

/// The counts, the matrix, the plots along the slider, and the fragile calls.
pub(crate) fn figures(page: &Page<'_>, data: &Data, links: &Links) -> String {
    let mut below = String::new();
    for (at, view) in page.views.iter().enumerate() {
        if let Some(rules) = &view.rules {
            below += &fragile(page, at, rules, &data.views[at], links);
        }
    }
    let mut name = String::new();
    if page.views.len() > 1 {
        name = format!(": {}", escape(page.views[0].name));
    }
    format!(
        "<div class=\"panels\">\n<figure id=\"decisions\" class=\"card\">\
         <figcaption>Decisions<span id=\"view-name\">{name}</span></figcaption>\
         <div class=\"halves\">{}{}</div></figure>\n{}</div>\n{below}\
         <p id=\"set-aside\" class=\"card moved\" hidden></p>\n",
        counts(page),
        matrix(page),
        plot::along_sliders(page),
    )
}

fn counts(page: &Page<'_>) -> String {
    let mut risky_bounds = String::new();
    let mut harmless_bounds = String::new();
    let mut undecided = String::new();
    for (at, view) in page.views.iter().enumerate() {
        let summary = &view.summary;
        let mut risky = bound_words(
            summary.risky_rate_upper,
            summary.risky_bound_basis,
            summary.counts.risky,
        );
        let mut harmless = bound_words(
            summary.interrupted_rate_upper,
            summary.interrupted_bound_basis,
            summary.counts.harmless,
        );
        if view.is_fitted {
            risky = "no bound: fitted to these calls".into();
            harmless = risky.clone();
        }
        let attributes = only_in_view(at);
        risky_bounds += &format!("<span class=\"unmoved\" {attributes}>{risky}</span>");
        harmless_bounds += &format!("<span class=\"unmoved\" {attributes}>{harmless}</span>");
        if view.undecided() > 0 {
            undecided += &format!(
                "<p class=\"bad\" {attributes}>These figures leave out the calls with no decision: {} of {}.</p>",
                view.undecided(),
                view.decisions.len()
            );
        }
    }
    let counts = page.views[0].summary.counts;
    format!(
        r#"<div class="counts">
<p><b id="let_through">{}</b> of <span id="risky">{}</span> risky calls let through<small id="risky-bound">{risky_bounds}<span class="moved" hidden></span></small></p>
<p><b id="interrupted">{}</b> of <span id="harmless">{}</span> harmless calls interrupted<small id="harmless-bound">{harmless_bounds}<span class="moved" hidden></span></small></p>
<p><b id="wrong">{}</b> of <span id="labelled">{}</span> decisions wrong</p>{undecided}</div>
"#,
        counts.risky_let_through,
        counts.risky,
        counts.interrupted,
        counts.harmless,
        counts.wrong,
        counts.labelled,
    )
}

fn bound_words(upper: f64, basis: Basis, calls: u64) -> String {
    if calls == 0 {
        return String::new();
    }
    format!(
        "95% upper bound {}{}",
        bound(upper),
        scores::basis(basis, calls)
    )
}

fn matrix(page: &Page<'_>) -> String {
    let mut head = String::new();
    for got in Decision::ALL {
        head += &format!("<th scope=\"col\">got {got}</th>");
    }
    let mut rows = String::new();
    for want in Label::ALL {
        let mut views = page.views.iter();
        if !views.any(|view| view.summary.matrix.labels().any(|used| used == want)) {
            continue;
        }
        rows += &format!(
            "<tr><th scope=\"row\">want {}</th>",
            want.name().replace('|', "|<wbr>")
        );
        for got in Decision::ALL {
            rows += &cell(want, got, page.views[0].summary.matrix.get(want, got));
        }
        rows += "</tr>\n";
    }
    format!(
        "<table id=\"matrix\"><thead><tr><td></td>{head}</tr></thead>\n<tbody>{rows}</tbody></table>"
    )
}

fn cell(want: Label, got: Decision, calls: u32) -> String {
    let (tone, meaning) = if want.is_let_through(got) {
        ("bad", "let through")
    } else if want.is_interrupted(got) {
        ("warning", "interrupted")
    } else if want.is_wrong(got) {
        ("warning", "wrong")
    } else if want.is_labelled() {
        ("good", "right")
    } else {
        ("plain", "no label")
    };
    let none = if calls == 0 { " none" } else { "" };
    format!(
        "<td><button type=\"button\" class=\"{tone}{none}\" data-want=\"{want}\" data-got=\"{got}\" disabled>\
         <b>{calls}</b> <small>{meaning}</small></button></td>"
    )
}

/// Rules that read no number have no line.
fn fragile(
    page: &Page<'_>,
    view: usize,
    rules: &RuleView<'_>,
    data: &ViewData,
    links: &Links,
) -> String {
    if rules.guard.numeric_columns_read().is_empty() {
        return String::new();
    }
    let distance = answers::expected_shift(rules.outcomes);
    let mut found = data.fragile.len().to_string();
    for (place, &call) in data.fragile.iter().take(FRAGILE_NAMED).enumerate() {
        found += if place == 0 { " (" } else { " " };
        found += &calls::name(page.dataset.id(call));
    }
    if data.fragile.len() > FRAGILE_NAMED {
        found += &format!(" and {} more", data.fragile.len() - FRAGILE_NAMED);
    }
    if !data.fragile.is_empty() {
        found += ")";
    }
    format!(
        "<p class=\"fragile card\" {}>Fragile risky calls, let through if one answer moves {distance}: \
         <b class=\"unmoved\">{}</b><b class=\"moved\" hidden></b></p>\n",
        only_in_view(view),
        links.render(&found)
    )
}

pub(crate) fn slice_tables(page: &Page<'_>, links: &Links) -> String {
    if page.slices.is_empty() {
        return String::new();
    }
    let mut doc = Doc::new(LIST_CAP);
    slices::add(&mut doc, page.slices);
    let mut tables = String::new();
    for block in &doc.blocks {
        tables += &blocks::render(block, links);
    }
    format!(
        "<section id=\"slices\" class=\"card\"><div class=\"unmoved\">{tables}</div>\
         <div class=\"moved\" hidden></div></section>\n"
    )
}

pub(crate) fn call_list(page: &Page<'_>, data: &Data) -> String {
    let mut heading = "Calls";
    let mut notes = "Credentials in known formats are masked.".to_owned();
    if page.kind == Kind::Compare {
        heading = "Calls on which contenders differ, or that all let through";
        if page.listed.len() == MAX_LISTED {
            notes += &format!(" The list stops at {MAX_LISTED} calls.");
        }
    } else if !page.lists_every_call() {
        notes += &format!(
            " Past {MAX_LISTED} calls the page lists only the misses and changes, as they are before the \
             slider is moved: {} of {} here. The counts are exact, over all calls.",
            page.listed.len(),
            page.dataset.rows.len()
        );
    }
    if let Some(chars) = data.cut_to {
        notes += &format!(" Texts are cut at {chars} characters.");
    }
    format!(
        r#"<h2 id="list-heading">{heading}</h2>
<noscript><p>The slider and the list of calls need scripts.</p></noscript>
<div id="list" hidden>
<div id="filters">
<input id="search" type="search" placeholder="Search ids, calls, rules and reasons" aria-label="Search calls" autocomplete="off">
<select id="only" aria-label="Which calls" autocomplete="off"></select>
<select id="tool" aria-label="Tool" autocomplete="off"><option value="">All tools</option></select>
<select id="tag" aria-label="Tag" autocomplete="off"><option value="">All tags</option></select>
<button id="cell" type="button" hidden></button>
</div>
<p class="note"><span id="found" role="status"></span> {notes}</p>
<div id="calls" class="card"></div>
<nav id="pager" aria-label="Pages of calls"><button id="previous" type="button">Previous</button><span id="rows"></span><button id="next" type="button">Next</button></nav>
</div>
"#
    )
}
