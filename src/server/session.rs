//! What the server knows: the buffers, the trees that they lie in, and the groups of modules that they are part of.
//!
//! An edit revises its group in place. Whatever may change which files and modules there are, or the settings,
//! has everything read anew.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_types::{DidChangeTextDocumentParams, TextDocumentItem, Uri};

use super::Failure;
use super::buffers::{Buffer, Buffers, Parsed, path_of};
use super::group::{Group, Shape, Trusted};
use super::lines::without_mark;
use crate::api::{Options, Rules, Selection};
use crate::disk::{Extent, Survey, Targets, View, real_path, rule_files};
use crate::source::{Error, FileId, Source, decode};
use crate::syntax::Document;
use crate::terraform::FileRole;

pub struct Session {
    pub buffers: Buffers,
    /// It holds, for each buffer, the last text that parsed.
    view: Arc<View>,
    /// By the real path of the top directory.
    trees: BTreeMap<PathBuf, Result<Tree, Error>>,
    trusted: Trusted,
    has_news: bool,
    is_disk_suspect: bool,
}

struct Tree {
    survey: Survey,
    selection: Selection,
    /// By the position of the unit. Only those with an open file are in memory.
    groups: BTreeMap<usize, Result<Group, Error>>,
}

/// An open file, in its group.
#[derive(Clone, Copy)]
pub struct Opened<'a> {
    pub buffer: &'a Buffer,
    pub group: &'a Group,
    pub file: FileId,
    /// What has cost parts of its tree.
    pub unread: &'a [Error],
}

impl Default for Session {
    fn default() -> Self {
        Self {
            buffers: Buffers::default(),
            view: Arc::new(View::watching()),
            trees: BTreeMap::new(),
            trusted: Trusted::default(),
            has_news: false,
            is_disk_suspect: false,
        }
    }
}

impl Session {
    pub fn add_folder(&mut self, uri: &Uri) {
        self.buffers.add_folder(uri);
        self.reload();
    }

    pub fn remove_folder(&mut self, uri: &Uri) {
        self.buffers.remove_folder(uri);
        self.reload();
    }

    pub fn open(&mut self, TextDocumentItem { uri, version, text, .. }: TextDocumentItem) {
        self.close(&uri);
        let Some(path) = path_of(&uri) else { return };
        // Settings and data count as they are saved.
        let Some(role) = FileRole::of(&path.file_name().unwrap_or_default().to_string_lossy()) else { return };
        let real_path = real_path(&path);
        // Before the buffer hides the file, which may have changed since it was read.
        self.check_disk();
        if self.buffers.of(&real_path).is_none() {
            let saved = self.view.read(&real_path).ok().map(decode);
            if saved.as_deref().map(without_mark) != Some(without_mark(&text)) {
                self.reload();
            }
            self.view.lay_over(real_path.clone(), saved.unwrap_or_default());
        }
        self.buffers.push(Buffer { uri, real_path, role, version, text, state: Parsed::NotYet });
        self.has_news = true;
    }

    pub fn change(
        &mut self,
        DidChangeTextDocumentParams { text_document, content_changes }: DidChangeTextDocumentParams,
    ) {
        let Some(mut buffer) = self.buffers.take(&text_document.text_document_identifier.uri) else { return };
        buffer.version = text_document.version;
        content_changes.into_iter().for_each(|change| buffer.apply(change));
        self.buffers.push(buffer);
        self.has_news = true;
    }

    pub fn close(&mut self, uri: &Uri) {
        let Some(Buffer { real_path, .. }) = self.buffers.take(uri) else { return };
        self.has_news = true;
        if let Some(other) = self.buffers.of_mut(&real_path) {
            other.state = Parsed::NotYet;
            return;
        }
        self.view.uncover(&real_path);
        let saved = self.view.read(&real_path).ok().map(decode);
        let is_in_step = |group: &Group| {
            let analysed = group.file(&real_path).map(|file| group.project().document(file).source.text.as_str());
            analysed.is_none_or(|text| saved.as_deref() == Some(text))
        };
        if saved.is_none() || !self.groups().all(is_in_step) {
            self.reload();
        }
    }

    /// Has the disk looked at before the next analysis. Events come in floods, and one look serves them all.
    pub fn suspect_disk(&mut self) {
        self.is_disk_suspect = true;
        self.has_news = true;
    }

    pub fn check_disk(&mut self) {
        self.is_disk_suspect = false;
        if self.view.is_outdated() {
            self.reload();
        }
    }

    pub fn reload(&mut self) {
        self.trees.clear();
        self.view.forget();
        self.has_news = true;
    }

    /// Whether the diagnostics that were published may be out of date.
    pub fn has_news(&self) -> bool {
        self.has_news
    }

    pub fn clear_news(&mut self) {
        self.has_news = false;
    }

    /// Brings every group up to date. What is done before `is_stale` says yes is kept for the next time.
    pub fn refresh(&mut self, is_stale: &dyn Fn() -> bool) -> Result<(), Failure> {
        let go_on = || if is_stale() { Err(Failure::Outdated) } else { Ok(()) };
        go_on()?;
        self.parse_buffers();
        if self.is_disk_suspect {
            self.check_disk();
        }
        self.load();
        let (buffers, view) = (&self.buffers, &self.view);
        let groups = self.trees.values_mut().flatten().flat_map(|tree| tree.groups.values_mut().flatten());
        let shapes: Vec<Shape> = groups.map(|group| group.follow(buffers, view, &mut self.trusted)).collect();
        if shapes.contains(&Shape::Changed) {
            self.reload();
            go_on()?;
            return self.refresh(is_stale);
        }
        for Tree { selection, groups, .. } in self.trees.values_mut().flatten() {
            for group in groups.values_mut().flatten() {
                group.analyse(&selection.baseline, &self.trusted, &go_on)?;
            }
        }
        Ok(())
    }

