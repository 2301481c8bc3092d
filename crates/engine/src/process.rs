//! Runs another program so that nothing it started outlives it.

use std::collections::VecDeque;
use std::fmt;
use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use process_wrap::std::{ChildWrapper, CommandWrap};
use serde::{Deserialize, Serialize};

use crate::interrupt::Watch;

const POLL: Duration = Duration::from_millis(5);
/// How long a program gets to end by itself, and its pipes to close.
const GRACE: Duration = Duration::from_secs(2);
/// Of each stream, the last bytes that are kept.
const KEPT_BYTES: usize = 32 << 20;

/// Where the program's output goes as it arrives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Echo {
    Nowhere,
    SameStreams,
    /// Keeps sprag's standard output free for a report.
    Stderr,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    Exited(i32),
    Signalled,
    TimedOut,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(code) => write!(f, "exited with {code}"),
            Self::Signalled => f.write_str("was ended by a signal"),
            Self::TimedOut => f.write_str("ran past its time limit and was stopped"),
        }
    }
}

#[derive(Debug)]
pub struct Finished {
    pub ending: Ending,
    pub stdout: String,
    pub stderr: String,
    pub elapsed: Duration,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.ending == Ending::Exited(0)
    }
}

/// The error of a run during which sprag was told to end.
#[derive(Debug)]
pub struct Interrupted;

impl fmt::Display for Interrupted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("interrupted")
    }
}

/// A line for the platform's shell.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new(if cfg!(windows) { "cmd" } else { "sh" });
    #[cfg(unix)]
    command.args(["-c", line]);
    #[cfg(windows)]
    std::os::windows::process::CommandExt::raw_arg(&mut command, format!("/S /C \"{line}\""));
    command
}

/// Runs `command` in a process group of its own, with `input` on its standard input. The whole
/// group is killed when the command ends, when `timeout` passes, and when sprag is interrupted,
/// which is an error.
pub fn run(command: Command, input: &str, timeout: Duration, echo: Echo) -> Result<Finished> {
    let watch = Watch::start().context("cannot watch for interrupts")?;
    ensure!(!watch.interrupted(), Interrupted);
    let started = Instant::now();
    let mut group = Group::spawn(command)?;
    let mut output = group.connect(input, echo);
    let mut ending = None;
    while ending.is_none() && !watch.interrupted() && started.elapsed() < timeout {
        if output.take_chunk(POLL) == Err(RecvTimeoutError::Disconnected) {
            thread::sleep(POLL / 5);
        }
        ending = group.ending()?;
    }
    drop(group);
    ensure!(!watch.interrupted(), Interrupted);
    let elapsed = started.elapsed();
    let [stdout, stderr] = output.finish();
    Ok(Finished {
        ending: ending.unwrap_or(Ending::TimedOut),
        stdout,
        stderr,
        elapsed,
    })
}

/// Kills its processes when dropped.
struct Group(Box<dyn ChildWrapper>);

impl Group {
    fn spawn(mut command: Command) -> Result<Self> {
        let program = command.get_program().to_string_lossy().into_owned();
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        let child = command.spawn();
        Ok(Self(
            child.with_context(|| format!("cannot start `{program}`"))?,
        ))
    }

    fn connect(&mut self, input: &str, echo: Echo) -> Output {
        let (stdin, input) = (self.0.stdin().take(), input.to_owned());
        // A program may end without reading its input.
        thread::spawn(move || stdin.map(|mut pipe| pipe.write_all(input.as_bytes())));
        let (sender, chunks) = sync_channel(64);
        forward(self.0.stdout().take(), Stream::Out, sender.clone());
        forward(self.0.stderr().take(), Stream::Err, sender);
        Output {
            chunks,
            kept: Default::default(),
            echo,
        }
    }

    /// How the leader ended, if it has.
    fn ending(&mut self) -> io::Result<Option<Ending>> {
        let status = self.0.inner_mut().try_wait()?;
        Ok(status.map(|status| status.code().map_or(Ending::Signalled, Ending::Exited)))
    }

