//! The language server. It never writes to the disk: every change goes to the editor as an edit.
//!
//! One loop takes all the messages that have arrived, and only then brings the diagnostics up to date. That work
//! is given up between its stages if another edit comes in, so a burst of keystrokes costs one analysis.

mod actions;
mod buffers;
mod client;
mod cursor;
mod diagnostics;
mod edits;
mod group;
mod hover;
mod ignore;
mod inbox;
mod lines;
mod rename;
mod requests;
mod session;

use std::panic::{AssertUnwindSafe, catch_unwind};

use lsp_server::{Connection, ErrorCode, Message, Notification, Request};
use lsp_types::{
    CodeActionRequest, CodeActionResolveRequest, DidChangeTextDocumentParams, DidChangeWorkspaceFoldersParams,
    DidCloseTextDocumentParams, DidOpenTextDocumentParams, HoverRequest, InitializeParams, LspNotificationMethod,
    LspRequestMethod, PrepareRenameRequest, RenameRequest, WorkspaceFolders,
};
use serde_json::{Value, json};

use crate::disk::Workers;
use crate::source::Error;
use client::Client;
use diagnostics::Published;
use inbox::Inbox;
use session::Session;

const BUG: &str = "tfmod failed on this code; this is a bug, please report it";

/// How the editor took its leave.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Parting {
    AfterShutdown,
    Abrupt,
}

/// Why a request has no result.
enum Failure {
    Cancelled,
    /// The text has changed since the request was made.
    Outdated,
    UnknownMethod,
    InvalidParameters(String),
    /// In words for the user.
    Refused(String),
    Bug,
}

/// Serves one editor on standard input and output, until it leaves.
pub fn serve() -> Result<Parting, Error> {
    let protocol = |error: &dyn std::fmt::Display| Error::new(format!("cannot talk to the editor: {error}"));
    let (connection, threads) = Connection::stdio();
    let (id, parameters) = connection.initialize_start().map_err(|error| protocol(&error))?;
    let parameters: InitializeParams = serde_json::from_value(parameters).map_err(|error| protocol(&error))?;
    connection.initialize_finish(id, description()).map_err(|error| protocol(&error))?;

    let mut server = Server {
        client: Client::new(connection.sender, &parameters.capabilities),
        inbox: Inbox::new(connection.receiver),
        session: Session::default(),
        published: Published::default(),
    };
    folders(parameters).iter().for_each(|folder| server.session.add_folder(folder));
    server.client.watch_files();
    let parting = Workers::new(None)?.run(move || server.run());
    threads.join().map_err(|error| protocol(&error))?;
    Ok(parting)
}

fn description() -> Value {
    json!({
        "serverInfo": { "name": "tfmod", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "positionEncoding": "utf-16",
            "textDocumentSync": { "openClose": true, "change": lsp_types::TextDocumentSyncKind::Incremental, "save": true },
            "codeActionProvider": { "codeActionKinds": actions::KINDS, "resolveProvider": true },
            "renameProvider": { "prepareProvider": true },
            "hoverProvider": true,
            "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
        },
    })
}

#[expect(deprecated, reason = "an editor that knows no folders gives only `rootUri`")]
fn folders(parameters: InitializeParams) -> Vec<lsp_types::Uri> {
    match parameters.workspace_folders_initialize_params.workspace_folders {
        Some(WorkspaceFolders::WorkspaceFolderList(all)) => all.into_iter().map(|folder| folder.uri).collect(),
        _ => parameters.root_uri.into_iter().collect(),
    }
}

struct Server {
    client: Client,
    inbox: Inbox,
    session: Session,
    published: Published,
}

impl Server {
    fn run(mut self) -> Parting {
        let mut is_due = false;
        loop {
            if is_due && self.inbox.is_empty() {
                is_due = matches!(self.contained(Self::publish), Err(Failure::Outdated));
            }
            match self.inbox.next() {
                Some(Message::Request(request)) if request.method == "shutdown" => return self.shut_down(request),
                Some(Message::Request(request)) => {
                    let id = request.id.clone();
                    let result = self.contained(|server| server.answer(request));
                    self.client.respond(id, result);
                    // Answering may have shown that the disk has changed.
                    is_due |= self.session.has_news();
                }
                Some(Message::Notification(notification)) if notification.method != "exit" => {
                    if let Err(error) = self.take_note(notification) {
                        self.client.log(format!("ignored a malformed notification: {error}"));
                    }
                    is_due |= self.session.has_news();
                }
                Some(Message::Response(_)) => {}
                Some(Message::Notification(_)) | None => return Parting::Abrupt,
            }
        }
    }

