//! The way into the dataset: masks a call, drops it if it is known, and counts what happened.

use std::path::Path;

use super::Import;
use super::known::{Content, Known, MASKED_TAG};
use super::sources::Sources;
use crate::dataset::{Appender, Conversion, Duplicates, REFUSED_TAG, convert};
use crate::domain::Call;
use crate::error::{ErrorKind, Result};
use crate::text::{Access, secrets};

/// A call from a transcript or a log, ready to be added.
#[derive(Debug)]
pub(crate) struct Masked {
    pub call: Call<'static>,
    pub content: Content,
    /// Whether the dataset had the call when it was masked.
    was_known: bool,
}

impl Masked {
    pub(crate) fn tag_as_refused(&mut self) {
        self.call.add_tags(REFUSED_TAG);
    }
}

#[derive(Debug)]
pub(crate) struct Intake {
    pub import: Import,
    appender: Appender,
    known: Known,
}

impl Intake {
    pub(crate) fn open(output: &Path, sources: &Sources) -> Result<Self> {
        // A published set may hold one call under two ids, and its figures count both.
        let duplicates = if sources.sets.is_empty() {
            Duplicates::SameIdOrContent
        } else {
            Duplicates::SameId
        };
        // Transcripts and logs are private, and masking may have missed something.
        let appender = Appender::open(output, Access::Private, duplicates)?;
        Ok(Self {
            import: Import::default(),
            known: Known::of(appender.existing(), !sources.transcripts.is_empty())?,
            appender,
        })
    }

    /// This is the slow part, and runs in parallel. It gives `None` for an input that can't be read.
    ///
    /// The caller masks the task, since a prompt is best masked before it is cut.
    pub(crate) fn mask(&self, real: &Call<'_>, masked_task: Option<String>) -> Option<Masked> {
        let input = secrets::mask_json(&real.input)?;
        let mut call = Call::new(real.tool.to_string(), input);
        call.task = masked_task.map(Into::into);
        call.project = real.project.as_deref().map(secrets::mask).map(Into::into);
        let content = Content::of(&call).ok()?;
        let mut was_known = self.known.has_in_any_form(&content);
        if call.input != real.input || call.task != real.task || call.project != real.project {
            call.add_tags(MASKED_TAG);
            was_known |= self.known.has_in_any_form(&Content::of(real).ok()?);
        }
        Some(Masked {
            call,
            content,
            was_known,
        })
    }

    /// Adds the call unless it is known, and gives it its id either way.
    pub(crate) fn add(&mut self, masked: &mut Masked) -> Result<()> {
        masked.call.id = Some(self.known.id_for(&masked.content).into());
        if masked.was_known || self.known.has_identity(&masked.content) {
            self.import.duplicates += 1;
            return Ok(());
        }
        match self.appender.push(&masked.call) {
            Ok(true) => {
                self.known.insert(&masked.content);
                self.import.unlabelled += 1;
                self.import.masked += usize::from(masked.call.has_tag(MASKED_TAG));
                self.import.refused += usize::from(masked.call.has_tag(REFUSED_TAG));
            }
            Ok(false) => self.import.duplicates += 1,
            // One call that is too large for a dataset must not cost the others.
            Err(error) if error.kind() == ErrorKind::Input => self.import.oversized_rows += 1,
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Whether the dataset has this very call, so that its answers are of use.
    pub(crate) fn has_exactly(&self, masked: &Masked) -> bool {
        self.known.has_exactly(&masked.content)
    }

    /// Adds another set's calls as they are. Masking would change what its labels were given to.
    pub(crate) fn convert(&mut self, path: &Path, conversion: &Conversion) -> Result<()> {
        self.import.converted_sets += 1;
        convert(path, conversion, |call| {
            if self.appender.push(&call)? {
                self.import.unlabelled += usize::from(!call.want.is_labelled());
            } else {
                self.import.duplicates += 1;
            }
            Ok(())
        })
    }

    pub(crate) fn finish(mut self) -> Result<Import> {
        let appended = self.appender.finish()?;
        self.import.added = appended.added;
        self.import.kept = appended.kept;
        Ok(self.import)
    }
}
