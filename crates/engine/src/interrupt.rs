//! A child in its own process group misses the terminal's Ctrl-C, so sprag has to pass it on.

use std::ffi::c_int;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use signal_hook::{consts, flag};

static UNWATCHED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static CAUGHT: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
/// `None` until the handlers are installed.
static WATCHES: Mutex<Option<usize>> = Mutex::new(None);

/// While one of these lives, an interrupt is noted. At other times it ends sprag as usual.
pub struct Watch(());

impl Watch {
    pub fn start() -> io::Result<Self> {
        let mut watches = WATCHES.lock().unwrap_or_else(PoisonError::into_inner);
        if watches.is_none() {
            for signal in signals() {
                flag::register_conditional_default(signal, UNWATCHED.clone())?;
                flag::register(signal, CAUGHT.clone())?;
            }
        }
        *watches.get_or_insert(0) += 1;
        UNWATCHED.store(false, Ordering::SeqCst);
        Ok(Self(()))
    }

    pub fn interrupted(&self) -> bool {
        CAUGHT.load(Ordering::SeqCst)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let mut watches = WATCHES.lock().unwrap_or_else(PoisonError::into_inner);
        *watches = watches.map(|count| count - 1);
        UNWATCHED.store(*watches == Some(0), Ordering::SeqCst);
    }
}

/// Leaves out the signals that the caller set to be ignored, as `nohup` does.
#[cfg(unix)]
fn signals() -> Vec<c_int> {
    let ignored = |signal| {
        // SAFETY: all zeros is a valid `sigaction`, and a null new action makes the call a query.
        unsafe {
            let mut current: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut current);
            current.sa_sigaction == libc::SIG_IGN
        }
    };
    let all = consts::TERM_SIGNALS.iter().copied().chain([consts::SIGHUP]);
    all.filter(|&signal| !ignored(signal)).collect()
}

#[cfg(windows)]
fn signals() -> Vec<c_int> {
    consts::TERM_SIGNALS.to_vec()
}
