//! A client of the language server, which holds buffers and applies edits as an editor would.

use std::collections::BTreeMap;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::{Message, Notification, Request, RequestId, Response, ResponseError};
use serde_json::{Value, json};
use url::Url;

use crate::support::{TFMOD, Tree};

/// Only so that a missing message fails the test instead of hanging it.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Editor {
    root: PathBuf,
    server: Child,
    input: Option<ChildStdin>,
    output: Receiver<Message>,
    last_id: i32,
    /// By path from the root: the version and the text.
    buffers: BTreeMap<String, (i32, String)>,
    /// By path from the root: the parameters of the latest publication.
    published: BTreeMap<String, Value>,
    pub publications: usize,
    /// What the server has shown to the user.
    pub messages: Vec<String>,
    /// The methods that the server has called.
    pub calls: Vec<String>,
}

impl Editor {
    pub fn start(tree: &Tree) -> Self {
        let capabilities = json!({
            "workspace": {
                "workspaceEdit": { "documentChanges": true, "resourceOperations": ["create", "delete"] },
                "didChangeWatchedFiles": { "dynamicRegistration": true },
            },
            "textDocument": { "codeAction": { "resolveSupport": { "properties": ["edit"] } } },
        });
        let root = Url::from_file_path(tree.root()).unwrap();
        Self::with(tree, tree.root(), json!({ "capabilities": capabilities, "rootUri": root, "processId": null }))
    }

    /// Paths are given from `root`.
    pub fn with(tree: &Tree, root: &Path, parameters: Value) -> Self {
        let mut server = tree.command(TFMOD).arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut stream = BufReader::new(server.stdout.take().unwrap());
        let (sender, output) = mpsc::channel();
        std::thread::spawn(move || {
            while let Ok(Some(message)) = Message::read(&mut stream) {
                _ = sender.send(message);
            }
        });
        let mut editor = Self {
            root: root.to_owned(),
            input: server.stdin.take(),
            server,
            output,
            last_id: 0,
            buffers: BTreeMap::new(),
            published: BTreeMap::new(),
            publications: 0,
            messages: Vec::new(),
            calls: Vec::new(),
        };
        editor.request("initialize", parameters).unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, path: &str) -> Url {
        Url::from_file_path(self.root.join(path)).unwrap()
    }

    /// The buffer's, or else the file's as an editor would load it.
    pub fn text(&self, path: &str) -> String {
        let saved = || std::fs::read_to_string(self.root.join(path)).unwrap_or_default().replace('\u{feff}', "");
        self.buffers.get(path).map_or_else(saved, |(_, text)| text.clone())
    }

    pub fn open(&mut self, path: &str) {
        self.open_with(path, &self.text(path));
    }

