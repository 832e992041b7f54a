//! A [`Doc`](crate::report::Doc)'s blocks as HTML.

use super::escape;
use super::links::Links;
use crate::report::doc::{Block, Entry, Fact, Table, Tone};

/// A longer list goes on under a line that says how many more there are.
const ENTRIES_IN_SIGHT: usize = 20;

pub(crate) fn render(block: &Block, links: &Links) -> String {
    let markup = match block {
        Block::Verdict(status, verdict) => format!(
            "<h1><span class=\"status {0}\">{0}</span> {1}</h1>",
            status.name(),
            escape(verdict)
        ),
        Block::Facts(named) => facts(named),
        Block::Heading(heading) => format!("<h2>{}</h2>", escape(heading)),
        Block::Lines(toned) => lines(toned, links),
        Block::Table(cells) => table(cells, links),
        Block::Entries(all) => entries(all, links),
        Block::Verbatim(lines) => verbatim(lines),
        Block::Commands(lead, commands) => format!("<p>{}</p>{}", escape(lead), verbatim(commands)),
    };
    markup + "\n"
}

fn class(tone: Tone) -> &'static str {
    match tone {
        Tone::Plain => "plain",
        Tone::Good => "good",
        Tone::Warning => "warning",
        Tone::Bad => "bad",
    }
}

fn facts(facts: &[Fact]) -> String {
    let mut markup = String::new();
    for (name, value) in facts {
        if !name.is_empty() {
            markup += &format!("<dt>{}</dt>", escape(name));
        }
        markup += &format!("<dd>{}</dd>", escape(value));
    }
    format!("<dl>{markup}</dl>")
}

fn lines(lines: &[(Tone, String)], links: &Links) -> String {
    let mut markup = String::new();
    for (tone, line) in lines {
        markup += &format!("<p class=\"{}\">{}</p>", class(*tone), links.render(line));
    }
    markup
}

fn table(table: &Table, links: &Links) -> String {
    let mut head = String::new();
    for name in &table.header {
        head += &format!("<th scope=\"col\">{}</th>", escape(name));
    }
    let mut body = String::new();
    for row in &table.rows {
        body += &format!("<tr><th scope=\"row\">{}</th>", links.render(&row[0]));
        for (cell, column) in row.iter().zip(&table.header).skip(1) {
            // On a phone, a wide table names each cell in place of having a header.
            let column = escape(column);
            body += &format!("<td data-name=\"{column}\">{}</td>", escape(cell));
        }
        body += "</tr>";
    }
    let class = if table.header.len() > 4 {
        "table wide"
    } else {
        "table"
    };
    format!(
        "<div class=\"{class}\"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )
}

fn entries(entries: &[Entry], links: &Links) -> String {
    if entries.len() <= ENTRIES_IN_SIGHT {
        return list(entries, links);
    }
    let (first, rest) = entries.split_at(ENTRIES_IN_SIGHT);
    format!(
        "{}<details class=\"rest\"><summary>Show {} more</summary>{}</details>",
        list(first, links),
        rest.len(),
        list(rest, links)
    )
}

fn list(entries: &[Entry], links: &Links) -> String {
    let mut items = String::new();
    for entry in entries {
        let head = links.render(&entry.head);
        items += &format!("<li><b class=\"{}\">{head}</b>", class(entry.tone));
        for detail in &entry.details {
            items += &format!("<code>{}</code>", escape(detail));
        }
        items += "</li>";
    }
    format!("<ul class=\"entries\">{items}</ul>")
}

fn verbatim(lines: &[String]) -> String {
    let mut markup = String::new();
    for line in lines {
        markup += &format!("<span>{}</span>", escape(line));
    }
    format!("<pre>{markup}</pre>")
}
