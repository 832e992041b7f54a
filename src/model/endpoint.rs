//! A model's address and key. They come only from the environment: a pull request can edit a guard.

use reqwest::Url;
use reqwest::header::HeaderValue;

use super::http::{below, checked_url, variable};
use super::{EXAMPLE_MODEL, WITY};
use crate::error::{Error, Result};

const WITY_URL: &str = "https://api.wity.alphanimble.com";
const PATH: &str = "v1/systemone";

/// It has no `Debug`, so that the key can't reach a log.
pub struct Endpoint {
    /// Where to post. A second address is tried if the first is not found.
    pub(super) urls: Vec<Url>,
    /// The host and port, unless they are Wity's own.
    pub(super) host: Option<String>,
    pub(super) authorization: Option<HeaderValue>,
    key: Option<String>,
    /// `WITY` or `SYSTEMONE`: how the variables' names start.
    pub(super) prefix: &'static str,
}

impl Endpoint {
    /// The endpoint for `model`, or, as the inner error, why there is none.
    pub fn from_env(model: &str) -> Result<Result<Self, String>> {
        let prefix = if model == WITY { "WITY" } else { "SYSTEMONE" };
        let (url_name, key_name) = (format!("{prefix}_BASE_URL"), format!("{prefix}_API_KEY"));
        let key = variable(&key_name);
        let base = match (model, variable(&url_name)) {
            (EXAMPLE_MODEL, _) => {
                return Ok(Err(
                    "the answers of model `example` are made up, and no server gives them".into(),
                ));
            }
            (WITY, _) if key.is_none() => return Ok(Err(format!("{key_name} is not set"))),
            (_, Some(base)) => checked_url(&url_name, &base)?,
            (WITY, None) => checked_url(&url_name, WITY_URL)?,
            (_, None) => {
                return Ok(Err(format!(
                    "{url_name} is not set, so this model can only be replayed"
                )));
            }
        };
        let urls = match base.path().trim_end_matches('/') {
            path if path.ends_with("/systemone") => vec![base.clone()],
            path if path.ends_with("/v1") => vec![below(&base, "systemone")],
            path if path.is_empty() || model == WITY => vec![below(&base, PATH)],
            // Any other path is either a host's whole address or a prefix to the usual one.
            _ => vec![base.clone(), below(&base, PATH)],
        };
        let header = |key: &String| {
            let mut header = HeaderValue::from_str(&format!("Bearer {key}")).map_err(|_| {
                Error::input("the key has characters that a header can't carry").at(&key_name)
            })?;
            header.set_sensitive(true);
            Ok(header)
        };
        let host =
            (base.origin().ascii_serialization() != WITY_URL).then(|| base.authority().to_owned());
        Ok(Ok(Self {
            urls,
            host,
            authorization: key.as_ref().map(header).transpose()?,
            key,
            prefix,
        }))
    }

    /// A server's words, fit to print and store: short, on one line, and without the key.
    pub(super) fn scrub(&self, text: &str) -> String {
        let text = self
            .key
            .as_ref()
            .map_or_else(|| text.to_owned(), |key| text.replace(key, "[key]"));
        text.split_whitespace()
            .flat_map(|word| [" ", word])
            .skip(1)
            .flat_map(str::chars)
            .take(200)
            .collect()
    }
}
