//! What the manifests in one folder say about Python's import path.

use serde_json::Value;
use sprag_grammars::imports::{
    PYTHON_ENTRY_SETTINGS, PYTHON_MANIFESTS, PYTHON_PACKAGE_SETTINGS, PYTHON_ROOT_KEYS,
    PYTHON_ROOT_SETTINGS,
};

use crate::files::Files;
use sprag_snapshot::{document, paths};

#[derive(Default, Hash)]
pub struct Project {
    /// As a module would be named.
    pub name: String,
    /// The folders on the import path, other than its own.
    pub roots: Vec<String>,
    /// Dotted.
    pub entry_modules: Vec<String>,
}

impl Project {
    /// A manifest that cannot be read still marks its folder as a project.
    pub fn in_folder(files: &Files, folder: &str) -> Option<Self> {
        let mut manifests = PYTHON_MANIFESTS
            .iter()
            .filter_map(|name| files.find_in(folder, name))
            .peekable();
        manifests.peek()?;
        let mut whole = Self::default();
        for part in manifests.flat_map(|path| Self::read(files, &path)) {
            whole.name.push_str(&part.name);
            whole.roots.extend(part.roots);
            whole.entry_modules.extend(part.entry_modules);
        }
        Some(whole)
    }

    pub fn read(files: &Files, manifest: &str) -> Result<Self, String> {
        let text = files.snapshot.text(manifest).unwrap_or_default();
        let mut project = match manifest.ends_with(".toml") {
            true => Self::from_toml(&document::parse(manifest, &text)?),
            false => Self::from_lines(&text),
        };
        let roots = project.roots.iter();
        project.roots = roots
            .filter_map(|root| paths::join_folder(paths::folder(manifest), root))
            .collect();
        Ok(project)
    }

    fn from_toml(manifest: &Value) -> Self {
        let strings = |paths: &[&str]| document::strings(manifest, paths).into_iter();
        let parents = strings(&PYTHON_PACKAGE_SETTINGS)
            .map(|package| paths::folder(package.trim_end_matches('/')));
        let roots = strings(&PYTHON_ROOT_SETTINGS).flat_map(str::split_whitespace);
        let name = strings(&["project.name", "tool.poetry.name"]).next();
        Self {
            name: name.unwrap_or_default().replace('-', "_").to_lowercase(),
            roots: roots.chain(parents).map(String::from).collect(),
            entry_modules: strings(&PYTHON_ENTRY_SETTINGS).map(entry_module).collect(),
        }
    }

    /// INI files and `setup.py` alike write `key = value`, and `name = module:function`.
    fn from_lines(text: &str) -> Self {
        let is_path_part = |letter: char| letter.is_alphanumeric() || "_-./".contains(letter);
        let mut project = Self::default();
        let mut lines = text.lines();
        while let Some(line) = lines.next() {
            let values = line.split('=').skip(1).map(str::trim_start);
            let entries =
                values.filter(|value| value.trim_start_matches(is_path_part).starts_with(':'));
            project.entry_modules.extend(entries.map(entry_module));
            let (key, value) = line.split_once('=').unwrap_or_default();
            if PYTHON_ROOT_KEYS.contains(&key.trim()) {
                let goes_on =
                    |next: &&str| value.trim().is_empty() && next.starts_with([' ', '\t']);
                let words = [value].into_iter().chain(lines.clone().take_while(goes_on));
                let words = words.flat_map(|line| line.split(|letter| !is_path_part(letter)));
                project
                    .roots
                    .extend(words.filter(|word| !word.is_empty()).map(String::from));
            }
        }
        project
    }
}

fn entry_module(reference: &str) -> String {
    reference
        .split(':')
        .next()
        .unwrap_or_default()
        .trim()
        .to_owned()
}
