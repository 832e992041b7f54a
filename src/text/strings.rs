//! A list of many short texts in one allocation. For a million ids it takes a third of the memory
//! that a `Vec` of boxed strings does.

#[derive(Debug, Default, Clone)]
pub(crate) struct Strings {
    text: String,
    /// Where each item ends in `text`. The next one starts there.
    ends: Vec<usize>,
}

impl Strings {
    pub(crate) fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.ends.push(self.text.len());
    }

    pub(crate) fn append(&mut self, other: &Self) {
        let offset = self.text.len();
        self.text.push_str(&other.text);
        self.ends.extend(other.ends.iter().map(|end| end + offset));
    }

    pub(crate) fn get(&self, index: usize) -> &str {
        let start = if index == 0 { 0 } else { self.ends[index - 1] };
        &self.text[start..self.ends[index]]
    }
}
