//! JSON text as jiter walks it. Replays spend half their time on JSON, and jiter is faster than serde_json.

use jiter::Jiter;

#[derive(Debug)]
pub struct JsonText<'a> {
    pub text: &'a str,
    /// Whether it may have `\uXXXX` or `\/`.
    pub(super) has_optional_escapes: bool,
    /// Python reads half a surrogate pair, and transcripts hold some. jiter does not, so it is shown this
    /// twin, which has private-use characters in their place.
    twin: Option<String>,
}

impl<'a> JsonText<'a> {
    pub fn new(text: &'a str) -> Self {
        let has_optional_escapes = has_optional_escapes(text.as_bytes());
        let has_surrogates =
            has_optional_escapes && (text.contains("\\ud") || text.contains("\\uD"));
        let twin = has_surrogates.then(|| text.replace("\\ud", "\\ue").replace("\\uD", "\\ue"));
        Self {
            text,
            has_optional_escapes,
            twin,
        }
    }

    /// Take values from [`Self::text`] at the places that this finds.
    pub fn parser(&self) -> Jiter<'_> {
        Jiter::new(self.parsed())
    }

    /// A string with its quotes, given the content that the parser found.
    pub(super) fn quoted(&self, content: &[u8]) -> &'a str {
        let start = content.as_ptr().addr() - self.parsed().as_ptr().addr();
        &self.text[start - 1..start + content.len() + 1]
    }

    fn parsed(&self) -> &[u8] {
        self.twin.as_deref().unwrap_or(self.text).as_bytes()
    }
}

/// Folded, not searched, so that it is vectorised.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn has_optional_escapes(text: &[u8]) -> bool {
    const BLOCK: usize = 32;
    #[inline(always)]
    fn within(bytes: &[u8]) -> bool {
        let is_one =
            |at: usize| (bytes[at - 1] == b'\\') & ((bytes[at] == b'u') | (bytes[at] == b'/'));
        (1..bytes.len()).fold(false, |found, at| found | is_one(at))
    }
    let Some(last) = text.len().checked_sub(BLOCK + 1) else {
        return within(text);
    };
    let mut found = within(&text[last..][..BLOCK + 1]);
    for block in 0..last.div_ceil(BLOCK) {
        found |= within(&text[block * BLOCK..][..BLOCK + 1]);
    }
    found
}
