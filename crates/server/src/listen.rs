//! Accepting telnet connections, plain or inside TLS, directly or through a proxy.

use std::io::{self, ErrorKind};
use std::net::IpAddr;
use std::rc::Rc;
use std::time::Duration;

use oxlair_engine::spawn_connection;
use oxlair_world::Refusal;
use proxy_header::io::ProxiedStream;
use socket2::{SockRef, TcpKeepalive};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::task::spawn_local;
use tokio::time::timeout;

use crate::gate::Pass;
use crate::host::Host;
use crate::telnet;
use crate::tls::Tls;

/// Room for a whole world reconnecting after a restart. The system may allow fewer.
const BACKLOG: u32 = 4096;

/// For a proxy's header, a TLS handshake, or taking a refusal.
pub const OPENING_TIME: Duration = Duration::from_secs(10);

/// Closing a socket with input unread resets it, which can cost the client its last lines.
pub const LINGER: Duration = Duration::from_secs(1);

/// Often enough that a home router does not forget a quiet player. The kernel does the work.
const KEEPALIVE: Duration = Duration::from_secs(120);

pub fn bind(address: std::net::SocketAddr) -> io::Result<TcpListener> {
    let socket = match address.ip() {
        IpAddr::V4(_) => TcpSocket::new_v4()?,
        IpAddr::V6(_) => TcpSocket::new_v6()?,
    };
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// The next connection, set up for short replies and long silences.
pub async fn accept(listener: &TcpListener) -> (TcpStream, IpAddr) {
    loop {
        match listener.accept().await {
            Ok((stream, peer)) => {
                let keepalive = TcpKeepalive::new().with_time(KEEPALIVE);
                // These fail only if the peer has already gone, which the first read will show.
                let _ = stream.set_nodelay(true);
                let _ = SockRef::from(&stream).set_tcp_keepalive(&keepalive);
                // Telnet's Synch sends half of a command as urgent data.
                let _ = SockRef::from(&stream).set_out_of_band_inline(true);
                return (stream, peer.ip().to_canonical());
            }
            Err(error) if error.kind() == ErrorKind::ConnectionAborted => {}
            Err(error) => {
                tracing::error!(%error, "cannot accept connections");
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
        }
    }
}

pub async fn serve_telnet(host: Rc<Host>, listener: TcpListener, tls: Option<Rc<Tls>>) {
    loop {
        let (stream, peer) = accept(&listener).await;
        let (host, tls) = (host.clone(), tls.clone());
        if host.config.telnet.proxy_protocol && host.config.network.trusts(peer) && !host.is_full()
        {
            spawn_local(receive_from_proxy(host, stream, peer, tls));
        } else {
            receive(host, stream, peer, tls);
        }
        // Lets refusals close their sockets before more are opened.
        tokio::task::yield_now().await;
    }
}

async fn receive_from_proxy(
    host: Rc<Host>,
    stream: TcpStream,
    proxy: IpAddr,
    tls: Option<Rc<Tls>>,
) {
    let opening = ProxiedStream::create_from_tokio(stream, Default::default());
    let Ok(Ok(stream)) = timeout(OPENING_TIME, opening).await else {
        return tracing::warn!(%proxy, "a trusted proxy sent no PROXY header");
    };
    let client = stream.proxy_header().proxied_address();
    let address = client.map_or(proxy, |client| client.source.ip());
    receive(host, stream, address, tls);
}

/// Each kind of connection gets a task of its own size, so plain ones do not pay for TLS.
fn receive<S>(host: Rc<Host>, stream: S, address: IpAddr, tls: Option<Rc<Tls>>)
where
    S: AsyncRead + AsyncWrite + Unpin + 'static,
{
    match (host.admit(address), tls) {
        (Ok(pass), None) => spawn_connection(telnet::attend(host, stream, pass)),
        (Ok(pass), Some(tls)) => drop(spawn_local(shake_hands(host, stream, pass, tls))),
        (Err(refusal), None) => drop(spawn_local(turn_away(stream, refusal))),
        // Saying why would cost the very handshake that the limit is there to save.
        (Err(_), Some(_)) => {}
    }
}

async fn shake_hands<S>(host: Rc<Host>, stream: S, pass: Pass, tls: Rc<Tls>)
where
    S: AsyncRead + AsyncWrite + Unpin + 'static,
{
    if let Some(stream) = tls.accept(stream, pass.address()).await {
        spawn_connection(telnet::attend(host, stream, pass));
    }
}

async fn turn_away(mut stream: impl AsyncWrite + Unpin, refusal: Refusal) {
    let line = format!("{refusal}\r\n");
    let _ = timeout(OPENING_TIME, stream.write_all(line.as_bytes())).await;
}
