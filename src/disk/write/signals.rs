//! Holds back Ctrl-C and SIGTERM while files are being written, so that each write ends whole.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

static IS_IDLE: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(AtomicBool::new(true)));
/// The signal that has arrived, or zero.
static ARRIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static WRITERS: Mutex<usize> = Mutex::new(0);

/// From now on these signals end the process only between writes. A library leaves its host's signals alone.
pub fn defer_signals() -> io::Result<()> {
    for signal in [SIGINT, SIGTERM] {
        flag::register_usize(signal, ARRIVED.clone(), signal as usize)?;
        flag::register_conditional_default(signal, IS_IDLE.clone())?;
    }
    Ok(())
}

/// A write under way. When the last one is dropped, a signal that has arrived takes effect.
pub struct Writing(());

impl Writing {
    pub fn begin() -> Self {
        let mut writers = WRITERS.lock().unwrap_or_else(PoisonError::into_inner);
        *writers += 1;
        IS_IDLE.store(false, Ordering::SeqCst);
        Self(())
    }

    pub fn may_go_on(&self) -> io::Result<()> {
        if ARRIVED.load(Ordering::SeqCst) == 0 { Ok(()) } else { Err(io::ErrorKind::Interrupted.into()) }
    }
}

impl Drop for Writing {
    fn drop(&mut self) {
        let mut writers = WRITERS.lock().unwrap_or_else(PoisonError::into_inner);
        *writers -= 1;
        if *writers > 0 {
            return;
        }
        IS_IDLE.store(true, Ordering::SeqCst);
        let signal = ARRIVED.load(Ordering::SeqCst);
        if signal != 0 {
            // A shell ends its own loop only if the program dies of the signal.
            _ = low_level::emulate_default_handler(signal as i32);
        }
    }
}
