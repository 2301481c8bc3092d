//! Standard output and standard error.

use std::collections::HashSet;
use std::fmt::Debug;
use std::io::{ErrorKind, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use anyhow::{Context, Result, anyhow};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use sprag_report::plain;
use sprag_syntax::secrets;
use tracing::field::Field;
use tracing::{Event, Metadata, Subscriber};
use tracing_subscriber::layer::{self, Layer, SubscriberExt};

/// Drops colour where it is unwanted. A reader that has gone is no error: the verdict stands.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = anstream::stdout().lock();
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Tells the person something on standard error.
pub fn note(text: &str) {
    // With standard error gone there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{text}");
}

/// From now on, writes to standard error what the libraries say of their reasoning.
pub fn show_reasons() {
    let subscriber = tracing_subscriber::registry().with(Reasons::default());
    // It fails only if it was called before.
    let _ = tracing::subscriber::set_global_default(subscriber);
}

/// Says each once, although a helper's check is settled for every test that calls it.
#[derive(Default)]
struct Reasons(Mutex<HashSet<String>>);

impl<S: Subscriber> Layer<S> for Reasons {
    fn enabled(&self, metadata: &Metadata, _: layer::Context<S>) -> bool {
        metadata.target().starts_with("sprag")
    }

    fn on_event(&self, event: &Event, _: layer::Context<S>) {
        event.record(&mut |_: &Field, value: &dyn Debug| {
            let reason = format!("{value:?}");
            if self.0.lock().unwrap().insert(reason.clone()) {
                note(&plain(&secrets::hidden(&reason)));
            }
        });
    }
}

/// A bar on standard error, if that is a terminal. It is gone when dropped.
pub fn progress(what: &'static str, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {bar:30} {pos}/{len} ({elapsed})");
    ProgressBar::new(steps as u64)
        .with_style(style.expect("a fixed template"))
        .with_message(what)
        .with_finish(ProgressFinish::AndClear)
}

pub fn error(error: &anyhow::Error) {
    let lines: Vec<_> = format!("{error:#}").lines().map(plain).collect();
    note(&format!("error: {}", lines.join("\n")));
}

/// Turns a panic into an error, since hosts read a crash as a pass.
pub fn catching_panics<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let owned = panic.downcast_ref::<String>().map(String::as_str);
        let cause = owned.or(panic.downcast_ref::<&str>().copied());
        Err(anyhow!("a bug in sprag: {}", cause.unwrap_or("a panic")))
    })
}
