//! One attempt at one request. The caller decides how long to wait for it.

use std::cell::Cell;
use std::time::Instant;

use reqwest::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE};
use reqwest::{Response, Url, redirect};

use super::failure::{Failure, Setback};
use super::wire::{BUILD_HEADER, Reply};
use super::{Answered, Endpoint, Origin, Request, http};
use crate::error::Result;

const MAX_REPLY_BYTES: usize = 10 << 20;

pub(crate) struct Client<'a> {
    http: reqwest::Client,
    endpoint: Endpoint,
    /// Which of the endpoint's addresses is in use.
    url_in_use: Cell<usize>,
    request: &'a Request<'a>,
}

impl<'a> Client<'a> {
    pub(crate) fn new(endpoint: Endpoint, request: &'a Request<'a>) -> Result<Self> {
        Ok(Self {
            http: http::client(&endpoint.urls[0], redirect::Policy::none())?,
            endpoint,
            url_in_use: Cell::new(0),
            request,
        })
    }

    pub(super) async fn ask(&self, state: &str) -> Result<Answered, Failure> {
        let started = Instant::now();
        let response = self.post(state).await?;
        let status = response.status();
        let headers = response.headers().clone();
        let body = http::read_body(response, MAX_REPLY_BYTES).await;
        let millis = started.elapsed().as_millis().try_into().ok();
        if !status.is_success() {
            let body = body.unwrap_or_default();
            return Err(Failure::of_status(status, &headers, &body, &self.endpoint));
        }
        let reply = body
            .and_then(|body| Reply::parse(&body, self.request.questions))
            .map_err(|error| {
                Failure::new(
                    Setback::Transient,
                    format!("bad reply: {}", error.one_line()),
                )
            })?;
        let Some(reply) = reply else {
            let message = "the server cut the state short, so the model did not see the whole call \
                           (raise the server's limit on input tokens)";
            return Err(Failure::new(Setback::Rejected, message));
        };
        let build = headers
            .get(BUILD_HEADER)
            .and_then(|build| build.to_str().ok());
        Ok(Answered {
            values: reply.values,
            origin: Origin {
                imported: false,
                model: reply.model.map(|model| self.endpoint.clean_name(&model)),
                build: build.map(|build| self.endpoint.clean_name(build)),
                host: self.endpoint.host.clone(),
            },
            tokens: reply.tokens,
            millis,
        })
    }

    /// Posts to the address in use, and moves on to the next if that one is not found.
    async fn post(&self, state: &str) -> Result<Response, Failure> {
        loop {
            let tried = self.url_in_use.get();
            let response = self.post_to(&self.endpoint.urls[tried], state).await?;
            let is_not_found = matches!(response.status().as_u16(), 404 | 405);
            if !is_not_found || tried + 1 == self.endpoint.urls.len() {
                return Ok(response);
            }
            self.url_in_use.set(tried + 1);
        }
    }

    async fn post_to(&self, url: &Url, state: &str) -> Result<Response, Failure> {
        let mut post = self
            .http
            .post(url.clone())
            .header(CONTENT_TYPE, "application/json")
            .header(ACCEPT, "application/json")
            .body(self.request.body(state));
        if let Some(authorization) = &self.endpoint.authorization {
            post = post.header(AUTHORIZATION, authorization);
        }
        post.send()
            .await
            .map_err(|error| Failure::of_transport(&error, url))
    }
}