    /// A member that leads a group of its own, as a nested sprag does, needs this to end it.
    #[cfg(unix)]
    fn ask_to_end(&mut self) {
        let asked = Instant::now();
        let mut signal = signal_hook::consts::SIGTERM;
        while self.0.signal(signal).is_ok() && asked.elapsed() < GRACE {
            thread::sleep(POLL);
            // Reaps the leader, which counts as a member until then.
            let _ = self.ending();
            // Harmless to those who remain, and wakes one that was stopped.
            signal = signal_hook::consts::SIGCONT;
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        #[cfg(unix)]
        self.ask_to_end();
        // Both fail only when nothing is left to kill.
        let _ = self.0.start_kill();
        let _ = self.0.inner_mut().wait();
    }
}

#[derive(Clone, Copy)]
enum Stream {
    Out,
    Err,
}

type Chunk = (Stream, Vec<u8>);

fn forward(pipe: Option<impl Read + Send + 'static>, stream: Stream, chunks: SyncSender<Chunk>) {
    let Some(mut pipe) = pipe else { return };
    thread::spawn(move || {
        let mut buffer = [0; 16 << 10];
        while let Ok(length @ 1..) = pipe.read(&mut buffer) {
            if chunks.send((stream, buffer[..length].to_vec())).is_err() {
                break;
            }
        }
    });
}

struct Output {
    chunks: Receiver<Chunk>,
    kept: [VecDeque<u8>; 2],
    echo: Echo,
}

impl Output {
    fn take_chunk(&mut self, patience: Duration) -> Result<(), RecvTimeoutError> {
        let (stream, bytes) = self.chunks.recv_timeout(patience)?;
        let show = |to: &mut dyn Write| to.write_all(&bytes).and_then(|()| to.flush());
        // A reader that has gone, as with `| head`, must not change the result.
        let _ = match (self.echo, stream) {
            (Echo::Nowhere, _) => Ok(()),
            (Echo::SameStreams, Stream::Out) => show(&mut io::stdout()),
            _ => show(&mut io::stderr()),
        };
        let kept = &mut self.kept[stream as usize];
        kept.extend(&bytes);
        kept.drain(..kept.len().saturating_sub(KEPT_BYTES));
        Ok(())
    }

    /// A daemon that left the group can hold the pipes open for ever, so this waits only briefly.
    fn finish(mut self) -> [String; 2] {
        let started = Instant::now();
        while self
            .take_chunk(GRACE.saturating_sub(started.elapsed()))
            .is_ok()
        {}
        self.kept
            .map(|mut bytes| String::from_utf8_lossy(bytes.make_contiguous()).into_owned())
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    const MINUTE: Duration = Duration::from_secs(60);

    fn is_running(pid: &str) -> bool {
        let state = shell(&format!("ps -o stat= -p {pid}")).output().unwrap();
        state
            .stdout
            .trim_ascii()
            .first()
            .is_some_and(|&s| s != b'Z')
    }

    #[test]
    fn gives_input_and_keeps_both_streams() {
        let input = "x".repeat(1 << 20);
        let command = shell("cat; echo oops >&2; exit 3");
        let finished = run(command, &input, MINUTE, Echo::Nowhere).unwrap();
        assert_eq!(finished.ending, Ending::Exited(3));
        assert_eq!((finished.stdout, &*finished.stderr), (input, "oops\n"));
    }

    #[test]
    fn a_time_out_kills_a_grandchild_that_ignores_the_request_to_end() {
        let command = shell("trap '' TERM; sleep 600 & echo $!; wait");
        let finished = run(command, "", Duration::from_secs(1), Echo::Nowhere).unwrap();
        assert_eq!(finished.ending, Ending::TimedOut);
        assert!(!is_running(finished.stdout.trim()));
    }

    #[test]
    fn a_process_left_behind_neither_holds_up_the_run_nor_survives_it() {
        let finished = run(shell("sleep 600 & echo $!"), "", MINUTE, Echo::Nowhere).unwrap();
        assert!(finished.succeeded());
        assert!(!is_running(finished.stdout.trim()));
    }

    #[test]
    fn a_missing_program_is_named() {
        let error = run(Command::new("no-such-program"), "", MINUTE, Echo::Nowhere).unwrap_err();
        assert_eq!(error.to_string(), "cannot start `no-such-program`");
    }
}