    pub fn groups(&self) -> impl Iterator<Item = &Group> {
        self.trees.values().flatten().flat_map(|tree| tree.groups.values().flatten())
    }

    pub fn opened(&self, uri: &Uri) -> Option<Opened<'_>> {
        let buffer = self.buffers.named(uri)?;
        let tree = self.trees.get(&self.top_of(&buffer.real_path))?.as_ref().ok()?;
        let unread = &tree.survey.errors;
        let in_group = |group| Some(Opened { buffer, group, file: Group::file(group, &buffer.real_path)?, unread });
        tree.groups.values().flatten().find_map(in_group)
    }

    /// What keeps some of the code from being checked.
    pub fn errors(&self) -> Vec<Error> {
        let mut all = Vec::new();
        for tree in self.trees.values() {
            let Tree { survey, selection, groups } = match tree {
                Ok(tree) => tree,
                Err(error) => {
                    all.push(error.clone());
                    continue;
                }
            };
            all.extend(survey.errors.iter().chain(&selection.errors).cloned());
            for group in groups.values() {
                all.extend_from_slice(group.as_ref().map_or_else(std::slice::from_ref, |group| &group.errors));
            }
        }
        all.sort();
        all.dedup();
        all
    }

    fn parse_buffers(&mut self) {
        let changed = self.buffers.iter().filter(|buffer| matches!(buffer.state, Parsed::NotYet));
        for path in changed.map(|buffer| buffer.real_path.clone()).collect::<Vec<_>>() {
            let Some(buffer) = self.buffers.of_mut(&path) else { continue };
            let is_same = self.view.text(&path).as_ref() == Some(&buffer.text);
            let parse = || Document::parse(FileId::DETACHED, Source::new(&path, buffer.text.clone()), &buffer.role);
            buffer.state =
                if is_same { Parsed::Current } else { parse().error.map_or(Parsed::Current, Parsed::Broken) };
            if is_same || buffer.is_broken() {
                continue;
            }
            self.view.lay_over(path.clone(), buffer.text.clone());
            // Only a group in memory can tell whether the edit has changed what its modules call.
            let is_listed = |tree: &Tree| tree.survey.units.iter().any(|unit| unit.has_file(&path));
            if !self.groups().any(|group| group.file(&path).is_some()) && self.trees.values().flatten().any(is_listed) {
                self.reload();
            }
        }
        if !self.buffers.iter().any(Buffer::is_broken) {
            self.trusted.clear();
        }
    }

    /// Reads the trees and groups of the open files, and drops the other groups.
    fn load(&mut self) {
        let mut by_top: BTreeMap<PathBuf, Vec<&Path>> = BTreeMap::new();
        for Buffer { real_path, .. } in self.buffers.iter() {
            by_top.entry(self.top_of(real_path)).or_default().push(real_path);
        }
        for top in by_top.keys() {
            self.trees.entry(top.clone()).or_insert_with(|| Tree::new(top, &self.view));
        }
        for (top, tree) in &mut self.trees {
            if let Ok(tree) = tree {
                tree.hold(by_top.get(top).map_or(&[], Vec::as_slice));
            }
        }
    }

    /// The directory in which a file's callers are looked for.
    fn top_of(&self, real_path: &Path) -> PathBuf {
        let repository = || real_path.ancestors().skip(1).find(|above| above.join(".git").exists());
        self.buffers.folder_of(real_path).or_else(repository).or(real_path.parent()).unwrap_or(real_path).to_owned()
    }
}

impl Tree {
    fn new(top: &Path, view: &Arc<View>) -> Result<Self, Error> {
        let targets = Targets::new(&[top.to_owned()], Extent::Tree);
        let survey = Survey::through(view.clone(), &targets)?;
        for config in &survey.configs {
            config.rule_paths.iter().chain(&config.baseline).for_each(|path| view.watch(path));
            let rule_files = config.rule_paths.iter().filter_map(|path| rule_files(path).ok()).flatten();
            rule_files.for_each(|file| view.watch(&file.real_path));
        }
        let selection = Selection::new(Rules::built_in(), &Options::new([top]), &survey)?;
        Ok(Self { survey, selection, groups: BTreeMap::new() })
    }

    /// Has exactly the groups of these files in memory.
    fn hold(&mut self, files: &[&Path]) {
        let unit_of = |file: &&Path| {
            let mut loaded = self.groups.iter();
            let known = loaded.find(|(_, group)| group.as_ref().is_ok_and(|group| group.owns(file)));
            known.map(|(unit, _)| *unit).or_else(|| self.survey.units.iter().position(|unit| unit.has_file(file)))
        };
        let wanted: Vec<usize> = files.iter().filter_map(unit_of).collect();
        self.groups.retain(|unit, _| wanted.contains(unit));
        for unit in wanted {
            let load = || Group::new(self.survey.load(&self.survey.units[unit]), &self.selection);
            self.groups.entry(unit).or_insert_with(load);
        }
    }
}
