//! The messages that have arrived and not been handled, which show when work under way has become stale.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crossbeam_channel::Receiver;
use lsp_server::{Message, RequestId};
use serde::Deserialize;

pub struct Inbox {
    arrivals: Receiver<Message>,
    waiting: Mutex<VecDeque<Message>>,
}

impl Inbox {
    pub fn new(connection: Receiver<Message>) -> Self {
        // The connection hands over one message at a time, and so would hide those behind it.
        let (sender, arrivals) = crossbeam_channel::unbounded();
        std::thread::spawn(move || connection.into_iter().try_for_each(|message| sender.send(message).ok()));
        Self { arrivals, waiting: Mutex::default() }
    }

    /// Waits for a message. `None` once the editor has gone.
    pub fn next(&self) -> Option<Message> {
        let waiting = self.waiting().pop_front();
        waiting.or_else(|| self.arrivals.recv().ok())
    }

    pub fn is_empty(&self) -> bool {
        self.waiting().is_empty()
    }

    pub fn has_edit(&self) -> bool {
        self.has_notification("textDocument/didChange", |_| true)
    }

    pub fn has_cancelled(&self, request: &RequestId) -> bool {
        let names_it = |parameters: &serde_json::Value| {
            parameters.get("id").and_then(|id| RequestId::deserialize(id).ok()).as_ref() == Some(request)
        };
        self.has_notification("$/cancelRequest", names_it)
    }

    fn has_notification(&self, method: &str, test: impl Fn(&serde_json::Value) -> bool) -> bool {
        self.waiting().iter().any(|message| match message {
            Message::Notification(notification) => notification.method == method && test(&notification.params),
            _ => false,
        })
    }

    fn waiting(&self) -> MutexGuard<'_, VecDeque<Message>> {
        let mut waiting = self.waiting.lock().unwrap_or_else(PoisonError::into_inner);
        waiting.extend(self.arrivals.try_iter());
        waiting
    }
}
