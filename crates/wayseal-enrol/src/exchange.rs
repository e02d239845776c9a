//! A request and its reply, as far as the protocols use HTTP.

use base64ct::{Base64, Encoding};

use crate::{Error, Result};

/// No request of either protocol comes near this.
pub(crate) const MAX_REQUEST_LEN: usize = 16 << 10;
pub(crate) const BYTES: &str = "application/octet-stream";
const TEXT: &str = "text/plain; charset=utf-8";

/// A POST if it has a body, and otherwise a GET.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// For a client, the whole URL. For a server, its path and its query.
    pub target: String,
    /// With its content type.
    pub body: Option<(String, Vec<u8>)>,
    /// The header `Ieee-1609.2.1-Authorization`.
    pub authorization: Option<String>,
}

impl Request {
    pub(crate) fn get(target: String) -> Self {
        Self { target, ..Self::default() }
    }

    pub(crate) fn post(target: String, content_type: &str, body: &[u8]) -> Self {
        Self { target, body: Some((content_type.into(), body.into())), authorization: None }
    }

    /// The SPDU that it carries, in its body or in its header.
    pub fn message(&self) -> Option<Vec<u8>> {
        let in_header = || Base64::decode_vec(self.authorization.as_ref()?).ok();
        self.body.as_ref().map(|(_, body)| body.clone()).or_else(in_header)
    }

    /// The same request with another SPDU: in its body if it has one, and otherwise in its header.
    pub fn with_message(&self, message: &[u8]) -> Self {
        match &self.body {
            Some((content_type, _)) => Self::post(self.target.clone(), content_type, message),
            None => Self {
                authorization: Some(Base64::encode_string(message)),
                ..Self::get(self.target.clone())
            },
        }
    }

    pub(crate) fn path(&self) -> &str {
        self.target.split('?').next().unwrap_or_default()
    }

    /// Only for values that need no escaping.
    pub(crate) fn parameter(&self, name: &str) -> Option<&str> {
        let mut pairs = self.target.split_once('?')?.1.split('&');
        pairs.find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
    }
}

/// What a server answers.
#[derive(Clone, Debug, Default)]
pub struct Reply {
    /// HTTP's status.
    pub status: u16,
    /// The type of the body.
    pub content_type: &'static str,
    /// The body.
    pub body: Vec<u8>,
    /// The header `Ieee-1609.2.1-Error`.
    pub error_code: Option<String>,
    /// The name that a download is to be saved under.
    pub file_name: Option<String>,
    /// Why the request failed, for the server's own log.
    pub complaint: Option<String>,
}

impl Reply {
    pub(crate) fn ok(content_type: &'static str, body: Vec<u8>) -> Self {
        Self { status: 200, content_type, body, ..Self::default() }
    }

    pub(crate) fn refusal(status: u16, why: impl ToString) -> Self {
        let why = why.to_string();
        Self { status, complaint: Some(why.clone()), ..Self::ok(TEXT, (why + "\n").into()) }
    }

    pub(crate) fn not_found() -> Self {
        Self::refusal(404, "there is nothing at this path for this method")
    }

    pub(crate) fn too_large() -> Self {
        Self::refusal(413, format_args!("a request has at most {MAX_REQUEST_LEN} bytes"))
    }

    /// The cause may name the server's files, so only its log gets that.
    pub(crate) fn failure(error: &Error) -> Self {
        Self { complaint: Some(error.to_string()), ..Self::refusal(500, "the server has failed") }
    }
}

/// How a client reaches a server.
pub trait Transport {
    /// Any status is a reply. `what` names the request, for a transport that keeps a record.
    fn exchange(&mut self, what: &str, request: &Request) -> Result<Reply>;
}
