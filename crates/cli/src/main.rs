//! Commands and their arguments.

#![cfg_attr(not(test), warn(unused_crate_dependencies))]

mod ci;
mod commands;
mod output;

use std::process::ExitCode;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const CANNOT_JUDGE: u8 = 2;

/// A ratchet that keeps agent-written code from rotting.
///
/// Exits with 0 on a pass, 1 on a block and 2 when it could not judge.
#[derive(Parser)]
#[command(name = "sprag", version)]
pub struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    // Past a limit on file size, a write to the cache must fail rather than end the process.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
    let command = Cli::parse().command;
    output::catching_panics(|| command.run()).unwrap_or_else(|error| {
        output::error(&error);
        ExitCode::from(CANNOT_JUDGE)
    })
}
