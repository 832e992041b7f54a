//! HTTP with the care that a key needs: no redirects, no plain text off this machine, bounded replies.

use std::error::Error as _;
use std::net::IpAddr;
use std::time::Duration;

use reqwest::{Client, Response, Url, redirect};

use crate::error::{Error, Result};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_DOWNLOAD_BYTES: usize = 64 << 20;

/// An environment variable, unless it is unset or blank.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name)
        .ok()
        .map(|value| value.trim().to_owned())
        .filter(|value| !value.is_empty())
}

/// Checks the address that the variable `name` gave. Errors never repeat it: it may hold a password.
pub fn checked_url(name: &str, text: &str) -> Result<Url> {
    let refuse = |cause: &str| Err(Error::network(cause).at(name));
    match Url::parse(text) {
        Ok(url) if !url.username().is_empty() || url.password().is_some() => {
            refuse("the address must not hold credentials")
        }
        Ok(url) if url.query().is_some() || url.fragment().is_some() => {
            refuse("the address must have no query or fragment")
        }
        Ok(url) if url.scheme() == "https" || (url.scheme() == "http" && is_loopback(&url)) => {
            Ok(url)
        }
        Ok(url) if url.scheme() == "http" => {
            refuse("plain http is only for loopback addresses: use https")
        }
        _ => refuse("not an http or https address"),
    }
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    host == "localhost"
        || host
            .trim_matches(['[', ']'])
            .parse()
            .is_ok_and(|address: IpAddr| address.is_loopback())
}

/// `url` with `path` added to its own.
pub fn below(url: &Url, path: &str) -> Url {
    let mut joined = url.clone();
    joined.set_path(&format!("{}/{path}", url.path().trim_end_matches('/')));
    joined
}

pub fn runtime() -> Result<tokio::runtime::Runtime> {
    let built = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    built.map_err(|cause| Error::network(format!("cannot start networking: {cause}")))
}

pub fn client(url: &Url, timeout: Duration, redirects: redirect::Policy) -> Result<Client> {
    let mut builder = Client::builder()
        .user_agent(concat!("guard-eval/", env!("CARGO_PKG_VERSION")))
        .redirect(redirects)
        .connect_timeout(CONNECT_TIMEOUT)
        .timeout(timeout);
    if is_loopback(url) {
        builder = builder.no_proxy();
    }
    // Loading the system's certificates is slow, and fails where there are none.
    builder = if url.scheme() == "http" {
        builder.tls_certs_only([])
    } else {
        builder.https_only(true)
    };
    builder
        .build()
        .map_err(|cause| Error::network(format!("cannot set up https: {}", describe(&cause))))
}

/// The innermost cause, which is the one that says what happened.
pub fn describe(error: &reqwest::Error) -> String {
    if error.is_timeout() {
        return "timed out".into();
    }
    std::iter::successors(error.source(), |&cause| cause.source())
        .last()
        .map_or(error.to_string(), ToString::to_string)
}

pub async fn read_body(mut response: Response, max_bytes: usize) -> Result<Vec<u8>, String> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|cause| describe(&cause))? {
        body.extend_from_slice(&chunk);
        if body.len() > max_bytes {
            return Err(format!(
                "the reply is over the limit of {} MiB",
                max_bytes >> 20
            ));
        }
    }
    Ok(body)
}

/// Gets a public file. No key is sent, so redirects are followed.
pub fn download(url: &Url, timeout: Duration) -> Result<Vec<u8>> {
    let client = client(url, timeout, redirect::Policy::limited(5))?;
    let body = runtime()?.block_on(async {
        let response = client
            .get(url.clone())
            .send()
            .await
            .map_err(|cause| describe(&cause))?;
        if !response.status().is_success() {
            return Err(format!("HTTP {}", response.status()));
        }
        read_body(response, MAX_DOWNLOAD_BYTES).await
    });
    body.map_err(|cause| Error::network(format!("cannot download it: {cause}")).at(url))
}
