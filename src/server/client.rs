//! The editor: what it can do, and how to tell it things.

use crossbeam_channel::Sender;
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::{ClientCapabilities, MarkupKind, MessageType, ResourceOperationKind};
use serde::Serialize;
use serde_json::{Value, json};

use super::{BUG, Failure};
use crate::source::Error;

pub struct Client {
    pub abilities: Abilities,
    sender: Sender<Message>,
    /// Those that stand, so that each is shown once.
    errors: Vec<Error>,
}

pub struct Abilities {
    /// It takes edits that name the version of their document.
    pub versioned_edits: bool,
    pub file_operations: Vec<ResourceOperationKind>,
    /// It asks for a code action's edit when the user picks that action.
    pub resolves_edits: bool,
    pub markdown: bool,
    watches_files: bool,
}

impl Client {
    pub fn new(sender: Sender<Message>, capabilities: &ClientCapabilities) -> Self {
        let (workspace, document) = (capabilities.workspace.as_ref(), capabilities.text_document.as_ref());
        let edits = workspace.and_then(|workspace| workspace.workspace_edit.as_ref());
        let watching = workspace.and_then(|workspace| workspace.did_change_watched_files.as_ref());
        let resolved = document.and_then(|document| document.code_action.as_ref()?.resolve_support.as_ref());
        let formats = document.and_then(|document| document.hover.as_ref()?.content_format.as_ref());
        let abilities = Abilities {
            versioned_edits: edits
                .is_some_and(|edits| edits.document_changes == Some(true) || edits.resource_operations.is_some()),
            file_operations: edits.and_then(|edits| edits.resource_operations.clone()).unwrap_or_default(),
            resolves_edits: resolved.is_some_and(|resolved| resolved.properties.iter().any(|name| name == "edit")),
            markdown: formats.is_some_and(|formats| formats.contains(&MarkupKind::Markdown)),
            watches_files: watching.is_some_and(|watching| watching.dynamic_registration == Some(true)),
        };
        Self { abilities, sender, errors: Vec::new() }
    }

    /// Any file may matter, through `file()`. An event only makes the server look at those that it has read.
    pub fn watch_files(&self) {
        if self.abilities.watches_files {
            let registration = json!({
                "id": "files",
                "method": "workspace/didChangeWatchedFiles",
                "registerOptions": { "watchers": [{ "globPattern": "**/*" }] },
            });
            let parameters = json!({ "registrations": [registration] });
            self.send(Request::new(RequestId::from(0), "client/registerCapability".into(), parameters));
        }
    }

    pub fn respond(&self, id: RequestId, result: Result<Value, Failure>) {
        let (code, message) = match result {
            Ok(value) => return self.send(Response::new_ok(id, value)),
            Err(Failure::Cancelled) => (ErrorCode::RequestCanceled, "the request was cancelled".into()),
            Err(Failure::Outdated) => (ErrorCode::ContentModified, "the text has changed".into()),
            Err(Failure::UnknownMethod) => (ErrorCode::MethodNotFound, "tfmod does not offer this".into()),
            Err(Failure::InvalidParameters(why)) => (ErrorCode::InvalidParams, why),
            Err(Failure::Refused(why)) => (ErrorCode::RequestFailed, why),
            Err(Failure::Bug) => (ErrorCode::InternalError, BUG.into()),
        };
        self.respond_error(id, code, message);
    }

    pub fn respond_error(&self, id: RequestId, code: ErrorCode, message: String) {
        self.send(Response::new_err(id, code as i32, message));
    }

    /// Shows those that did not stand already.
    pub fn show_errors(&mut self, errors: Vec<Error>) {
        for error in errors.iter().filter(|error| !self.errors.contains(error)) {
            self.show(MessageType::Error, &error.to_string());
        }
        self.errors = errors;
    }

    pub fn show(&self, kind: MessageType, message: &str) {
        self.notify("window/showMessage", json!({ "type": kind, "message": format!("tfmod: {message}") }));
    }

    pub fn log(&self, message: String) {
        self.notify("window/logMessage", json!({ "type": MessageType::Warning, "message": message }));
    }

    pub fn notify(&self, method: &str, parameters: impl Serialize) {
        self.send(Notification::new(method.to_owned(), parameters));
    }

    /// If the editor has gone, the inbox ends too, and with it the session.
    fn send(&self, message: impl Into<Message>) {
        _ = self.sender.send(message.into());
    }
}
