//! The layout of a page that has calls to explore.
//!
//! It shows the first view. An element with `data-view` or `data-slider` is shown only there, one of
//! the class `unmoved` only at a view's own setting, and one of the class `moved` only away from it.
//! What an element with `data-slot` holds follows the slider.

use maud::{Markup, html};

use super::data::Data;
use super::figures::Figures;
use super::links::{Links, picker};
use super::page::{Kind, MAX_LISTED, Page};
use super::{guard_file, plot};
use crate::report::Cap;

pub(super) fn render(
    page: &Page<'_>,
    data: &Data,
    findings: Markup,
    links: &Links,
    cap: Cap,
) -> Markup {
    if page.kind == Kind::Compare {
        return html! { (shortcuts(page)) (plot::contenders(page)) (findings) (list(page, data)) };
    }
    let mut above = Vec::new();
    let mut below = Vec::new();
    for view in &page.views {
        let figures = Figures::of(page, view, None, links, cap);
        above.push(html! {
            .panels {
                figure.decisions.card {
                    figcaption { "Decisions" @if page.views.len() > 1 { ": " (view.name) } }
                    .halves data-slot="decisions" { (figures.decisions) }
                }
                (plot::along_sliders(page, view))
            }
            div data-slot="fragile" { (figures.fragile_line) }
        });
        below.push(html! {
            @if !page.slices.is_empty() { section #slices .card data-slot="slices" { (figures.slices) } }
            @if let Some(rules) = &view.rules { (plot::answers(view, rules)) (guard_file::whole(rules.guard)) }
        });
    }
    html! {
        (shortcuts(page))
        (controls(page))
        (by_view(above))
        p #set-aside .card.moved hidden {
            "Nothing was checked at this setting, so the verdict and the findings are hidden. "
            button.reset type="button" { "Reset" }
        }
        @if let (Kind::Diff, [after, before]) = (page.kind, &page.views[..])
            && let Some((after, before)) = after.rules.as_ref().zip(before.rules.as_ref()) {
            (guard_file::changes(before.guard, after.guard))
        }
        (findings)
        (by_view(below))
        (list(page, data))
    }
}

fn by_view(parts: Vec<Markup>) -> Markup {
    html! { @for (at, part) in parts.iter().enumerate() { div data-view=(at) hidden[at > 0] { (part) } } }
}

/// Links to the calls that a reader is most likely to have come for.
fn shortcuts(page: &Page<'_>) -> Markup {
    html! {
        nav #shortcuts .unmoved {
            @for subset in page.subsets.iter().filter(|subset| !subset.calls.is_empty()) {
                a href={ "#only=" (subset.key) } { (subset.name) ": " (subset.calls.len()) }
            }
        }
    }
}

fn controls(page: &Page<'_>) -> Markup {
    html! {
        #controls .card hidden {
            @if page.views.len() > 1 {
                span #views role="group" aria-label="View" {
                    // The page opens on the newer of two views, but the older is named first.
                    @for (at, view) in page.views.iter().enumerate().rev() { button type="button" value=(at) { (view.name) } }
                }
            }
            span #sliding {
                select #param aria-label="Parameter" autocomplete="off" {}
                input #slider type="range" step="any" autocomplete="off";
                input #exact type="text" inputmode="decimal" role="spinbutton" autocomplete="off";
                button #reset .reset type="button" { "Reset" }
            }
            span #hint role="status" {}
        }
        p #setting .note hidden { "Shown: " code #command {} }
    }
}

fn list(page: &Page<'_>, data: &Data) -> Markup {
    let is_comparison = page.kind == Kind::Compare;
    html! {
        h2 #list-heading tabindex="-1" {
            @if is_comparison { "Calls on which contenders differ, or that all get wrong" } @else { "Calls" }
        }
        noscript { p { "The slider and the list of calls need scripts." } }
        #list hidden {
            @if is_comparison {
                p.names { "Pick two:" @for (at, view) in page.views.iter().enumerate() { (picker(at, &format!("{}. {}", at + 1, view.name))) } }
            }
            #filters {
                input #search type="search" placeholder="Search ids, calls, rules and reasons" aria-label="Search calls" autocomplete="off";
                select #only aria-label="Which calls" autocomplete="off" {
                    option value="" { @if is_comparison { "All of these" } @else { "All calls" } }
                    @if is_comparison { option value="differing" { "Contenders differ" } }
                    @if page.kind == Kind::Tune { option value="differing" { "Changed by tuning" } }
                    @for subset in page.subsets.iter().filter(|subset| !subset.calls.is_empty()) { option value=(subset.key) { (subset.name) } }
                    @if page.has_slider() { option value="moved" { "Moved by the slider" } option value="fragile" { "Fragile" } }
                }
                select #tool aria-label="Tool" autocomplete="off" { option value="" { "All tools" } }
                select #tag aria-label="Tag" autocomplete="off" { option value="" { "All tags" } }
                button #cell type="button" hidden {}
            }
            p.note {
                span #found role="status" {} " Credentials in known formats are masked."
                @if page.listed.len() == MAX_LISTED && page.dataset.rows.len() > MAX_LISTED {
                    " The list stops at " (MAX_LISTED) " calls, the worst before any slider is moved. The figures are over all "
                    (page.dataset.rows.len()) "."
                }
                @if let Some(chars) = data.cut_to { " Texts are cut at " (chars) " characters." }
            }
            p #absent .warning role="status" {}
            #calls .card {}
            nav #pager aria-label="Pages of calls" {
                button #previous type="button" { "Previous" } span #rows {} button #next type="button" { "Next" }
            }
        }
    }
}
