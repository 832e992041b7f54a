//! The way into the dataset: masks a call, drops it if it is known, and counts what happened.

use std::path::{Path, PathBuf};

use super::Import;
use crate::agent::Skip;
use crate::dataset::{Appender, Content, Conversion, Known, REFUSED_TAG, Trace, convert};
use crate::domain::Call;
use crate::error::{Error, ErrorKind, MAX_LISTED, Result, quoted};
use crate::text::{Access, secrets};

const MASKED_TAG: &str = "masked";
const PREVIEW_CHARS: usize = 40;

/// A call from a transcript or a log, ready to be added.
#[derive(Debug)]
pub(super) struct Masked {
    pub call: Call<'static>,
    pub content: Content,
    /// A dataset may have the call as it really was, if it was not masked when it was added.
    real_content: Content,
}

impl Masked {
    /// This is the slow part, and runs in parallel. It gives `None` for an input that can't be read.
    ///
    /// The caller masks the task, since a prompt is best masked before it is cut.
    pub(super) fn of(real: &Call<'_>, masked_task: Option<String>) -> Option<Self> {
        let mut call = real.clone().into_owned();
        call.input = secrets::mask_json(&real.input)?.into();
        call.task = masked_task.map(Into::into);
        call.project = real.project.as_deref().map(secrets::mask).map(Into::into);
        call.cwd = real.cwd.as_deref().map(secrets::mask).map(Into::into);
        let content = Content::of(&call).ok()?;
        let mut real_content = content;
        if call.input != real.input || call.task != real.task || call.project != real.project {
            call.add_tags(MASKED_TAG);
            real_content = Content::of(real).ok()?;
        }
        Some(Self {
            call,
            content,
            real_content,
        })
    }

    /// The dataset's copy of this call, masked or not.
    pub(super) fn stored_in<'a>(&self, known: &'a Known) -> Option<&'a Trace> {
        let masked = known.with_content(self.content);
        masked.or_else(|| known.with_content(self.real_content))
    }
}

#[derive(Debug)]
pub(super) struct Intake {
    pub import: Import,
    appender: Appender,
}

impl Intake {
    pub(super) fn open(output: &Path) -> Result<Self> {
        Ok(Self {
            import: Import::default(),
            // Transcripts and logs are private, and masking may have missed something.
            appender: Appender::open(output, Access::Private)?,
        })
    }

    pub(super) fn known(&self) -> &Known {
        self.appender.known()
    }

    /// Adds the call from `path` unless it is known, and gives it its id either way.
    pub(super) fn add(&mut self, masked: &mut Masked, path: &Path) -> Result<()> {
        let known = self.known();
        masked.call.id = Some(known.id_for(masked.content).into());
        if masked.stored_in(known).is_some() {
            self.import.duplicates += 1;
            return Ok(());
        }
        match self.appender.push(&masked.call) {
            Ok(true) => {
                self.import.unlabelled += 1;
                self.import.masked += usize::from(masked.call.has_tag(MASKED_TAG));
                self.import.refused += usize::from(masked.call.has_tag(REFUSED_TAG));
            }
            Ok(false) => self.import.duplicates += 1,
            // One call that is too large for a dataset must not cost the others.
            Err(error) if error.kind() == ErrorKind::Input => {
                self.import.skip(Skip::Oversized, path, None);
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Adds other sets' calls as they are. Masking would change what their labels were given to.
    pub(super) fn convert(&mut self, paths: &[PathBuf], conversion: &Conversion) -> Result<()> {
        self.import.converted_sets = paths.len();
        let mut conflicts = Vec::new();
        convert(paths, conversion, |mut call| {
            let mut is_added = self.appender.push(&call)?;
            if !is_added && let Some(id) = self.known().id_apart(&call)? {
                call.id = Some(id.into());
                is_added = self.appender.push(&call)?;
            }
            if is_added {
                self.import.unlabelled += usize::from(!call.want.is_labelled());
            } else {
                self.import.duplicates += 1;
                conflicts.extend(self.label_conflict(&call)?);
            }
            Ok(())
        })?;
        let unlisted = conflicts.len().saturating_sub(MAX_LISTED);
        conflicts.truncate(MAX_LISTED);
        if let Some(last) = conflicts.pop() {
            conflicts.push(last.help(
                "to take the new label, delete the earlier call. To keep the earlier one, correct \
                 the set. Or import into a new file",
            ));
        }
        Error::gather(conflicts, unlisted)
    }

    /// Either of two labels may be the correction, so neither is dropped in favour of the other.
    fn label_conflict(&self, call: &Call<'_>) -> Result<Option<Error>> {
        let id = call.id_or_derived()?;
        let Some(earlier) = self.known().with_id(&id) else {
            return Ok(None);
        };
        if earlier.want == call.want || !call.want.is_labelled() {
            return Ok(None);
        }
        Ok(Some(Error::input(format!(
            "call {} ({}) is labelled `{}` in the set, and was `{}` earlier",
            quoted(&id),
            call.preview(PREVIEW_CHARS),
            call.want,
            earlier.want
        ))))
    }

    pub(super) fn finish(mut self) -> Result<Import> {
        let appended = self.appender.finish()?;
        self.import.added = appended.added;
        self.import.kept = appended.kept;
        Ok(self.import)
    }
}