    pub fn open_with(&mut self, path: &str, text: &str) {
        self.buffers.insert(path.to_owned(), (1, text.to_owned()));
        let document = json!({ "uri": self.uri(path), "languageId": "terraform", "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        self.await_version(path);
    }

    pub fn close(&mut self, path: &str) {
        self.buffers.remove(path);
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(path) } }));
        self.await_until(|editor| editor.published[path]["version"].is_null());
    }

    /// Replaces the first `old`, and waits for the diagnostics.
    pub fn replace(&mut self, path: &str, old: &str, new: &str) {
        self.type_over(path, old, new);
        self.await_version(path);
    }

    pub fn type_over(&mut self, path: &str, old: &str, new: &str) {
        let range = self.range(path, old);
        let (version, text) = self.buffers.get_mut(path).unwrap();
        (*version, *text) = (*version + 1, text.replacen(old, new, 1));
        let version = *version;
        let document = json!({ "uri": self.uri(path), "version": version });
        let changes = json!([{ "range": range, "text": new }]);
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
    }

    pub fn await_version(&mut self, path: &str) {
        let version = self.buffers[path].0;
        self.await_until(|editor| editor.published.get(path).is_some_and(|latest| latest["version"] == version));
    }

    pub fn await_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        while !is_done(self) {
            assert!(self.receive().is_none(), "a response that nobody waits for");
        }
    }

    pub fn diagnostics(&self, path: &str) -> Vec<Value> {
        self.published.get(path).map(|latest| latest["diagnostics"].as_array().unwrap().clone()).unwrap_or_default()
    }

    /// Each diagnostic that stands, as `path:line rule`.
    pub fn findings(&self) -> Vec<String> {
        let of_file = |path: &String| {
            let line = |one: &Value| one["range"]["start"]["line"].as_u64().unwrap() + 1;
            let all = self.diagnostics(path);
            all.iter().map(|one| format!("{path}:{} {}", line(one), one["code"].as_str().unwrap())).collect::<Vec<_>>()
        };
        self.published.keys().flat_map(of_file).collect()
    }

    /// That of the first `part`.
    pub fn range(&self, path: &str, part: &str) -> Value {
        let text = self.text(path);
        let position = |offset: usize| {
            let last = text[..offset].rsplit('\n').next().unwrap();
            json!({ "line": text[..offset].matches('\n').count(), "character": last.encode_utf16().count() })
        };
        let start = text.find(part).unwrap_or_else(|| panic!("no {part:?} in\n{text}"));
        json!({ "start": position(start), "end": position(start + part.len()) })
    }

    /// The parameters of a request about the start of the first `part`.
    pub fn at(&self, path: &str, part: &str) -> Value {
        json!({ "textDocument": { "uri": self.uri(path) }, "position": self.range(path, part)["start"] })
    }

    pub fn hover(&mut self, path: &str, part: &str) -> Option<String> {
        let hover = self.request("textDocument/hover", self.at(path, part)).unwrap();
        hover["contents"]["value"].as_str().map(str::to_owned)
    }

    pub fn rename(&mut self, path: &str, part: &str, name: &str) -> Result<Value, ResponseError> {
        let mut parameters = self.at(path, part);
        parameters["newName"] = name.into();
        self.request("textDocument/rename", parameters)
    }

    pub fn actions(&mut self, path: &str, part: &str, only: Option<&str>) -> Vec<Value> {
        let context = json!({ "diagnostics": [], "only": only.map(|kind| [kind]) });
        let parameters =
            json!({ "textDocument": { "uri": self.uri(path) }, "range": self.range(path, part), "context": context });
        self.request("textDocument/codeAction", parameters).unwrap().as_array().cloned().unwrap_or_default()
    }

    /// Applies a workspace edit to buffers, which it opens where need be.
    pub fn apply(&mut self, edit: &Value) {
        let plain = edit["changes"].as_object().into_iter().flatten();
        let plain = plain.map(|(uri, edits)| json!({ "textDocument": { "uri": uri }, "edits": edits }));
        for change in edit["documentChanges"].as_array().into_iter().flatten().cloned().chain(plain) {
            if change["kind"] == "create" {
                continue;
            }
            let path = self.path(&change["textDocument"]["uri"]);
            if let Some(version) = change["textDocument"].get("version") {
                assert_eq!(*version, json!(self.buffers.get(&path).map(|(version, _)| version)), "{path}");
            }
            if !self.buffers.contains_key(&path) {
                self.open(&path);
            }
            let old = self.text(&path);
            let mut new = old.clone();
            for edit in change["edits"].as_array().unwrap().iter().rev() {
                let bytes = offset(&old, &edit["range"]["start"])..offset(&old, &edit["range"]["end"]);
                new.replace_range(bytes, edit["newText"].as_str().unwrap());
            }
            self.replace(&path, &old, &new);
        }
    }

    pub fn request(&mut self, method: &str, parameters: Value) -> Result<Value, ResponseError> {
        let id = self.ask(method, parameters);
        self.response(&id)
    }

    pub fn ask(&mut self, method: &str, parameters: Value) -> RequestId {
        self.last_id += 1;
        self.send(Request::new(self.last_id.into(), method.to_owned(), parameters).into());
        self.last_id.into()
    }

    pub fn response(&mut self, id: &RequestId) -> Result<Value, ResponseError> {
        let response = std::iter::repeat_with(|| self.receive()).flatten().next().unwrap();
        assert_eq!(response.id, *id);
        response.response_result
    }

    pub fn notify(&mut self, method: &str, parameters: Value) {
        self.send(Notification::new(method.to_owned(), parameters).into());
    }

    /// Closes the server's input, and gives its exit code.
    pub fn leave(mut self) -> Option<i32> {
        self.input = None;
        self.server.wait().unwrap().code()
    }

    fn send(&mut self, message: Message) {
        message.write(self.input.as_mut().unwrap()).unwrap();
    }

    fn receive(&mut self) -> Option<Response> {
        match self.output.recv_timeout(PATIENCE).expect("the server is silent") {
            Message::Response(response) => return Some(response),
            Message::Request(request) => {
                self.calls.push(request.method);
                self.send(Response::new_ok(request.id, ()).into());
            }
            Message::Notification(Notification { method, params }) if method.ends_with("publishDiagnostics") => {
                self.publications += 1;
                self.published.insert(self.path(&params["uri"]), params);
            }
            Message::Notification(Notification { params, .. }) => {
                self.messages.push(params["message"].as_str().unwrap().to_owned());
            }
        }
        None
    }

    fn path(&self, uri: &Value) -> String {
        let path = Url::parse(uri.as_str().unwrap()).unwrap().to_file_path().unwrap();
        path.strip_prefix(&self.root).unwrap().to_str().unwrap().replace('\\', "/")
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

fn offset(text: &str, position: &Value) -> usize {
    let [line, character] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let units: Vec<u16> = text[start..].encode_utf16().take(character).collect();
    start + String::from_utf16(&units).unwrap().len()
}
