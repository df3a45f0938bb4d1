//! `emitgate serve`

use std::{
    fs, io,
    net::{SocketAddr, ToSocketAddrs},
    path::PathBuf,
    time::Duration,
};

use anyhow::{Context, ensure};
use clap::value_parser;
use tracing::Level;
use tracing_subscriber::{filter::Targets, fmt, prelude::*};

use super::{Outcome, files, settings::GateArgs};
use crate::{
    OnError,
    serve::{Bounds, Proxy, Upstream, listen},
};

/// Guard any agent that speaks OpenAI's Chat Completions, by changing its base URL
///
/// A clean answer comes back unchanged. A faulty one comes back salvaged, and then mended by retries. The client's key
/// goes to the upstream, and nothing is kept between requests.
#[derive(clap::Args)]
#[command(after_help = "Example:
  emitgate serve --upstream https://api.openai.com/v1
  OPENAI_BASE_URL=http://127.0.0.1:8787/v1 my-agent")]
#[command(mut_args(hide_if_unused))]
pub struct Args {
    /// The base URL that the agent had before. One with no path means /v1
    #[arg(long, value_name = "URL")]
    upstream: reqwest::Url,

    /// Where to listen. Whoever can reach it can reach the upstream
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8787", value_parser = address)]
    listen: SocketAddr,

    /// Ask the model again for what it owes, up to this many times
    #[arg(long, value_name = "N", default_value_t = 2)]
    retries: u32,

    /// An answer with no message, and no empty list of them, is the error no-messages
    #[arg(long)]
    require_messages: bool,

    /// Save a recording of each request in this folder, for replay. It holds what the model wrote
    #[arg(long, value_name = "FOLDER")]
    record: Option<PathBuf>,

    /// Log no line for each answer
    #[arg(long)]
    quiet: bool,

    /// The largest request
    #[arg(long, value_name = "BYTES", default_value_t = 32 << 20, help_heading = "Limits")]
    max_request_bytes: u32,

    /// The most requests in flight
    #[arg(long, value_name = "N", default_value_t = 2048, value_parser = value_parser!(u32).range(1..), help_heading = "Limits")]
    max_requests: u32,

    /// The longest that the upstream or a client may be silent, or a client may not read
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = value_parser!(u32).range(1..), help_heading = "Limits")]
    idle_timeout: u32,

    #[command(flatten)]
    gate: GateArgs,
}

/// Keeps from the help those options of a gate that the proxy refuses.
fn hide_if_unused(arg: clap::Arg) -> clap::Arg {
    let is_unused = matches!(arg.get_id().as_str(), "from" | "progressive" | "schema");
    arg.hide(is_unused)
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let found = text.to_socket_addrs().ok().and_then(|mut all| all.next());
    found.ok_or("expected a host and a port, such as 127.0.0.1:8787")
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let mut settings = args.gate.load(OnError::Salvage)?;
    let options = &mut settings.options;
    ensure!(
        options.from.is_none(),
        "serve takes no --from: it speaks only Chat Completions"
    );
    ensure!(
        !options.progressive,
        "serve takes no --progressive: it leaves a clean answer unchanged"
    );
    ensure!(
        !settings.catalogs.is_plain(),
        "serve takes no --schema: it guards only A2UI"
    );
    options.require_messages = args.require_messages;
    if let Some(folder) = &args.record {
        fs::create_dir_all(folder).with_context(|| files::cannot_write(folder))?;
    }
    let bounds = Bounds {
        request_bytes: args.max_request_bytes as usize,
        requests: args.max_requests as usize,
        idle: Duration::from_secs(args.idle_timeout.into()),
    };
    let upstream = Upstream::new(args.upstream.clone(), bounds.idle)?;
    // Each stream takes two sockets, and the usual limit is 1,024.
    _ = rlimit::increase_nofile_limit(u64::MAX);
    start_logging(args.quiet);
    let proxy = Proxy::new(
        settings,
        args.retries,
        upstream,
        bounds,
        args.record.clone(),
    );
    tokio::runtime::Runtime::new()?.block_on(listen(args.listen, proxy))?;
    Ok(Outcome::Clean)
}

/// Only our own lines are logged, since those of the libraries may hold a header or an address.
fn start_logging(is_quiet: bool) {
    let of_answers = if is_quiet { Level::WARN } else { Level::INFO };
    let targets = Targets::new()
        .with_target("emitgate", Level::INFO)
        .with_target("emitgate::serve::reply", of_answers);
    let lines = fmt::layer().with_target(false).with_writer(io::stderr);
    tracing_subscriber::registry()
        .with(lines)
        .with(targets)
        .init();
}
