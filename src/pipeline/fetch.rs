//! Downloads the cookbook's labelled calls.

use std::path::Path;
use std::time::Duration;

use crate::dataset::{Dataset, Filter, Format, Reader};
use crate::error::Result;
use crate::model::http;
use crate::text::{self, Source};

pub(crate) const COOKBOOK_PATH: &str = "datasets/cookbook.json";
const COOKBOOK_URL: &str = "https://wity.alphanimble.com/cookbooks/tool-guard/";
const TIMEOUT: Duration = Duration::from_secs(60);

/// Saves the calls at `path`, but only if they load. Returns how many there are.
pub(crate) fn fetch(path: &Path) -> Result<usize> {
    let base = http::variable("COOKBOOK_URL").unwrap_or(COOKBOOK_URL.into());
    let url = http::below(&http::checked_url("COOKBOOK_URL", &base)?, "calls.json");
    let source = Source::from_bytes(url.as_str(), http::download(&url, TIMEOUT)?)?;
    let dataset = Dataset::load(
        Reader::new(source.clone(), Format::Json)?,
        &Filter::default(),
    )?;
    text::create(path, &source.text()?)?;
    Ok(dataset.rows.len())
}
