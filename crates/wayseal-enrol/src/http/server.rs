//! One thread talks to the clients, and another answers their requests in turn.

use std::convert::Infallible;
use std::io;
use std::net::{IpAddr, TcpListener};
use std::num::NonZeroU32;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::CONTENT_TYPE;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Response};
use hyper_util::rt::{TokioIo, TokioTimer};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{Semaphore, oneshot};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use wayseal::Time;

use super::rate::{Connections, Limiter};
use super::{AUTHORIZATION_HEADER, ERROR_HEADER};
use crate::exchange::MAX_REQUEST_LEN;
use crate::{Error, Reply, Request, Result, Rng, Server};

/// More wait in the system's queue. Each has at most one request waiting here.
const MAX_CONNECTIONS: usize = 512;
/// For a handshake, for the head of a request, and for its body.
const PATIENCE: Duration = Duration::from_secs(10);
/// After this, a connection is closed with its next reply, and after twice as long in any case.
const CONNECTION_TIME: Duration = Duration::from_secs(60);
/// These share one wait for the disk.
const REQUESTS_TOGETHER: usize = 64;
const AFTER_FAILURE: Duration = Duration::from_millis(100);

/// A server's certificates and key.
#[derive(Clone)]
pub struct Tls(TlsAcceptor);

impl Tls {
    /// From PEM. The server's own certificate comes first.
    pub fn new(certificates: &[u8], key: &[u8]) -> Result<Self> {
        let chain =
            Vec::from_iter(CertificateDer::pem_slice_iter(certificates).map_while(|it| it.ok()));
        let key = PrivateKeyDer::from_pem_slice(key).or(Err(Error::Invalid(
            "the file of the TLS key holds no unencrypted private key in PEM",
        )))?;
        if chain.is_empty() {
            return Err(Error::Invalid(
                "the file of the TLS certificate holds no certificate in PEM",
            ));
        }
        #[allow(
            deprecated,
            reason = "the provider with post-quantum key exchange takes minutes to build"
        )]
        let provider = rustls::crypto::ring::default_provider();
        let config = rustls::ServerConfig::builder_with_provider(provider.into())
            .with_safe_default_protocol_versions()
            .and_then(|it| it.with_no_client_auth().with_single_cert(chain, key));
        Ok(Self(Arc::new(config.map_err(io::Error::other)?).into()))
    }
}

/// How to serve.
pub struct Options {
    /// With it, the server speaks only HTTPS.
    pub tls: Option<Tls>,
    /// From one address. More get the status 429.
    pub requests_per_second: NonZeroU32,
    /// Gives the present time.
    pub clock: fn() -> Time,
    /// Is told of each request that the authorities refuse: who sent it, to which path, and why.
    pub complain: fn(IpAddr, &str, &str),
}

struct Job {
    peer: IpAddr,
    request: Request,
    reply: oneshot::Sender<Reply>,
}

/// What the connections share.
struct Door {
    jobs: Sender<Job>,
    limiter: Mutex<Limiter>,
}

/// Answers requests on `listener` until the process ends. It may be killed at any time.
pub fn serve(
    listener: TcpListener,
    server: &Server,
    options: &Options,
    rng: Rng,
) -> Result<Infallible> {
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
    let (jobs, waiting) = channel();
    let door =
        Arc::new(Door { jobs, limiter: Mutex::new(Limiter::new(options.requests_per_second)) });
    let tls = options.tls.clone();
    std::thread::Builder::new().spawn(move || runtime.block_on(accept(listener, door, tls)))?;
    work(&waiting, server, options, rng);
    Err(Error::Invalid("the server has stopped listening"))
}

fn work(waiting: &Receiver<Job>, server: &Server, options: &Options, rng: Rng) {
    while let Ok(first) = waiting.recv() {
        let jobs = [first].into_iter().chain(waiting.try_iter()).take(REQUESTS_TOGETHER);
        let (requests, askers): (Vec<_>, Vec<_>) =
            jobs.map(|it| (it.request, (it.peer, it.reply))).unzip();
        let replies = server.answer_all(&requests, (options.clock)(), rng);
        for ((request, (peer, asker)), reply) in requests.iter().zip(askers).zip(replies) {
            if let Some(complaint) = &reply.complaint {
                (options.complain)(peer, request.path(), complaint);
            }
            let _ = asker.send(reply);
        }
    }
}

