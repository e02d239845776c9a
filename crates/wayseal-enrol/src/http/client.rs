//! A client's connection.

use std::time::Duration;

use ureq::Agent;
use ureq::tls::{PemItem, RootCerts, TlsConfig};

use super::{AUTHORIZATION_HEADER, ERROR_HEADER};
use crate::{Error, Reply, Request, Result, Transport};

const PATIENCE: Duration = Duration::from_secs(60);
const MAX_REPLY_LEN: u64 = 32 << 20;
/// A server that is too busy has not read the request, so it is sent again after a pause.
const TRIES: u32 = 100;
const PAUSE: Duration = Duration::from_secs(1);

/// It follows no redirect, and uses no proxy.
pub struct Connection(Agent);

impl Connection {
    /// For HTTPS it trusts the certificates in the PEM text `roots` or, without that, Mozilla's.
    pub fn new(roots: Option<&[u8]>) -> Result<Self> {
        let mut tls = TlsConfig::builder();
        if let Some(pem) = roots {
            let certificate =
                |item| if let Ok(PemItem::Certificate(it)) = item { Some(it) } else { None };
            let roots = Vec::from_iter(ureq::tls::parse_pem(pem).filter_map(certificate));
            if roots.is_empty() {
                return Err(Error::Invalid(
                    "the file of the TLS roots holds no certificate in PEM",
                ));
            }
            tls = tls.root_certs(RootCerts::new_with_certs(&roots));
        }
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(None)
            .user_agent("wayseal")
            .max_idle_age(Duration::from_secs(5))
            .timeout_global(Some(PATIENCE));
        Ok(Self(config.build().into()))
    }

    fn send(&self, request: &Request) -> std::result::Result<Reply, ureq::Error> {
        let mut response = match (&request.body, &request.authorization) {
            (Some((content_type, body)), _) => {
                self.0.post(&request.target).content_type(content_type).send(body)
            }
            (None, Some(value)) => {
                self.0.get(&request.target).header(AUTHORIZATION_HEADER, value).call()
            }
            (None, None) => self.0.get(&request.target).call(),
        }?;
        Ok(Reply {
            status: response.status().as_u16(),
            error_code: response
                .headers()
                .get(ERROR_HEADER)
                .and_then(|it| it.to_str().ok())
                .map(Into::into),
            body: response.body_mut().with_config().limit(MAX_REPLY_LEN).read_to_vec()?,
            ..Reply::default()
        })
    }
}

impl Transport for Connection {
    fn exchange(&mut self, _: &str, request: &Request) -> Result<Reply> {
        let send = || {
            self.send(request).map_err(|error| Error::Transport {
                url: request.target.clone(),
                error: error.into(),
            })
        };
        for _ in 1..TRIES {
            match send()? {
                Reply { status: 429, .. } => std::thread::sleep(PAUSE),
                reply => return Ok(reply),
            }
        }
        send()
    }
}
