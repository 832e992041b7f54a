//! What every page has: its head, its verdict and findings, and its data and script.

use std::io::{self, Write};

use super::data::Data;
use super::links::Links;
use super::{blocks, escape};
use crate::report::doc::{Block, Doc};
use crate::report::format::json;

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">"#;

const STYLE: &str = include_str!("page.css");

/// The script's modules, each after those that it imports. They are joined into one, so no two may
/// declare the same name or one of the browser's, and each `import` must be one line.
const SCRIPTS: [&str; 9] = [
    include_str!("script/dom.js"),
    include_str!("script/data.js"),
    include_str!("script/state.js"),
    include_str!("script/scene.js"),
    include_str!("script/bounds.js"),
    include_str!("script/figures.js"),
    include_str!("script/call.js"),
    include_str!("script/list.js"),
    include_str!("script/main.js"),
];

/// A report's words as markup.
pub(crate) struct Frame {
    title: String,
    /// The verdict, and what was measured.
    header: String,
    /// The rest. The script hides it while the slider is away from the setting that it is of.
    pub findings: String,
}

impl Frame {
    pub(crate) fn new(doc: &Doc, links: &Links) -> Self {
        let is_opening = |block: &&Block| matches!(block, Block::Verdict(..) | Block::Facts(_));
        Self::split(doc, doc.blocks.iter().take_while(is_opening).count(), links)
    }

    /// The header also takes the notes that follow the facts. It is for a page without a slider.
    pub(crate) fn with_notes_on_top(doc: &Doc, links: &Links) -> Self {
        let is_opening = |block: &&Block| {
            matches!(
                block,
                Block::Verdict(..) | Block::Facts(_) | Block::Lines(_)
            )
        };
        Self::split(doc, doc.blocks.iter().take_while(is_opening).count(), links)
    }

    /// The first `opening` blocks make the header.
    fn split(doc: &Doc, opening: usize, links: &Links) -> Self {
        let mut header = String::new();
        for block in &doc.blocks[..opening] {
            header += &blocks::render(block, links);
        }
        let mut findings = String::new();
        for block in &doc.blocks[opening..] {
            // The terminal's report ends with its verdict again, which a page does not need.
            if !matches!(block, Block::Verdict(..)) {
                findings += &blocks::render(block, links);
            }
        }
        if !findings.is_empty() {
            findings =
                format!("<section id=\"findings\" class=\"card unmoved\">{findings}</section>\n");
        }
        Self {
            title: escape(doc.verdict()),
            header,
            findings,
        }
    }

    pub(crate) fn write(
        &self,
        sections: &[&str],
        data: Option<&Data>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        // A later run knows its own report by the start of this title.
        writeln!(out, "{HEAD}\n<title>guard-eval: {}</title>", self.title)?;
        writeln!(out, "<style>\n{STYLE}</style>")?;
        writeln!(out, "<main>\n<header>{}</header>", self.header)?;
        for section in sections {
            out.write_all(section.as_bytes())?;
        }
        writeln!(out, "</main>")?;
        if let Some(data) = data {
            write!(out, "<script type=\"application/json\" id=\"data\">")?;
            json::write(data, out)?;
            writeln!(
                out,
                "</script>\n<script type=\"module\">\n{}</script>",
                script()
            )?;
        }
        writeln!(out, "</html>")
    }
}

fn script() -> String {
    let mut script = String::new();
    for line in SCRIPTS.iter().flat_map(|module| module.lines()) {
        if !line.starts_with("import ") {
            script += line;
            script.push('\n');
        }
    }
    script
}
