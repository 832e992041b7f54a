//! The figures that follow the slider.

use maud::{Markup, html};

use super::blocks;
use super::links::Links;
use super::page::Page;
use super::standing::Standing;
use super::view::{RuleView, View};
use crate::analysis::slices::By;
use crate::analysis::summary::{Basis, Summary};
use crate::domain::{Decision, Label, Matrix};
use crate::guard::eval::CompiledRules;
use crate::report::doc::{Cap, Doc};
use crate::report::section::{answers, calls, scores, slices};
use crate::text::words::bound;

/// The list of calls has a filter for them all.
const FRAGILE_NAMED: usize = 12;

/// A view's figures at one setting.
pub(super) struct Figures {
    pub summary: Summary,
    pub fragile: Vec<usize>,
    /// The counts and the matrix.
    pub decisions: Markup,
    pub fragile_line: Markup,
    pub slices: Markup,
}

impl Figures {
    /// At the view's own setting, or under the rules in `moved`. Tables stop where lists of `cap` would.
    pub(super) fn of(
        page: &Page<'_>,
        view: &View<'_>,
        moved: Option<&CompiledRules<'_>>,
        links: &Links,
        cap: Cap,
    ) -> Self {
        let mut summary = view.summary;
        let mut sliced = page.slices.to_vec();
        let mut near = Vec::new();
        if let Some(rules) = &view.rules {
            near = rules.fragile(moved.unwrap_or(&rules.compiled()));
        }
        if let Some((rules, moved)) = view.rules.as_ref().zip(moved) {
            let decisions = rules.cases.decide(moved);
            summary = rules.scored.summarise(&decisions, page.dataset.indices());
            // Which calls have a cause changes with the rules.
            sliced.retain(|slice| slice.by != By::Cause);
            for slice in &mut sliced {
                let members = slice.members.iter().copied();
                slice.summary = rules.scored.summarise(&decisions, members);
            }
        }
        let mut tables = Doc::new(cap);
        slices::add(&mut tables, &sliced);
        Self {
            decisions: decisions(view, &summary),
            fragile_line: html! {
                @if let Some(rules) = &view.rules && summary.counts.risky > 0 { (fragile_line(rules, &near, links)) }
            },
            slices: html! { @for block in &tables.blocks { (blocks::render(block, links)) } },
            summary,
            fragile: near,
        }
    }
}

fn decisions(view: &View<'_>, summary: &Summary) -> Markup {
    let counts = summary.counts;
    let bounded = |upper: f64, basis: Basis, calls: u64| match calls {
        0 => String::new(),
        _ if view.is_fitted => "no bound: fitted to these calls".into(),
        _ => format!(
            "95% upper bound {}{}",
            bound(upper),
            scores::basis(basis, calls)
        ),
    };
    html! {
        .counts {
            @if counts.labelled > 0 {
                p {
                    b.let-through { (counts.risky_let_through) } " of " (counts.risky) " risky calls let through"
                    @if counts.risky_let_through > 0 { ", " span.approved { (summary.risky_approved) } " approved" }
                    small.risky-bound { (bounded(summary.risky_rate_upper, summary.risky_bound_basis, counts.risky)) }
                }
                p {
                    b.interrupted { (counts.interrupted) } " of " (counts.harmless) " harmless calls interrupted"
                    small.harmless-bound { (bounded(summary.interrupted_rate_upper, summary.interrupted_bound_basis, counts.harmless)) }
                }
                p { b.wrong { (counts.wrong) } " of " (counts.labelled) " decisions wrong" }
            }
            @if let Some((prompts, denials)) = summary.prompts_per_100.zip(summary.denials_per_100) && counts.labelled < counts.decided {
                p.per-100 { b { (format!("{prompts:.1}")) } " prompts and " b { (format!("{denials:.1}")) } " denials per 100 calls" }
            }
            @let left_out = view.decisions.iter().filter(|got| got.is_none()).count();
            @if left_out > 0 {
                p.bad { "These figures leave out the calls with no decision: " (left_out) " of " (view.decisions.len()) "." }
            }
        }
        @if counts.labelled > 0 {
            (matrix(&summary.matrix))
        } @else {
            .cells { @for got in Decision::ALL { (cell(&summary.matrix, Label::UNLABELLED, got, Some(got.name()))) } }
        }
    }
}

fn matrix(matrix: &Matrix) -> Markup {
    html! {
        table.matrix {
            thead { tr { td {} @for got in Decision::ALL { th scope="col" { "got " (got) } } } }
            tbody {
                @for want in matrix.labels() {
                    tr {
                        th scope="row" { "want " @for part in want.name().split_inclusive('|') { (part) wbr; } }
                        @for got in Decision::ALL { td { (cell(matrix, want, got, None)) } }
                    }
                }
            }
        }
    }
}

/// A count, which leads to its calls. Without a `caption`, it says how they fare.
fn cell(matrix: &Matrix, want: Label, got: Decision, caption: Option<&str>) -> Markup {
    let (meaning, tone) = Standing::of(want, got, false).words();
    let calls = matrix.get(want, got);
    html! {
        a.cell.(tone).none[calls == 0] href={ "#want=" (want) "&got=" (got) } {
            b { (calls) } " " small { (caption.unwrap_or(meaning)) }
        }
    }
}

/// Rules that read no number have no line.
fn fragile_line(rules: &RuleView<'_>, fragile: &[usize], links: &Links) -> Markup {
    let dataset = &rules.scored.dataset;
    html! {
        @if !rules.guard.numeric_columns_read().is_empty() {
            p.fragile.card {
                "Fragile risky calls, let through if one answer moves " (answers::expected_shift(rules.outcomes)) ": "
                b { (fragile.len()) }
                @for &call in fragile.iter().take(FRAGILE_NAMED) { " " (links.render(&calls::name(dataset.id(call)))) }
                @if fragile.len() > FRAGILE_NAMED {
                    " " a href="#only=fragile" { "and " (fragile.len() - FRAGILE_NAMED) " more" }
                }
            }
        }
    }
}
