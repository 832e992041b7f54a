//! Changes one call's label and tags in a dataset's file, and no other byte but for a new column's name.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::fields::has_column;
use super::reader::Layout;
use super::splice::{self, Splice};
use super::{Field, Format, Reader, json};
use crate::domain::{Call, Label};
use crate::error::{Error, Result, quoted};
use crate::text::{Access, Source, Span, Update, Version};

/// A dataset that is being labelled. It is read whole again only after another program has saved it.
#[derive(Debug)]
pub(crate) struct Editor {
    path: PathBuf,
    format: Format,
    reader: Reader,
    /// The version of the file that `reader` and `places` describe.
    version: Version,
    places: HashMap<String, Span>,
    /// Each call as it was when this editor first saw it or last set it. Any difference from this is
    /// somebody else's work.
    expected: HashMap<String, Labelled>,
    /// Names the file's content. Undoing a change brings back the number from before it.
    revision: u64,
    last_revision: u64,
}

#[derive(Debug, Clone, PartialEq)]
struct Labelled {
    fingerprint: u64,
    want: Label,
    tags: Vec<Cow<'static, str>>,
}

impl Labelled {
    fn of(call: &Call<'_>, printed_input: &str) -> Self {
        Self {
            fingerprint: call.fingerprint(printed_input),
            want: call.want,
            tags: call.tags.iter().map(|tag| tag.to_string().into()).collect(),
        }
    }
}

/// What [`Editor::undo`] needs to take one change back.
#[derive(Debug, Clone)]
pub(crate) struct Undo {
    id: String,
    before: Labelled,
    /// These turn the file at `revision_after` back into the one at `revision_before`.
    reversal: Vec<Splice>,
    revision_before: u64,
    revision_after: u64,
}

