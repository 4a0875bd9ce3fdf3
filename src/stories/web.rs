//! `oxlair play --web`.
//!
//! A story cannot leave its thread, so the HTTP server runs on another and sends it the requests.

use std::net::{SocketAddr, TcpListener};
use std::process::ExitCode;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use axum::http::{StatusCode, Uri, header};
use axum::response::{Html, IntoResponse, Response};
use oxlair_diagnostic::Style;
use oxlair_publish::Live;
use tokio::sync::oneshot;

use super::load::Loaded;
use super::source::Source;
use crate::system::output::print;
use crate::system::watch::Watcher;

/// How soon a save is noticed when no browser is asking.
const IDLE: Duration = Duration::from_millis(200);

type Request = (Uri, oneshot::Sender<Response>);

pub fn serve(source: &Source, loaded: Loaded, address: SocketAddr) -> Result<ExitCode> {
    let file = loaded.files[0].clone();
    let mut watcher = Watcher::new(&file)?;
    watcher.watch(&loaded.files);
    let listener =
        TcpListener::bind(address).with_context(|| format!("cannot listen on {address}"))?;
    print(&format!("web: http://{}/\n", listener.local_addr()?))?;
    let (sender, requests) = mpsc::channel::<Request>();
    let server = std::thread::spawn(move || listen(listener, sender));

    // Starting from the clock makes open pages reload after a restart too.
    let mut live = Live {
        revision: SystemTime::UNIX_EPOCH
            .elapsed()
            .map_or(0, |time| time.as_millis() as u64),
    };
    let mut game = Ok(loaded);
    loop {
        let request = requests.recv_timeout(IDLE);
        if watcher.has_changed() && !source.files.is_empty() {
            live.revision += 1;
            game = source
                .load()
                .map_err(|error| format!("error: {error:#}"))
                .and_then(|loaded| {
                    watcher.watch(&loaded.files);
                    if loaded.report(false) {
                        Ok(loaded)
                    } else {
                        Err(loaded.complaints(Style::Plain))
                    }
                });
        }
        let (uri, reply) = match request {
            Ok(request) => request,
            Err(RecvTimeoutError::Timeout) => continue,
            Err(RecvTimeoutError::Disconnected) => break,
        };
        let response = match game.as_mut().map(Loaded::story) {
            _ if uri.path() == "/revision" => live.revision.to_string().into_response(),
            Ok(Some(story)) => live
                .page(story, uri.path())
                .map(Html)
                .map_err(|page| (StatusCode::NOT_FOUND, Html(page)))
                .into_response(),
            Ok(None) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
            Err(errors) => (
                StatusCode::INTERNAL_SERVER_ERROR,
                Html(live.errors(&file.display().to_string(), errors)),
            )
                .into_response(),
        };
        // The browser may have gone.
        let _ = reply.send(response);
    }
    server
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        .context("the web server stopped")?;
    Ok(ExitCode::SUCCESS)
}

fn listen(listener: TcpListener, requests: mpsc::Sender<Request>) -> std::io::Result<()> {
    let answer = move |uri: Uri| async move {
        let (reply, response) = oneshot::channel();
        // If the story's thread has gone, the reply is dropped and that is answered below.
        let _ = requests.send((uri, reply));
        (
            [(header::CACHE_CONTROL, "no-cache")],
            response.await.map_err(|_| StatusCode::SERVICE_UNAVAILABLE),
        )
    };
    listener.set_nonblocking(true)?;
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?
        .block_on(async {
            let routes = axum::Router::new().fallback(axum::routing::get(answer));
            axum::serve(tokio::net::TcpListener::from_std(listener)?, routes).await
        })
}
