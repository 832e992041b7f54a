//! Turns what a report's words name, such as `#33` or a pair of contenders, into links to the list of calls.

use foldhash::HashMap;
use maud::{Markup, html};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::page::Page;
use crate::report::section::calls;
use crate::text::inert;

#[derive(Debug, Default)]
pub(super) struct Links {
    /// The address for each listed call, by the name that reports give it.
    calls: HashMap<String, String>,
    longest_name: usize,
    /// What stands in place of a whole cell or sentence.
    whole: HashMap<String, Markup>,
}

impl Links {
    pub(super) fn to(page: &Page<'_>) -> Self {
        let mut links = Self::default();
        for &call in &page.listed {
            let id = page.dataset.id(call);
            let name = calls::name(id);
            let address = if links.calls.contains_key(&name) {
                // Long ids are cut, and these were cut to the same name. A search finds them all.
                format!("#search={}", encode(name.trim_end_matches('…')))
            } else {
                format!("#call={}", encode(id))
            };
            links.longest_name = links.longest_name.max(name.len());
            links.calls.insert(name, address);
        }
        for (text, contenders) in &page.named {
            let markup = match contenders[..] {
                [first, second] => html! {
                    (text) " "
                    a href={ "#pair=" (first + 1) "," (second + 1) "&only=differing" } { "Show where they differ" }
                },
                _ => picker(contenders[0], text),
            };
            links.whole.insert(text.clone(), markup);
        }
        links
    }

    pub(super) fn render(&self, text: &str) -> Markup {
        if let Some(markup) = self.whole.get(text) {
            return markup.clone();
        }
        let mut found = Vec::new();
        let mut written = 0;
        for (start, _) in text.match_indices('#') {
            let starts_a_word = start == 0 || text[..start].ends_with([' ', '(']);
            if start >= written
                && starts_a_word
                && let Some((name, address)) = self.name_at_start(&text[start..])
            {
                found.push((&text[written..start], name, address));
                written = start + name.len();
            }
        }
        html! {
            @for (before, name, address) in found { (before) a href=(address) { (name) } }
            (text[written..])
        }
    }

    /// An id may hold spaces and punctuation, so the longest name that fits is taken.
    fn name_at_start(&self, text: &str) -> Option<(&String, &String)> {
        for end in (1..=self.longest_name.min(text.len())).rev() {
            if let Some((name, rest)) = text.split_at_checked(end)
                && (rest.is_empty() || rest.starts_with([' ', ')', ',', ';', ':', '.']))
                && let Some(found) = self.calls.get_key_value(name)
            {
                return Some(found);
            }
        }
        None
    }
}

/// A box that makes a contender one of the pair that the list shows.
pub(super) fn picker(contender: usize, text: &str) -> Markup {
    html! { label { input.pick type="checkbox" value=(contender + 1) autocomplete="off" hidden; " " (text) } }
}

/// Text as the list shows it, percent-encoded for an address.
fn encode(text: &str) -> String {
    utf8_percent_encode(&inert::visible(text, &[]), NON_ALPHANUMERIC).to_string()
}