    fn shut_down(self, request: Request) -> Parting {
        self.client.respond(request.id, Ok(Value::Null));
        while let Some(message) = self.inbox.next() {
            if let Message::Request(late) = message {
                self.client.respond_error(late.id, ErrorCode::InvalidRequest, "the server is shut down".into());
            }
        }
        Parting::AfterShutdown
    }

    fn publish(&mut self) -> Result<(), Failure> {
        self.session.refresh(&|| self.inbox.has_edit())?;
        self.client.show_errors(self.session.errors());
        self.published.update(&self.session, &self.client);
        self.session.clear_news();
        Ok(())
    }

    fn answer(&mut self, Request { id, method, params }: Request) -> Result<Value, Failure> {
        let is_stale = || self.inbox.has_cancelled(&id) || self.inbox.has_edit();
        let mut context = Context { session: &mut self.session, client: &self.client, is_stale: &is_stale };
        let result = match LspRequestMethod::from(method.as_str()) {
            LspRequestMethod::TextDocumentHover => context.call::<HoverRequest>(hover::hover, params),
            LspRequestMethod::TextDocumentCodeAction => context.call::<CodeActionRequest>(actions::list, params),
            LspRequestMethod::CodeActionResolve => context.call::<CodeActionResolveRequest>(actions::resolve, params),
            LspRequestMethod::TextDocumentPrepareRename => {
                context.call::<PrepareRenameRequest>(rename::prepare, params)
            }
            LspRequestMethod::TextDocumentRename => context.call::<RenameRequest>(rename::rename, params),
            _ => Err(Failure::UnknownMethod),
        };
        if self.inbox.has_cancelled(&id) { Err(Failure::Cancelled) } else { result }
    }

    fn take_note(&mut self, Notification { method, params }: Notification) -> serde_json::Result<()> {
        match LspNotificationMethod::from(method.as_str()) {
            LspNotificationMethod::TextDocumentDidOpen => {
                self.session.open(serde_json::from_value::<DidOpenTextDocumentParams>(params)?.text_document);
            }
            LspNotificationMethod::TextDocumentDidChange => {
                self.session.change(serde_json::from_value::<DidChangeTextDocumentParams>(params)?);
            }
            LspNotificationMethod::TextDocumentDidClose => {
                self.session.close(&serde_json::from_value::<DidCloseTextDocumentParams>(params)?.text_document.uri);
            }
            // Not every editor watches files, so a save is taken as a hint too.
            LspNotificationMethod::TextDocumentDidSave | LspNotificationMethod::WorkspaceDidChangeWatchedFiles => {
                self.session.suspect_disk();
            }
            LspNotificationMethod::WorkspaceDidChangeWorkspaceFolders => {
                let event = serde_json::from_value::<DidChangeWorkspaceFoldersParams>(params)?.event;
                event.removed.iter().for_each(|folder| self.session.remove_folder(&folder.uri));
                event.added.iter().for_each(|folder| self.session.add_folder(&folder.uri));
            }
            _ => {}
        }
        Ok(())
    }

    /// A bug that one state of the code meets must not end the session, since the next keystroke may get past it.
    fn contained<T>(&mut self, task: impl FnOnce(&mut Self) -> Result<T, Failure>) -> Result<T, Failure> {
        catch_unwind(AssertUnwindSafe(|| task(self))).unwrap_or_else(|_| {
            self.session.reload();
            self.session.clear_news();
            self.client.show_errors(vec![Error::new(BUG)]);
            Err(Failure::Bug)
        })
    }
}

/// What a request is answered from.
struct Context<'a> {
    session: &'a mut Session,
    client: &'a Client,
    /// Whether the answer is no longer wanted.
    is_stale: &'a (dyn Fn() -> bool + Sync),
}

type Handler<R> =
    fn(&mut Context<'_>, <R as lsp_types::Request>::Params) -> Result<<R as lsp_types::Request>::Result, Failure>;

impl Context<'_> {
    fn call<R: lsp_types::Request>(&mut self, handler: Handler<R>, parameters: Value) -> Result<Value, Failure> {
        let parameters =
            serde_json::from_value(parameters).map_err(|error| Failure::InvalidParameters(error.to_string()))?;
        serde_json::to_value(handler(self, parameters)?).map_err(|_| Failure::Bug)
    }

    /// Brings the session up to date with the buffers.
    fn refresh(&mut self) -> Result<(), Failure> {
        self.session.refresh(self.is_stale)
    }

    /// The same, and with the disk, before edits are worked out.
    fn refresh_for_edits(&mut self) -> Result<(), Failure> {
        self.session.check_disk();
        self.refresh()
    }
}
