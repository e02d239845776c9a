//! `/metrics` and `/healthz`, on a thread of their own.

use std::convert::Infallible;
use std::io;
use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use hyper::header::{ALLOW, CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use prometheus_client::encoding::prometheus_text;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use crate::Monitor;

/// More wait in the system's queue, so that they cannot use up the files that a reload must open.
const MAX_CONNECTIONS: usize = 256;
/// Each connection has one request.
const CONNECTION_TIME: Duration = Duration::from_secs(5);
const MAX_REQUEST_LEN: usize = 16 << 10;
const AFTER_FAILURE: Duration = Duration::from_millis(100);

/// Answers requests on `listener` from now until the process ends.
pub fn serve(listener: TcpListener, monitor: Monitor) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
    std::thread::Builder::new().spawn(move || runtime.block_on(accept(listener, monitor))).map(drop)
}

async fn accept(listener: tokio::net::TcpListener, monitor: Monitor) {
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    while let Ok(place) = Arc::clone(&places).acquire_owned().await {
        let Ok((stream, _)) = listener.accept().await else {
            sleep(AFTER_FAILURE).await;
            continue;
        };
        let monitor = monitor.clone();
        let service =
            service_fn(move |it| std::future::ready(Ok::<_, Infallible>(answer(&it, &monitor))));
        let connection = http1::Builder::new()
            .keep_alive(false)
            .half_close(true)
            .max_buf_size(MAX_REQUEST_LEN)
            .serve_connection(TokioIo::new(stream), service);
        tokio::spawn(async move {
            let _ = timeout(CONNECTION_TIME, connection).await;
            drop(place);
        });
    }
}

fn answer<B>(request: &Request<B>, monitor: &Monitor) -> Response<String> {
    let (status, body) = match request.uri().path() {
        _ if ![Method::GET, Method::HEAD].contains(request.method()) => {
            (StatusCode::METHOD_NOT_ALLOWED, String::new())
        }
        "/metrics" => (StatusCode::OK, monitor.metrics()),
        "/healthz" => match monitor.troubles() {
            none if none.is_empty() => (StatusCode::OK, "ok\n".into()),
            troubles => (StatusCode::SERVICE_UNAVAILABLE, troubles.join("\n") + "\n"),
        },
        _ => (StatusCode::NOT_FOUND, "The pages are /metrics and /healthz.\n".into()),
    };
    let mut response = Response::new(body);
    *response.status_mut() = status;
    response
        .headers_mut()
        .insert(CONTENT_TYPE, HeaderValue::from_static(prometheus_text::CONTENT_TYPE));
    response.headers_mut().insert(ALLOW, HeaderValue::from_static("GET, HEAD"));
    response
}
