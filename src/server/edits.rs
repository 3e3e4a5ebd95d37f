//! Changes of whole files as the smallest edits that an editor can make.

use std::collections::HashMap;

use lsp_types::{
    CreateFile, DeleteFile, DocumentChange, Edit, OptionalVersionedTextDocumentIdentifier, ResourceOperationKind,
    TextDocumentEdit, TextDocumentIdentifier, TextEdit, WorkspaceEdit,
};
use similar::{Algorithm, capture_diff_slices};

use super::buffers::Buffers;
use super::client::Abilities;
use super::lines::{Lines, common_ends};
use crate::disk::View;
use crate::driver::result::{Change, ChangeKind};
use crate::source::{decode, is_stray_byte};

/// All of the changes, or why the editor cannot be given them.
pub fn workspace_edit(changes: &[Change], buffers: &Buffers, abilities: &Abilities) -> Result<WorkspaceEdit, String> {
    let (mut steps, mut by_uri) = (Vec::new(), HashMap::new());
    for change in changes {
        let path = change.path.display();
        let uri = buffers.uri(&change.real_path).ok_or_else(|| format!("{path} has no URI"))?;
        if !is_current(change, buffers) {
            return Err(format!("{path} has changed since it was read"));
        }
        let require = |operation, verb| {
            if abilities.file_operations.contains(&operation) {
                return Ok(());
            }
            Err(format!("this editor cannot {verb} {path}; use the command line"))
        };
        match change.kind {
            ChangeKind::Removed => {
                require(ResourceOperationKind::Delete, "delete")?;
                steps.push(DocumentChange::DeleteFile(DeleteFile { uri, options: None, annotation_id: None }));
                continue;
            }
            ChangeKind::Created => {
                require(ResourceOperationKind::Create, "create")?;
                steps.push(DocumentChange::CreateFile(CreateFile {
                    uri: uri.clone(),
                    options: None,
                    annotation_id: None,
                }));
            }
            ChangeKind::Edited => {}
        }
        let edits = text_edits(change, &buffers.lines(&change.real_path, &change.old));
        if buffers.of(&change.real_path).is_none() && edits.iter().any(|edit| edit.new_text.contains(is_stray_byte)) {
            return Err(format!("the change would move bytes of {path} that are not UTF-8; use the command line"));
        }
        by_uri.insert(uri.clone(), edits.clone());
        let text_document = OptionalVersionedTextDocumentIdentifier {
            version: buffers.of(&change.real_path).map(|buffer| buffer.version),
            text_document_identifier: TextDocumentIdentifier { uri },
        };
        let edits = edits.into_iter().map(Edit::TextEdit).collect();
        steps.push(DocumentChange::TextDocumentEdit(TextDocumentEdit { text_document, edits }));
    }
    if abilities.versioned_edits {
        Ok(WorkspaceEdit { document_changes: Some(steps), ..WorkspaceEdit::default() })
    } else {
        Ok(WorkspaceEdit { changes: Some(by_uri), ..WorkspaceEdit::default() })
    }
}

/// The editor applies edits to a closed file blindly, so its text is compared here, and not only its time stamp.
fn is_current(change: &Change, buffers: &Buffers) -> bool {
    let text = match buffers.of(&change.real_path) {
        Some(buffer) => Some(buffer.text.clone()),
        None => View::default().read(&change.real_path).ok().map(decode),
    };
    if change.kind == ChangeKind::Created { text.is_none() } else { text.as_ref() == Some(&change.old) }
}

/// One for each changed line, or run of lines that grows or shrinks, less what stays at its ends,
/// so that cursors and marks keep their places.
fn text_edits(Change { old, new, .. }: &Change, lines: &Lines<'_>) -> Vec<TextEdit> {
    // Neovim adds an empty line to text that is put after the last line end, so that end is left out of it.
    let without = |end: &str| old.strip_suffix(end).zip(new.strip_suffix(end));
    let is_plain = |(old, new): &(&str, &str)| !old.ends_with('\r') && !new.ends_with('\r');
    let (old, new) = without("\r\n").or_else(|| without("\n").filter(is_plain)).unwrap_or((old, new));
    let (old_lines, new_lines): (Vec<&str>, Vec<&str>) =
        (old.split_inclusive('\n').collect(), new.split_inclusive('\n').collect());
    let (mut edits, mut start) = (Vec::new(), 0);
    for operation in capture_diff_slices(Algorithm::Patience, &old_lines, &new_lines) {
        let (was, now) = (&old_lines[operation.old_range()], &new_lines[operation.new_range()]);
        let pieces = |lines: &[&str]| {
            if was.len() == now.len() {
                lines.iter().map(|line| (*line).to_owned()).collect()
            } else {
                vec![lines.concat()]
            }
        };
        for (was, now) in pieces(was).into_iter().zip(pieces(now)) {
            if was != now {
                let (head, tail) = common_ends(&was, &now);
                let range = lines.range(start + head..start + was.len() - tail);
                edits.push(TextEdit { range, new_text: now[head..now.len() - tail].to_owned() });
            }
            start += was.len();
        }
    }
    edits
}
