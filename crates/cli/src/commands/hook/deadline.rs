//! Answers for a hook that is running out of time, since every host reads a time-out as a pass.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

use crate::output;

/// Gives what `work` gives. If that takes longer than `time`, prints `answer` and ends the process.
pub fn within<T>(time: Duration, answer: Option<String>, work: impl FnOnce() -> T) -> T {
    let (finished, watch) = channel::<()>();
    let watcher = thread::spawn(move || {
        if watch.recv_timeout(time) == Err(RecvTimeoutError::Timeout) {
            let printed = output::print(&answer.unwrap_or_default());
            std::process::exit(i32::from(printed.is_err()));
        }
    });
    let done = work();
    drop(finished);
    // If the watcher has begun to answer, this never returns, so there is only ever one answer.
    let _ = watcher.join();
    done
}
