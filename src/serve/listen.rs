//! Accepts connections until a signal comes, and then lets the running replies finish.
//!
//! It drives hyper itself, since `axum::serve` would let a connection that sends nothing stay open for ever.

use std::{io, net::SocketAddr};

use anyhow::Context;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    server::graceful::GracefulShutdown,
    service::TowerToHyperService,
};
use tokio::net::TcpListener;

use super::Proxy;

pub async fn listen(address: SocketAddr, proxy: Proxy) -> anyhow::Result<()> {
    let mut signals = Signals::new()?;
    let listener = TcpListener::bind(address).await;
    let mut listener = listener.with_context(|| format!("cannot listen on {address}"))?;
    let upstream = proxy.upstream.origin();
    tracing::info!(
        upstream,
        "listening on http://{}/v1",
        listener.local_addr()?
    );

    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new());
    http.header_read_timeout(proxy.bounds.idle);
    let service = TowerToHyperService::new(proxy.routes());
    let running = GracefulShutdown::new();
    loop {
        let (stream, _) = tokio::select! {
            accepted = Listener::accept(&mut listener) => accepted,
            () = signals.next() => break,
        };
        _ = stream.set_nodelay(true);
        let connection = http.serve_connection(TokioIo::new(stream), service.clone());
        tokio::spawn(running.watch(connection));
    }
    drop(listener);
    tracing::info!("stopping once the running replies have finished, or at another signal");
    tokio::select! {
        () = running.shutdown() => {}
        () = signals.next() => {}
    }
    Ok(())
}

/// The requests to stop.
struct Signals {
    #[cfg(unix)]
    terminate: tokio::signal::unix::Signal,
}

impl Signals {
    fn new() -> io::Result<Self> {
        Ok(Self {
            #[cfg(unix)]
            terminate: tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?,
        })
    }

    async fn next(&mut self) {
        let terminate = cfg_select! {
            unix => self.terminate.recv(),
            _ => std::future::pending::<()>(),
        };
        tokio::select! {
            _ = terminate => {}
            _ = tokio::signal::ctrl_c() => {}
        }
    }
}
