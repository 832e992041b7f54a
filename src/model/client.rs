//! One attempt at one request, and what its outcome means.

use std::cell::Cell;
use std::time::{Duration, Instant, SystemTime};

use reqwest::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderMap};
use reqwest::{Response, StatusCode, redirect};
use serde_json::Value;

use super::{Answered, Endpoint, Origin, Request, http};
use crate::error::Result;

const MAX_REPLY_BYTES: usize = 10 << 20;
const MAX_RETRY_AFTER_SECONDS: f64 = 120.0;

#[derive(Debug, Clone)]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
    pub retry_after: Option<Duration>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FailureKind {
    /// The server wants less traffic.
    Refused,
    Unreachable,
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
    fn new(kind: FailureKind, message: String) -> Self {
        Self {
            kind,
            message,
            retry_after: None,
        }
    }
}

pub struct Client<'a> {
    http: reqwest::Client,
    endpoint: Endpoint,
    /// Which of the endpoint's addresses is in use.
    url: Cell<usize>,
    request: &'a Request<'a>,
}

impl<'a> Client<'a> {
    pub fn new(endpoint: Endpoint, request: &'a Request<'a>, timeout: Duration) -> Result<Self> {
        let http = http::client(&endpoint.urls[0], timeout, redirect::Policy::none())?;
        Ok(Self {
            http,
            endpoint,
            url: Cell::new(0),
            request,
        })
    }

    pub async fn ask(&self, state: &str) -> Result<Answered, Failure> {
        let started = Instant::now();
        let response = self.post(state).await?;
        let (status, headers) = (response.status(), response.headers().clone());
        let body = http::read_body(response, MAX_REPLY_BYTES).await;
        if !status.is_success() {
            return Err(self.refusal(status, &headers, &body.unwrap_or_default()));
        }
        let millis = started.elapsed().as_millis().try_into().ok();
        let answered = body.and_then(|body| self.read_reply(&body, &headers, millis));
        answered
            .map_err(|cause| Failure::new(FailureKind::Transient, format!("bad reply: {cause}")))
    }

    async fn post(&self, state: &str) -> Result<Response, Failure> {
        loop {
            let tried = self.url.get();
            let url = &self.endpoint.urls[tried];
            let mut post = self
                .http
                .post(url.clone())
                .header(CONTENT_TYPE, "application/json")
                .header(ACCEPT, "application/json");
            if let Some(authorization) = &self.endpoint.authorization {
                post = post.header(AUTHORIZATION, authorization);
            }
            let response = post
                .body(self.request.body(state))
                .send()
                .await
                .map_err(|cause| match http::describe(&cause) {
                    why if cause.is_connect() => Failure::new(
                        FailureKind::Unreachable,
                        format!("cannot reach {}: {why}", url.authority()),
                    ),
                    why => Failure::new(FailureKind::Transient, format!("no reply: {why}")),
                })?;
            if !matches!(response.status().as_u16(), 404 | 405)
                || tried + 1 == self.endpoint.urls.len()
            {
                return Ok(response);
            }
            self.url.set(tried + 1);
        }
    }

    fn read_reply(
        &self,
        body: &[u8],
        headers: &HeaderMap,
        millis: Option<u32>,
    ) -> Result<Answered, String> {
        let whole: Value = serde_json::from_slice(body).map_err(|_| "it is not JSON")?;
        let reply = whole
            .get("result")
            .filter(|_| whole.get("answers").is_none())
            .unwrap_or(&whole);
        let answers = reply["answers"].as_object().ok_or("it has no `answers`")?;
        // The cause quotes the start of a bad value, which could be the start of the key.
        let values = self
            .request
            .questions
            .read_answers(answers)
            .map_err(|cause| without_quoted_text(&cause))?;
        let build = headers
            .get("x-wity-build")
            .and_then(|build| build.to_str().ok());
        let origin = Origin {
            imported: false,
            model: reply["model"]
                .as_str()
                .map(|model| self.endpoint.scrub(model)),
            build: build.map(|build| self.endpoint.scrub(build)),
            host: self.endpoint.host.clone(),
        };
        let tokens = reply["usage"]["input_tokens"]
            .as_u64()
            .and_then(|tokens| tokens.try_into().ok());
        Ok(Answered {
            values,
            origin,
            tokens,
            millis,
        })
    }

    fn refusal(&self, status: StatusCode, headers: &HeaderMap, body: &[u8]) -> Failure {
        let prefix = self.endpoint.prefix;
        let (kind, advice) = match status.as_u16() {
            429 | 503 | 529 => (FailureKind::Refused, String::new()),
            401 => (FailureKind::Fatal, format!(" (check {prefix}_API_KEY)")),
            403 => (
                FailureKind::Forbidden,
                format!(" (a firewall may dislike the call, or check {prefix}_API_KEY)"),
            ),
            402 => (FailureKind::Fatal, " (the account has no balance)".into()),
            300..=399 => (
                FailureKind::Fatal,
                format!(" (redirects are not followed: check {prefix}_BASE_URL)"),
            ),
            404 | 405 => (
                FailureKind::Fatal,
                format!(" (check {prefix}_BASE_URL and the model's name)"),
            ),
            408 | 500 | 502.. => (FailureKind::Transient, String::new()),
            _ => (FailureKind::Rejected, String::new()),
        };
        let said = serde_json::from_slice(body)
            .ok()
            .and_then(|body| error_text(&body));
        let said = said
            .map(|said| self.endpoint.scrub(&said))
            .or(status.canonical_reason().map(String::from));
        let message = format!(
            "HTTP {}: {}{advice}",
            status.as_u16(),
            said.as_deref().unwrap_or("no reason given")
        );
        Failure {
            kind,
            message,
            retry_after: retry_after(headers),
        }
    }
}

fn without_quoted_text(cause: &str) -> String {
    match (cause.split_once(" is `"), cause.rsplit_once("`, not ")) {
        (Some((name, value)), Some((_, expected))) if value.contains('"') => {
            format!("{name} is not {expected}")
        }
        _ => cause.into(),
    }
}

fn error_text(body: &Value) -> Option<String> {
    match body {
        Value::String(text) => Some(text.clone()),
        Value::Array(list) => Some(
            list.iter()
                .filter_map(error_text)
                .collect::<Vec<_>>()
                .join("; "),
        ),
        _ => {
            let text = ["error", "detail", "message", "msg", "errors"]
                .iter()
                .find_map(|key| error_text(body.get(key)?))?;
            Some(
                body.get("loc")
                    .map_or(text.clone(), |place| format!("{text} at {place}")),
            )
        }
    }
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok().map(str::trim);
    let number = |name: &str| {
        header(name)?
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite())
    };
    let date = || {
        let date = httpdate::parse_http_date(header("retry-after")?).ok()?;
        Some(
            date.duration_since(SystemTime::now())
                .unwrap_or_default()
                .as_secs_f64(),
        )
    };
    let seconds = number("retry-after-ms")
        .map(|millis| millis / 1000.0)
        .or(number("retry-after"))
        .or_else(date)?;
    Some(Duration::from_secs_f64(
        seconds.clamp(0.0, MAX_RETRY_AFTER_SECONDS),
    ))
}
