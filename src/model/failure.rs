//! Why an attempt gave no answer, and what that says about trying again.

use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;
use reqwest::{StatusCode, Url};

use super::endpoint::{Endpoint, Variables};
use super::http;
use super::wire::error_text;

const MAX_RETRY_AFTER_SECONDS: f64 = 120.0;

#[derive(Debug, Clone)]
pub(crate) struct Failure {
    pub kind: Setback,
    pub message: String,
    pub retry_after: Option<Duration>,
}

/// What a failure means for trying again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Setback {
    /// The server wants less traffic.
    Refused,
    Unreachable,
    /// The server took no connection, or gave no reply, in time. It may have too much to do.
    TimedOut,
    /// Worth another try.
    Transient,
    /// The server will never answer this call.
    Rejected,
    /// It is about this call, unless every call gets it.
    Forbidden,
    /// The server will answer no call.
    Fatal,
}

impl Failure {
    pub(crate) fn new(kind: Setback, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            retry_after: None,
        }
    }

    /// The request could not be sent, or no reply began.
    pub(crate) fn of_transport(error: &reqwest::Error, url: &Url) -> Self {
        let why = http::describe(error);
        if !error.is_connect() {
            return Self::new(Setback::Transient, format!("no reply: {why}"));
        }
        let kind = if http::certificate_error(error).is_some() {
            Setback::Fatal
        } else if error.is_timeout() {
            Setback::TimedOut
        } else {
            Setback::Unreachable
        };
        Self::new(kind, format!("cannot reach {}: {why}", url.authority()))
    }

    pub(crate) fn of_status(
        status: StatusCode,
        headers: &HeaderMap,
        body: &[u8],
        endpoint: &Endpoint,
    ) -> Self {
        let code = status.as_u16();
        let said = match error_text(body) {
            Some(text) => endpoint.clean_message(&text),
            None => status
                .canonical_reason()
                .unwrap_or("no reason given")
                .into(),
        };
        let message = match advice(code, &endpoint.variables) {
            Some(advice) => format!("HTTP {code}: {said} ({advice})"),
            None => format!("HTTP {code}: {said}"),
        };
        Self {
            kind: kind_of_status(code),
            message,
            retry_after: retry_after(headers),
        }
    }
}

fn kind_of_status(code: u16) -> Setback {
    match code {
        429 | 503 | 529 => Setback::Refused,
        403 => Setback::Forbidden,
        300..=399 | 401 | 402 | 404 | 405 | 501 => Setback::Fatal,
        408 | 500.. => Setback::Transient,
        _ => Setback::Rejected,
    }
}

fn advice(code: u16, variables: &Variables) -> Option<String> {
    let Variables { address, key } = variables;
    let advice = match code {
        300..=399 => format!("redirects are not followed: check {address}"),
        401 => format!("check {key}, which is the key that goes to {address}"),
        402 => "the account has no balance".into(),
        403 => format!("a firewall may dislike the call, or check {key}"),
        404 | 405 => format!(
            "the server may not speak the System One protocol, or may be too old for it: \
             check its version, {address} and the model's name"
        ),
        501 => "the server does not support this model".into(),
        _ => return None,
    };
    Some(advice)
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let seconds = if let Some(millis) = number_in(headers, "retry-after-ms") {
        millis / 1000.0
    } else if let Some(seconds) = number_in(headers, "retry-after") {
        seconds
    } else {
        let date = httpdate::parse_http_date(text_in(headers, "retry-after")?).ok()?;
        let wait = date.duration_since(SystemTime::now()).unwrap_or_default();
        wait.as_secs_f64()
    };
    let seconds = seconds.clamp(0.0, MAX_RETRY_AFTER_SECONDS);
    Some(Duration::from_secs_f64(seconds))
}

fn text_in<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    Some(headers.get(name)?.to_str().ok()?.trim())
}

fn number_in(headers: &HeaderMap, name: &str) -> Option<f64> {
    let number: f64 = text_in(headers, name)?.parse().ok()?;
    number.is_finite().then_some(number)
}
