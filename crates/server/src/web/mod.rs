//! The browser's way in: the client's files, logging in, and the socket that it plays over.

mod cookie;
mod download;
mod events;
mod files;
mod origin;
mod protocol;
mod session;
mod socket;
mod wire;

use std::net::IpAddr;
use std::num::NonZeroU32;
use std::rc::Rc;

use axum::extract::{DefaultBodyLimit, FromRequestParts};
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::map_response;
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Extension, Router};
use send_wrapper::SendWrapper;

use tokio::net::{TcpListener, TcpStream};
use tokio::task::spawn_local;

use crate::config::Throttle;
use crate::corked::Corked;
use crate::gate::Gate;
use crate::host::Host;
use crate::http::{Peer, answer};
use crate::listen;
use crate::tls::Tls;

/// A browser fetches a page's files over several connections at once.
const CONNECTIONS_PER_PAGE: NonZeroU32 = NonZeroU32::new(8).unwrap();

/// The only body is a name and a password.
const MAX_BODY_BYTES: usize = 4096;

/// Nothing runs or loads but this server's own files, and no string can be assigned as markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

/// An answer that says why not.
type Rejection = (StatusCode, String);

/// axum wants its handlers to be `Send`, but every task here runs on the world's thread.
type SharedHost = SendWrapper<Rc<Host>>;

/// Who is asking, and of which world.
pub struct Caller {
    host: SharedHost,
    address: IpAddr,
}

pub async fn serve(host: Rc<Host>, listener: TcpListener, tls: Option<Rc<Tls>>) {
    let routes = Router::new()
        .route(
            "/session",
            get(session::describe)
                .post(session::begin)
                .delete(session::end),
        )
        .route("/area", post(download::area))
        .route("/socket", get(socket::open))
        .fallback(get(files::serve))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(map_response(protect))
        .with_state(SendWrapper::new(host.clone()));
    let page_loads = Gate::new(for_page_loads(&host.config.throttle), usize::MAX);
    loop {
        let (stream, peer) = listen::accept(&listener).await;
        // A proxy speaks for many, who are counted when they log in or open a socket.
        let is_proxy = host.config.network.trusts(peer);
        let metered = (!is_proxy).then(|| page_loads.admit(peer)).transpose();
        if let (Ok(metered), Some(place)) = (metered, host.gate.admit_unmetered()) {
            let (routes, tls) = (routes.clone(), tls.clone());
            spawn_local(async move {
                let _passes = (metered, place);
                match tls {
                    // Boxed, so that a plain connection does not pay for the room that TLS takes.
                    Some(tls) => Box::pin(answer_securely(stream, &tls, peer, routes)).await,
                    None => answer(Corked::new(stream), peer, routes).await,
                }
            });
        }
        tokio::task::yield_now().await;
    }
}

fn for_page_loads(throttle: &Throttle) -> Throttle {
    let scaled = |count: NonZeroU32| count.saturating_mul(CONNECTIONS_PER_PAGE);
    Throttle {
        connections_per_address: scaled(throttle.connections_per_address),
        connections_per_minute: scaled(throttle.connections_per_minute),
        ..throttle.clone()
    }
}

async fn answer_securely(stream: TcpStream, tls: &Tls, peer: IpAddr, routes: Router) {
    if let Some(stream) = tls.accept(stream, peer).await {
        answer(stream, peer, routes).await;
    }
}

async fn protect(mut response: Response) -> Response {
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    for (name, value) in headers {
        let entry = response.headers_mut().entry(name);
        entry.or_insert(HeaderValue::from_static(value));
    }
    response
}

impl FromRequestParts<SharedHost> for Caller {
    type Rejection = <Extension<Peer> as FromRequestParts<SharedHost>>::Rejection;

    async fn from_request_parts(
        parts: &mut Parts,
        host: &SharedHost,
    ) -> Result<Self, Self::Rejection> {
        let Extension(Peer(peer)) = Extension::from_request_parts(parts, host).await?;
        let lists = parts.headers.get_all("x-forwarded-for").iter();
        let lists: Vec<_> = lists
            .map(|list| String::from_utf8_lossy(list.as_bytes()))
            .collect();
        Ok(Self {
            address: host.config.network.client_address(peer, &lists.join(",")),
            host: host.clone(),
        })
    }
}
