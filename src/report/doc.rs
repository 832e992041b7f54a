//! A report's words, before any layout. All text in it is raw: each format makes it inert.

use crate::pipeline::Status;
use crate::subject::Fact;
use crate::text::secrets;
use crate::text::words::masked;

#[derive(Debug, Clone)]
pub(crate) struct Doc {
    pub blocks: Vec<Block>,
    pub cap: Cap,
}

/// Where a report's lists stop.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Cap {
    pub items: usize,
    /// What shows the rest.
    pub for_all: &'static str,
}

impl Cap {
    /// In a format whose lists `--all` lengthens.
    pub(crate) const fn at(items: usize) -> Self {
        let for_all = "--all";
        Self { items, for_all }
    }

    /// In a format whose lists it doesn't.
    pub(crate) const fn fixed(items: usize) -> Self {
        let for_all = "--all in the terminal";
        Self { items, for_all }
    }
}

#[derive(Debug, Clone)]
pub(crate) enum Block {
    Verdict(Status, String),
    Facts(Vec<Fact>),
    Heading(String),
    Lines(Vec<(Tone, String)>),
    Table(Table),
    Entries(Vec<Entry>),
    /// Lines whose spacing matters.
    Verbatim(Vec<String>),
    /// A sentence, and the commands that it leads to.
    Commands(String, Vec<String>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tone {
    Plain,
    Good,
    Warning,
    Bad,
}

/// The first column is text, and the others are right-aligned.
#[derive(Debug, Clone, Default)]
pub(crate) struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

/// One item of a list: a headline and its details.
#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub tone: Tone,
    pub head: String,
    pub details: Vec<String>,
}

impl Block {
    /// The block with the credentials in it masked.
    pub(crate) fn masked(mut self) -> Self {
        if let Self::Verbatim(lines) = &mut self {
            // These lines are one text, and a private key spans several.
            *lines = secrets::mask(&lines.join("\n"))
                .split('\n')
                .map(String::from)
                .collect();
        }
        let texts: Vec<&mut String> = match &mut self {
            Self::Verdict(_, text) | Self::Heading(text) => vec![text],
            Self::Facts(facts) => facts.iter_mut().map(|(_, text)| text).collect(),
            Self::Lines(lines) => lines.iter_mut().map(|(_, text)| text).collect(),
            Self::Table(table) => table
                .header
                .iter_mut()
                .chain(table.rows.iter_mut().flatten())
                .collect(),
            Self::Entries(entries) => entries
                .iter_mut()
                .flat_map(|entry| std::iter::once(&mut entry.head).chain(&mut entry.details))
                .collect(),
            Self::Commands(lead, commands) => std::iter::once(lead).chain(commands).collect(),
            Self::Verbatim(_) => Vec::new(),
        };
        for text in texts {
            *text = masked(text);
        }
        self
    }
}

impl Table {
    pub(crate) fn new<S: ToString>(header: impl IntoIterator<Item = S>) -> Self {
        Self {
            header: header.into_iter().map(|name| name.to_string()).collect(),
            rows: Vec::new(),
        }
    }
}

impl Doc {
    pub(crate) fn new(cap: Cap) -> Self {
        Self {
            blocks: Vec::new(),
            cap,
        }
    }

    pub(crate) fn add(&mut self, block: Block) {
        self.blocks.push(block);
    }

    pub(crate) fn heading(&mut self, text: impl Into<String>) {
        self.add(Block::Heading(text.into()));
    }

    /// Adds a line, to the paragraph above if there is one.
    pub(crate) fn line(&mut self, tone: Tone, text: impl Into<String>) {
        match self.blocks.last_mut() {
            Some(Block::Lines(lines)) => lines.push((tone, text.into())),
            _ => self.paragraph(tone, text),
        }
    }

    pub(crate) fn paragraph(&mut self, tone: Tone, text: impl Into<String>) {
        self.add(Block::Lines(vec![(tone, text.into())]));
    }

    pub(crate) fn commands(
        &mut self,
        lead: impl Into<String>,
        commands: impl IntoIterator<Item = String>,
    ) {
        self.add(Block::Commands(lead.into(), commands.into_iter().collect()));
    }

    /// Lists the first entries of `total`. Only those that are shown get built.
    pub(crate) fn list(&mut self, total: usize, entries: impl IntoIterator<Item = Entry>) {
        let shown: Vec<Entry> = entries.into_iter().take(self.cap.items).collect();
        let hidden = total - shown.len();
        self.add(Block::Entries(shown));
        self.mention_hidden(hidden);
    }

    /// Lists `items` under `heading`, unless there are none.
    pub(crate) fn section<T>(
        &mut self,
        heading: impl Into<String>,
        items: &[T],
        entry: impl Fn(&T) -> Entry,
    ) {
        if !items.is_empty() {
            self.heading(heading);
            self.list(items.len(), items.iter().map(entry));
        }
    }

    pub(crate) fn mention_hidden(&mut self, hidden: usize) {
        if hidden > 0 {
            self.paragraph(
                Tone::Plain,
                format!("… and {hidden} more ({} shows them)", self.cap.for_all),
            );
        }
    }

    /// Says the verdict of a check again, since the end of a long log is what gets read.
    pub(crate) fn repeat_verdict(&mut self) {
        if let Some(Block::Verdict(Status::Unchecked, _)) = self.blocks.first() {
            return;
        }
        self.blocks.extend(self.blocks.first().cloned());
    }

    pub(crate) fn verdict(&self) -> &str {
        match self.blocks.first() {
            Some(Block::Verdict(_, text)) => text,
            Some(Block::Lines(lines)) => &lines[0].1,
            _ => "",
        }
    }
}
