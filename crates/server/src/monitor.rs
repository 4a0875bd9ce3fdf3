//! `/health` and `/metrics`, on a listener of their own so that they are public only by choice.

use std::sync::Arc;
use std::time::SystemTime;

use axum::Router;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;
use oxlair_engine::{Engine, Statistics};
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;
use send_wrapper::SendWrapper;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

use crate::{http, listen};

/// They are not counted among the players', so that a full server can still be watched.
const CONNECTIONS_AT_ONCE: usize = 16;

type SharedEngine = State<SendWrapper<Engine>>;

pub async fn serve(engine: Engine, listener: TcpListener) {
    let routes = Router::new()
        .route("/health", get(health))
        .route("/metrics", get(metrics))
        .with_state(SendWrapper::new(engine));
    let places = Arc::new(Semaphore::new(CONNECTIONS_AT_ONCE));
    while let Ok(place) = places.clone().acquire_owned().await {
        let (stream, peer) = listen::accept(&listener).await;
        let answer = http::answer(stream, peer, routes.clone());
        tokio::task::spawn_local(async move {
            answer.await;
            drop(place);
        });
    }
}

async fn health(State(engine): SharedEngine) -> impl IntoResponse {
    match engine.statistics().read_only {
        false => (StatusCode::OK, "ok\n"),
        true => (
            StatusCode::SERVICE_UNAVAILABLE,
            "the world cannot be saved\n",
        ),
    }
}

async fn metrics(State(engine): SharedEngine) -> impl IntoResponse {
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &registry(&engine.statistics()))
        .expect("writing to a string succeeds");
    let kind = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    ([(header::CONTENT_TYPE, kind)], text)
}

fn registry(now: &Statistics) -> Registry {
    let since_epoch = |time: SystemTime| time.duration_since(SystemTime::UNIX_EPOCH).ok();
    let last_backup = now.last_backup.and_then(since_epoch).unwrap_or_default();
    let gauges = [
        ("connections", "Open sessions", now.sessions as u64),
        ("players", "Players logged in", now.players as u64),
        (
            "read_only",
            "1 while the world cannot be saved",
            now.read_only.into(),
        ),
        (
            "last_backup_timestamp_seconds",
            "When a backup last passed its check",
            last_backup.as_secs(),
        ),
    ];
    let counts = [
        ("commands", "Commands run", now.commands),
        ("commits", "Batches made durable", now.commits),
        ("failed_commits", "Batches undone", now.failed_commits),
        ("failed_backups", "Backups that failed", now.failed_backups),
    ];
    let times = [
        (
            "world_seconds",
            "Time spent on commands and timers",
            now.world_time,
        ),
        ("commit_seconds", "Time spent on commits", now.commit_time),
    ];
    let mut registry = Registry::with_prefix("oxlair");
    for (name, help, value) in gauges {
        registry.register(name, help, ConstGauge::new(value as i64));
    }
    for (name, help, value) in counts {
        registry.register(name, help, ConstCounter::new(value));
    }
    for (name, help, time) in times {
        registry.register(name, help, ConstCounter::new(time.as_secs_f64()));
    }
    registry
}
