//! Lets Ctrl-C stop long work in the core.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, mpsc};
use std::time::Duration;

use pyo3::prelude::*;

/// The longest that Ctrl-C waits.
pub const PATIENCE: Duration = Duration::from_millis(50);

/// Does `work` on another thread, and tells it to stop if a signal handler raises on this one.
pub fn supervise<Output: Send>(
    py: Python,
    work: impl FnOnce(&(dyn Fn() -> bool + Sync)) -> Output + Send,
) -> PyResult<Output> {
    let interrupted = &AtomicBool::new(false);
    let (running, finished) = mpsc::channel::<()>();
    let finished = Mutex::new(finished);
    std::thread::scope(|scope| {
        let worker = std::thread::Builder::new().spawn_scoped(scope, move || {
            let _running = running;
            work(&|| interrupted.load(Relaxed))
        })?;
        let wait = || finished.lock().expect("never shared").recv_timeout(PATIENCE);
        while py.detach(wait) == Err(mpsc::RecvTimeoutError::Timeout) {
            py.check_signals().inspect_err(|_| interrupted.store(true, Relaxed))?;
        }
        Ok(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
