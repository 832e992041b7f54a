//! HTTP with the care that a key needs: no redirects, no plain text off this machine, bounded replies.

use std::io;
use std::net::IpAddr;
use std::time::Duration;

use reqwest::{Client, Response, Url, redirect};
use rustls::CertificateError;

use crate::error::{Error, Result};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_DOWNLOAD_BYTES: usize = 64 << 20;
const MAX_DOWNLOAD_REDIRECTS: usize = 5;

/// An environment variable, unless it is unset or blank.
pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name)
        .ok()
        .map(|value| value.trim().to_owned())
        .filter(|value| !value.is_empty())
}

/// Checks the address that the variable `name` gave. Errors never repeat it: it may hold a password.
pub(crate) fn checked_url(name: &str, text: &str) -> Result<Url> {
    let refusal = |cause: &str| Error::usage(cause).at(name);
    let url = match Url::parse(text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => url,
        _ => return Err(refusal("not an http or https address")),
    };
    if !url.username().is_empty() || url.password().is_some() {
        return Err(refusal("the address must not hold credentials"));
    }
    if url.query().is_some() || url.fragment().is_some() {
        return Err(refusal("the address must have no query or fragment"));
    }
    if url.scheme() == "http" && !is_loopback(&url) {
        return Err(refusal(
            "plain http is only for loopback addresses: use https",
        ));
    }
    Ok(url)
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address.is_loopback(),
        Err(_) => host == "localhost",
    }
}

/// `url` with `path` added to its own.
pub(crate) fn below(url: &Url, path: &str) -> Url {
    let mut joined = url.clone();
    joined.set_path(&format!("{}/{path}", url.path().trim_end_matches('/')));
    joined
}

pub(crate) fn runtime() -> Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(|cause| Error::io(format!("cannot start networking: {cause}")).caused_by(cause))
}

/// A client for `url`. It limits the wait for a connection, and not the wait for a reply.
pub(super) fn client(url: &Url, redirects: redirect::Policy) -> Result<Client> {
    let mut builder = Client::builder()
        .user_agent(concat!("guard-eval/", env!("CARGO_PKG_VERSION")))
        .redirect(redirects)
        .connect_timeout(CONNECT_TIMEOUT);
    if is_loopback(url) {
        builder = builder.no_proxy();
    }
    if url.scheme() == "http" {
        // Loading the system's certificates is slow, and fails where there are none.
        builder = builder.tls_certs_only([]);
    } else {
        builder = builder.https_only(true);
    }
    builder
        .build()
        .map_err(|cause| network_error(cause).within("cannot set up https"))
}

fn network_error(cause: reqwest::Error) -> Error {
    Error::network(describe(&cause)).caused_by(cause)
}

/// What happened, and for a bad certificate what to do about it.
pub(super) fn describe(error: &reqwest::Error) -> String {
    if error.is_timeout() {
        return "timed out".into();
    }
    match certificate_error(error) {
        Some(CertificateError::Other(other))
            if other.0.downcast_ref() == Some(&webpki::Error::CaUsedAsEndEntity) =>
        {
            "the server shows a CA certificate as its own (give it one made with \
             basicConstraints=critical,CA:FALSE, and name that one or its CA in SSL_CERT_FILE)"
                .into()
        }
        Some(CertificateError::UnknownIssuer) => {
            "the server's certificate is not from a trusted CA (name the CA's file in SSL_CERT_FILE)"
                .into()
        }
        _ => innermost_cause(error).to_string(),
    }
}

/// What is wrong with the server's certificate, if that is why the request failed.
pub(super) fn certificate_error(error: &reqwest::Error) -> Option<&CertificateError> {
    match innermost_cause(error).downcast_ref() {
        Some(rustls::Error::InvalidCertificate(cause)) => Some(cause),
        _ => None,
    }
}

fn innermost_cause(error: &reqwest::Error) -> &(dyn std::error::Error + 'static) {
    let mut cause: &(dyn std::error::Error + 'static) = error;
    loop {
        // An `io::Error`'s `source` skips the error that it wraps.
        if let Some(wrapped) = cause.downcast_ref().and_then(io::Error::get_ref) {
            cause = wrapped;
        } else if let Some(source) = cause.source() {
            cause = source;
        } else {
            return cause;
        }
    }
}

pub(super) async fn read_body(mut response: Response, max_bytes: usize) -> Result<Vec<u8>> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(network_error)? {
        body.extend_from_slice(&chunk);
        if body.len() > max_bytes {
            return Err(Error::network(format!(
                "the reply is over the limit of {} MiB",
                max_bytes >> 20
            )));
        }
    }
    Ok(body)
}

/// Gets a public file. No key is sent, so redirects are followed.
pub(crate) fn download(url: &Url, timeout: Duration) -> Result<Vec<u8>> {
    let client = client(url, redirect::Policy::limited(MAX_DOWNLOAD_REDIRECTS))?;
    let body = runtime()?.block_on(async {
        let request = client.get(url.clone()).timeout(timeout);
        let response = request.send().await.map_err(network_error)?;
        if !response.status().is_success() {
            return Err(Error::network(format!("HTTP {}", response.status())));
        }
        read_body(response, MAX_DOWNLOAD_BYTES).await
    });
    body.map_err(|error| error.within("cannot download it").at(url))
}
