//! Turns the names of calls in a report's words, such as `#33`, into links to the list of calls.

use foldhash::HashMap;

use super::escape;
use super::page::Page;
use crate::report::section::calls;
use crate::text::inert;

#[derive(Debug, Default)]
pub(crate) struct Links {
    /// The address for each listed call, by the name that reports give it.
    addresses: HashMap<String, String>,
    longest_name: usize,
}

impl Links {
    pub(crate) fn to(page: &Page<'_>) -> Self {
        let mut links = Self::default();
        for &call in &page.listed {
            let id = page.dataset.id(call);
            let name = calls::name(id);
            let address = if links.addresses.contains_key(&name) {
                // Long ids are cut, and these were cut to the same name. A search finds them all.
                format!("#search={}", encode(name.trim_end_matches('…')))
            } else {
                format!("#search=%23{0}&amp;call={0}", encode(id))
            };
            links.longest_name = links.longest_name.max(name.len());
            links.addresses.insert(name, address);
        }
        links
    }

    /// `text` as markup.
    pub(crate) fn render(&self, text: &str) -> String {
        let mut markup = String::new();
        let mut written = 0;
        for (start, _) in text.match_indices('#') {
            let starts_a_word = start == 0 || text[..start].ends_with([' ', '(']);
            if start < written || !starts_a_word {
                continue;
            }
            if let Some((name, address)) = self.name_at_start(&text[start..]) {
                markup += &escape(&text[written..start]);
                markup += &format!("<a href=\"{address}\">{}</a>", escape(name));
                written = start + name.len();
            }
        }
        markup + &escape(&text[written..])
    }

    /// An id may hold spaces and punctuation, so the longest name that fits is taken.
    fn name_at_start(&self, text: &str) -> Option<(&String, &String)> {
        for end in (1..=self.longest_name.min(text.len())).rev() {
            if let Some((name, rest)) = text.split_at_checked(end)
                && (rest.is_empty() || rest.starts_with([' ', ')', ',', ';', ':', '.']))
                && let Some(found) = self.addresses.get_key_value(name)
            {
                return Some(found);
            }
        }
        None
    }
}

/// Text as the list shows it, percent-encoded for an address.
fn encode(text: &str) -> String {
    let mut encoded = String::new();
    for byte in inert::visible(text, &[]).bytes() {
        if byte.is_ascii_alphanumeric() {
            encoded.push(char::from(byte));
        } else {
            encoded += &format!("%{byte:02X}");
        }
    }
    encoded
}