impl Editor {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let format = Format::of(path)?;
        let mut editor = Self {
            path: path.into(),
            format,
            version: Version::of(path),
            reader: Reader::new(Source::open(path)?, format)?,
            places: HashMap::default(),
            expected: HashMap::default(),
            revision: 0,
            last_revision: 0,
        };
        editor.find_calls()?;
        Ok(editor)
    }

    /// The call with this id, given or derived, as the file has it now.
    pub(crate) fn call(&mut self, id: &str) -> Result<Call<'static>> {
        let version = Version::of(&self.path);
        if version != self.version {
            self.read_again(Source::open(&self.path)?, version)?;
        }
        let written = self.reader.source.text_at(self.place(id)?)?;
        self.reader
            .parse(&written)
            .map_err(|_| self.reader.changed())
    }

    /// Gives the call this label and exactly these tags, and saves the file. It fails, and writes
    /// nothing, if another program has changed the call, its label or its tags.
    pub(crate) fn set(&mut self, id: &str, want: Label, tags: &[impl AsRef<str>]) -> Result<Undo> {
        let tags = Call::plain_tags(tags);
        let path = self.path.clone();
        Update::retrying(&path, Access::Usual, |update| {
            self.catch_up(update)?;
            self.relabel(update, id, want, &tags)
        })
    }

    /// Takes a change back. If the file is as that change left it, every byte is restored.
    pub(crate) fn undo(&mut self, undo: Undo) -> Result<()> {
        let path = self.path.clone();
        Update::retrying(&path, Access::Usual, |update| {
            self.catch_up(update)?;
            if self.revision == undo.revision_after {
                self.save(update, &undo.reversal)?;
                self.revision = undo.revision_before;
                self.expected.insert(undo.id.clone(), undo.before.clone());
            } else {
                self.relabel(update, &undo.id, undo.before.want, &undo.before.tags)?;
            }
            Ok(())
        })
    }

    fn relabel(
        &mut self,
        update: &Update<'_>,
        id: &str,
        want: Label,
        tags: &[Cow<'_, str>],
    ) -> Result<Undo> {
        let span = self.place(id)?;
        let written = update.source.text_at(span)?;
        let before = self.labelled(&written)?;
        if self.expected.get(id) != Some(&before) {
            let message = format!("another program has changed the call {}", quoted(id));
            return Err(Error::input(message)
                .at(update.source.place(span.start))
                .help("that change was kept. Run the command again to see it"));
        }
        let has_same_tags =
            tags.len() == before.tags.len() && tags.iter().all(|tag| before.tags.contains(tag));
        let new_want = (want != before.want).then_some(want);
        let new_tags = (!has_same_tags).then_some(tags);
        let changes = self.changes(span, &written, new_want, new_tags)?;

        let reversal = reversal_of(&changes, &update.source)?;
        let revision_before = self.revision;
        if new_want.is_some() || new_tags.is_some() {
            self.save(update, &changes)?;
            self.next_revision();
        }
        let relabelled = changes.last().expect("the call's own change comes last");
        let after = self.labelled(&relabelled.text)?;
        self.expected.insert(id.into(), after);
        Ok(Undo {
            id: id.into(),
            before,
            reversal,
            revision_before,
            revision_after: self.revision,
        })
    }

    /// The changes to the file that relabel the call `written`, in the file's order.
    fn changes(
        &self,
        span: Span,
        written: &str,
        want: Option<Label>,
        tags: Option<&[Cow<'_, str>]>,
    ) -> Result<Vec<Splice>> {
        let Layout::Sheet(sheet) = &*self.reader.layout else {
            let text = json::relabel(written, want, tags)?;
            return Ok(vec![Splice { span, text }]);
        };
        let mut changes = Vec::new();
        if tags.is_some() && !has_column(&sheet.table.header, Field::Tags) {
            changes.push(Splice {
                span: sheet.table.header_span,
                text: sheet.header_with(&self.reader.source, &[Field::Tags.name()])?,
            });
        }
        let text = sheet.relabel(written, want, tags)?;
        changes.push(Splice { span, text });
        Ok(changes)
    }

    fn save(&mut self, update: &Update<'_>, changes: &[Splice]) -> Result<()> {
        let old = &update.source;
        self.version = update.save(|out| splice::copy(old, 0..old.size(), changes, out))?;
        for change in changes.iter().rev() {
            for span in self.places.values_mut() {
                *span = change.moved(*span);
            }
        }
        let source = Source::open(&self.path)?;
        match self.format {
            // The header may have gained a column.
            Format::Table => self.reader = Reader::new(source, self.format)?,
            // Finding a document's calls again would be slow, and `places` has them.
            Format::Json | Format::JsonLines => self.reader.source = source,
        }
        Ok(())
    }

    fn catch_up(&mut self, update: &Update<'_>) -> Result<()> {
        if update.version == self.version {
            return Ok(());
        }
        self.read_again(update.source.clone(), update.version)
    }

    fn read_again(&mut self, source: Source, version: Version) -> Result<()> {
        self.reader = Reader::new(source, self.format)?;
        self.find_calls()?;
        self.version = version;
        self.next_revision();
        Ok(())
    }

    fn find_calls(&mut self) -> Result<()> {
        let mut found = Vec::new();
        let mut errors = self.reader.fold(
            |batch: &mut Vec<_>, span, call, input| {
                let labelled = Labelled::of(call, input);
                let id = call.id_given(labelled.fingerprint).into_owned();
                batch.push((id, span, labelled));
                Ok(())
            },
            |batch| found.extend(batch),
        )?;
        self.places.clear();
        for (id, span, labelled) in found {
            if self.places.insert(id.clone(), span).is_some() {
                let error = Error::input(format!("duplicate id {}", quoted(&id)));
                errors.add(span.start, error.help("give each call its own id"));
            }
            self.expected.entry(id).or_insert(labelled);
        }
        errors.check(&self.reader.source)
    }

    fn next_revision(&mut self) {
        self.last_revision += 1;
        self.revision = self.last_revision;
    }

    fn place(&self, id: &str) -> Result<Span> {
        match self.places.get(id) {
            Some(&span) => Ok(span),
            None => {
                Err(Error::input(format!("no call has the id {}", quoted(id)))
                    .at(self.path.display()))
            }
        }
    }

    fn labelled(&self, written: &str) -> Result<Labelled> {
        let call = self
            .reader
            .parse(written)
            .map_err(|_| self.reader.changed())?;
        Ok(Labelled::of(&call, &call.printed_input()?))
    }
}

/// The changes that take `changes` to `source` back.
fn reversal_of(changes: &[Splice], source: &Source) -> Result<Vec<Splice>> {
    let mut reversal = Vec::new();
    for change in changes {
        let mut span = change.span;
        for applied in changes.iter().rev() {
            span = applied.moved(span);
        }
        let text = source.text_at(change.span)?;
        reversal.push(Splice { span, text });
    }
    Ok(reversal)
}
