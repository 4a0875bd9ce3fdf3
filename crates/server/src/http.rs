//! Answering one HTTP connection, within limits of time and size.

use std::net::IpAddr;
use std::time::Duration;

use axum::Router;
use axum::http::Request;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::time::timeout;
use tower_service::Service;

/// How long a connection may sit without a whole request, and how long it may last at all. Neither
/// applies once it has become a socket.
const IDLE_TIME: Duration = Duration::from_secs(10);
const LIFETIME: Duration = Duration::from_secs(120);

const MAX_HEAD_BYTES: usize = 32 << 10;

/// The other end of the connection, which every request carries as an extension.
#[derive(Clone, Copy)]
pub struct Peer(pub IpAddr);

pub async fn answer<S>(stream: S, peer: IpAddr, routes: Router)
where
    S: AsyncRead + AsyncWrite + Unpin + Send + 'static,
{
    let service = service_fn(move |mut request: Request<_>| {
        request.extensions_mut().insert(Peer(peer));
        routes.clone().call(request)
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(IDLE_TIME)
        .max_header_size(MAX_HEAD_BYTES)
        .max_buf_size(MAX_HEAD_BYTES)
        .serve_connection(TokioIo::new(stream), service);
    // However it ends, only its own client is affected.
    let _ = timeout(LIFETIME, connection.with_upgrades()).await;
}