async fn accept(listener: tokio::net::TcpListener, door: Arc<Door>, tls: Option<Tls>) {
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    let mut connections = Connections::default();
    while let Ok(place) = Arc::clone(&places).acquire_owned().await {
        let Ok((stream, peer)) = listener.accept().await else {
            sleep(AFTER_FAILURE).await;
            continue;
        };
        let Some(share) = connections.admit(peer.ip()) else { continue };
        let _ = stream.set_nodelay(true);
        let door = Arc::clone(&door);
        let tls = tls.clone();
        tokio::spawn(async move {
            if let Some(Tls(acceptor)) = tls {
                if let Ok(Ok(stream)) = timeout(PATIENCE, acceptor.accept(stream)).await {
                    converse(stream, peer.ip(), &door).await;
                }
            } else {
                converse(stream, peer.ip(), &door).await;
            }
            drop((place, share));
        });
    }
}

async fn converse(stream: impl AsyncRead + AsyncWrite + Unpin, peer: IpAddr, door: &Door) {
    let opened = Instant::now();
    let service = service_fn(|request| async move {
        let reply = door.answer(request, peer).await;
        response(reply, opened.elapsed() > CONNECTION_TIME)
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(PATIENCE)
        .half_close(true)
        .max_buf_size(2 * MAX_REQUEST_LEN)
        .serve_connection(TokioIo::new(stream), service);
    let _ = timeout(2 * CONNECTION_TIME, connection).await;
}

impl Door {
    async fn answer(&self, request: hyper::Request<Incoming>, peer: IpAddr) -> Reply {
        let (head, body) = request.into_parts();
        if ![Method::GET, Method::POST].contains(&head.method) {
            return Reply::refusal(405, "the methods are GET and POST");
        } else if body.size_hint().lower() > MAX_REQUEST_LEN as u64 {
            return Reply::too_large();
        }
        let body = match timeout(PATIENCE, Limited::new(body, MAX_REQUEST_LEN).collect()).await {
            Ok(Ok(body)) => body.to_bytes().to_vec(),
            Ok(Err(error)) if error.is::<LengthLimitError>() => return Reply::too_large(),
            _ => return Reply::refusal(408, "the request did not arrive whole"),
        };
        if !self.limiter.lock().unwrap_or_else(PoisonError::into_inner).admits(peer, Instant::now())
        {
            return Reply::refusal(429, "this address makes too many requests");
        }
        let header = |name: &str| {
            head.headers.get(name).map(|it| String::from_utf8_lossy(it.as_bytes()).into_owned())
        };
        let request = Request {
            target: head.uri.path_and_query().map(ToString::to_string).unwrap_or_default(),
            body: (head.method == Method::POST)
                .then(|| (header(CONTENT_TYPE.as_str()).unwrap_or_default(), body)),
            authorization: header(AUTHORIZATION_HEADER),
        };
        let (reply, answered) = oneshot::channel();
        let _ = self.jobs.send(Job { peer, request, reply });
        answered.await.unwrap_or_else(|_| Reply::refusal(503, "the server is stopping"))
    }
}

fn response(reply: Reply, is_last: bool) -> hyper::http::Result<Response<Full<Bytes>>> {
    let disposition = reply.file_name.map(|name| format!("attachment; filename=\"{name}\""));
    let headers = [
        (ERROR_HEADER, reply.error_code.as_deref()),
        ("content-disposition", disposition.as_deref()),
        ("retry-after", (reply.status == 429).then_some("1")),
        ("connection", is_last.then_some("close")),
    ];
    let head = Response::builder().status(reply.status).header(CONTENT_TYPE, reply.content_type);
    let head = headers.into_iter().fold(head, |head, (name, value)| match value {
        Some(value) => head.header(name, value),
        None => head,
    });
    head.body(Full::new(reply.body.into()))
}
