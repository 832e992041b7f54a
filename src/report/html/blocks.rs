//! A [`Doc`](crate::report::Doc)'s blocks as HTML.

use super::text;
use crate::report::doc::{Block, Entry, Tone};

fn class(tone: Tone) -> &'static str {
    ["plain", "good", "warning", "bad"][tone as usize]
}

fn each<T>(items: &[T], render: impl Fn(&T) -> String) -> String {
    items.iter().map(render).collect()
}

fn verbatim(lines: &[String]) -> String {
    format!(
        "<pre tabindex=\"0\">{}</pre>",
        each(lines, |line| format!("<span>{}</span>", text(line)))
    )
}

pub fn render(block: &Block) -> String {
    match block {
        Block::Verdict(status, verdict) => {
            format!(
                "<h1><span class=\"status {0}\">{0}</span> {1}</h1>",
                status.name(),
                text(verdict)
            )
        }
        Block::Facts(facts) => {
            let fact = |(name, value): &(&str, String)| match *name {
                "" => format!("<dd>{}</dd>", text(value)),
                name => format!("<dt>{name}</dt><dd>{}</dd>", text(value)),
            };
            format!("<dl>{}</dl>", each(facts, fact))
        }
        Block::Heading(heading) => format!("<h2>{}</h2>", text(heading)),
        Block::Lines(lines) => each(lines, |(tone, line)| {
            format!("<p class=\"{}\">{}</p>", class(*tone), text(line))
        }),
        Block::Table(table) => {
            let head = each(&table.header, |name| {
                format!("<th scope=\"col\">{}</th>", text(name))
            });
            let rows = each(&table.rows, |row| {
                let cells = each(&row[1..], |cell| format!("<td>{}</td>", text(cell)));
                format!("<tr><th scope=\"row\">{}</th>{cells}</tr>", text(&row[0]))
            });
            format!(
                "<div class=\"wide\"><table><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table></div>"
            )
        }
        Block::Entries(entries) => {
            let entry = |Entry {
                             tone,
                             head,
                             details,
                         }: &Entry| {
                let details = each(details, |detail| format!("<code>{}</code>", text(detail)));
                format!(
                    "<li><b class=\"{}\">{}</b>{details}</li>",
                    class(*tone),
                    text(head)
                )
            };
            format!(
                "<ul class=\"entries\" tabindex=\"0\">{}</ul>",
                each(entries, entry)
            )
        }
        Block::Verbatim(lines) => verbatim(lines),
        Block::Commands(lead, commands) => format!("<p>{}</p>{}", text(lead), verbatim(commands)),
    }
}
