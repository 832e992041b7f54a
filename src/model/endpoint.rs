//! A model's address and key. They come only from the environment: a pull request can edit a guard.

use reqwest::Url;
use reqwest::header::HeaderValue;

use super::http::{below, checked_url, variable};
use super::wire::PATH;
use super::{EXAMPLE_MODEL, WITY};
use crate::error::{Error, Result};
use crate::text::secrets::mask;

const WITY_URL: &str = "https://api.wity.alphanimble.com";
/// How much of a server's text is shown.
const SHOWN_CHARS: usize = 200;
/// How much of it is searched for secrets. It is far more, so that one which starts in view is seen whole.
const MASKED_CHARS: usize = 16_000;

/// Whether a model can be asked from this environment.
pub(crate) enum Access {
    Ready(Box<Endpoint>),
    /// It can only be replayed, for this reason.
    Unavailable(String),
}

/// It has no `Debug`, so that the key can't reach a log.
pub(crate) struct Endpoint {
    /// Where to post. A second address is tried if the first is not found.
    pub(super) urls: Vec<Url>,
    /// The host and port, unless they are Wity's own.
    pub(super) host: Option<String>,
    pub(super) authorization: Option<HeaderValue>,
    pub(super) variables: Variables,
    key: Option<String>,
}

/// The names of an address's variable and its key's. A key goes only to the address of its own pair.
#[derive(Debug)]
pub(super) struct Variables {
    pub address: String,
    pub key: String,
}

impl Variables {
    fn new(prefix: &str, suffix: &str) -> Self {
        Self {
            address: format!("{prefix}_BASE_URL{suffix}"),
            key: format!("{prefix}_API_KEY{suffix}"),
        }
    }

    fn of_wity() -> Self {
        Self::new("WITY", "")
    }

    fn of_other_models() -> Self {
        Self::new("SYSTEMONE", "")
    }

    fn of_one_model(model: &str) -> Self {
        let mut suffix = String::from("_");
        for character in model.chars() {
            if character.is_ascii_alphanumeric() {
                suffix.push(character.to_ascii_uppercase());
            } else {
                suffix.push('_');
            }
        }
        Self::new("SYSTEMONE", &suffix)
    }

    fn in_use_for(model: &str) -> Self {
        if model == WITY {
            return Self::of_wity();
        }
        let own = Self::of_one_model(model);
        match variable(&own.address) {
            Some(_) => own,
            None => Self::of_other_models(),
        }
    }
}

/// The variables that send a child process's requests to `url` with `key`, whichever model it asks.
pub(crate) fn redirecting_variables(url: &str, key: &str) -> Vec<(String, String)> {
    let shared = Variables::of_other_models();
    let mut pairs = vec![Variables::of_wity(), Variables::of_other_models()];
    for (name, _) in std::env::vars_os() {
        let name = name.to_string_lossy();
        if let Some(suffix) = name.strip_prefix(&shared.address) {
            pairs.push(Variables::new("SYSTEMONE", suffix));
        }
    }
    let mut variables = Vec::new();
    for pair in pairs {
        variables.push((pair.address, url.to_owned()));
        variables.push((pair.key, key.to_owned()));
    }
    variables
}

impl Endpoint {
    /// Looks up `model`'s variables. A bad value is an error, and an absent one is not.
    pub(crate) fn find(model: &str) -> Result<Access> {
        if model == EXAMPLE_MODEL {
            let why = "the answers of model `example` are made up, and no server gives them";
            return Ok(Access::Unavailable(why.into()));
        }
        let variables = Variables::in_use_for(model);
        let key = variable(&variables.key);
        if model == WITY && key.is_none() {
            return Ok(Access::Unavailable(format!("{} is not set", variables.key)));
        }
        let address = match variable(&variables.address) {
            Some(address) => address,
            None if model == WITY => WITY_URL.into(),
            None => {
                return Ok(Access::Unavailable(format!(
                    "{} is not set, nor {}, so this model can only be replayed",
                    variables.address,
                    Variables::of_one_model(model).address
                )));
            }
        };
        let base = checked_url(&variables.address, &address)?;
        let authorization = match &key {
            Some(key) => Some(bearer(key).map_err(|error| error.at(&variables.key))?),
            None => None,
        };
        let is_witys_own = base.origin().ascii_serialization() == WITY_URL;
        Ok(Access::Ready(Box::new(Self {
            urls: urls_to_try(&base, model),
            host: (!is_witys_own).then(|| base.authority().to_owned()),
            authorization,
            variables,
            key,
        })))
    }

    /// Like [`Self::find`], for a caller that can't go on without the model.
    pub(crate) fn required(model: &str) -> Result<Self> {
        match Self::find(model)? {
            Access::Ready(endpoint) => Ok(*endpoint),
            Access::Unavailable(why) => Err(Error::usage(why)),
        }
    }

    /// A server's name for its model or build, fit to store.
    /// It is not masked, since a build's name often looks random and must stay distinct.
    pub(super) fn clean_name(&self, name: &str) -> String {
        shorten(&self.without_key(name))
    }

    /// A server's complaint, fit to print. It may echo the key, or a call that holds secrets.
    pub(super) fn clean_message(&self, text: &str) -> String {
        let start: String = self.without_key(text).chars().take(MASKED_CHARS).collect();
        shorten(&mask(&start))
    }

    fn without_key(&self, text: &str) -> String {
        match &self.key {
            Some(key) => text.replace(key, "[key]"),
            None => text.to_owned(),
        }
    }
}

fn shorten(text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().take(SHOWN_CHARS).collect();
    words.join(" ").chars().take(SHOWN_CHARS).collect()
}

fn bearer(key: &str) -> Result<HeaderValue> {
    let mut header = HeaderValue::from_str(&format!("Bearer {key}")).map_err(|cause| {
        Error::usage("the key has characters that a header can't carry").caused_by(cause)
    })?;
    header.set_sensitive(true);
    Ok(header)
}

fn urls_to_try(base: &Url, model: &str) -> Vec<Url> {
    let path = base.path().trim_end_matches('/');
    if path.ends_with("/systemone") {
        vec![base.clone()]
    } else if path.ends_with("/v1") {
        vec![below(base, "systemone")]
    } else if path.is_empty() || model == WITY {
        vec![below(base, PATH)]
    } else {
        // Any other path is either a host's whole address or a prefix to the usual one.
        vec![base.clone(), below(base, PATH)]
    }
}
