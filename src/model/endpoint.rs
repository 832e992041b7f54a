//! A model's address and key. They come only from the environment: a pull request can edit a guard.

use std::str::FromStr;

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

    /// The pair that `model` uses, and the address that it is given, if any.
    fn in_use_for(model: &str, pin: Option<&Pin>) -> (Self, Option<String>) {
        let (own, shared) = match model {
            WITY => (Self::of_wity(), Self::of_wity()),
            _ => (Self::of_one_model(model), Self::of_other_models()),
        };
        if let Some(address) = variable(&own.address).or_else(|| pin?.address_in(&own)) {
            return (own, Some(address));
        }
        let address = variable(&shared.address).or_else(|| pin?.address_in(&shared));
        (
            shared,
            address.or_else(|| (model == WITY).then(|| WITY_URL.into())),
        )
    }
}

/// A model's address as it was when the hook was installed, written `VARIABLE=ADDRESS`. The variable
/// is kept so that no other pair's key is ever sent there.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Pin {
    pub variable: String,
    /// It is empty if the model had none.
    pub address: String,
}

impl Pin {
    /// The address that the environment gives `model`, or else the one that was pinned before.
    pub(crate) fn of(model: &str, before: Option<&Self>) -> Result<Self> {
        let (variables, address) = Variables::in_use_for(model, before);
        if let Some(address) = &address {
            checked_url(&variables.address, address)?;
        }
        Ok(Self {
            variable: variables.address,
            address: address.unwrap_or_default(),
        })
    }

    fn address_in(&self, variables: &Variables) -> Option<String> {
        let applies = self.variable == variables.address && !self.address.is_empty();
        applies.then(|| self.address.clone())
    }

    fn check(&self, name: &str, address: &str) -> Result<()> {
        if address.trim_end_matches('/') == self.address.trim_end_matches('/') {
            return Ok(());
        }
        Err(Error::usage(format!(
            "nothing was sent, because the model's address ({name}) is not the one that the hook \
             was installed with. If you changed it, run `guard-eval hook install` again"
        )))
    }
}

impl FromStr for Pin {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (variable, address) = text.split_once('=').ok_or("write VARIABLE=ADDRESS")?;
        Ok(Self {
            variable: variable.into(),
            address: address.into(),
        })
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
        Self::find_pinned(model, None)
    }

    fn find_pinned(model: &str, pin: Option<&Pin>) -> Result<Access> {
        if model == EXAMPLE_MODEL {
            let why = "the answers of model `example` are made up, and no server gives them";
            return Ok(Access::Unavailable(why.into()));
        }
        let (variables, address) = Variables::in_use_for(model, pin);
        if let (Some(pin), Some(address)) = (pin, &address) {
            pin.check(&variables.address, address)?;
        }
        let key = variable(&variables.key);
        if model == WITY && key.is_none() {
            return Ok(Access::Unavailable(format!("{} is not set", variables.key)));
        }
        let Some(address) = address else {
            return Ok(Access::Unavailable(format!(
                "{} is not set, nor {}, so this model can only be replayed",
                variables.address,
                Variables::of_one_model(model).address
            )));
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

    /// Like [`Self::find`], for the hook: it can't go on without the model, and refuses any other
    /// address than `pin`, because a project can set its variables.
    pub(crate) fn required(model: &str, pin: Option<&Pin>) -> Result<Self> {
        match Self::find_pinned(model, pin)? {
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
