//! A snapshot as the disk that oxc_resolver expects: workspaces linked, and every package built.

use std::io::{self, ErrorKind::NotFound};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use oxc_resolver::{
    FileMetadata, FileSystem, ResolveError, ResolveOptions, ResolverGeneric, TsconfigDiscovery,
};
use sprag_grammars::imports::{
    INSTALLED_PACKAGES, SCRIPT_BUILD_FOLDERS, SCRIPT_BUILD_FORMATS, SCRIPT_BUILT_EXTENSIONS,
    SCRIPT_CONDITIONS, SCRIPT_EXTENSION_ALIASES, SCRIPT_EXTENSIONS, SCRIPT_MAIN_FIELDS, lists,
};

use super::workspaces::{PACKAGE_JSON, Workspaces, split_specifier};
use crate::files::Files;
use sprag_snapshot::{document, paths};

const TOP: &str = if cfg!(windows) { "C:\\" } else { "/" };
/// The repository is a level down, so that a path that leaves it finds nothing.
const REPOSITORY: &str = "repository/";

pub struct Layout<'s> {
    pub files: Arc<Files<'s>>,
    workspaces: OnceLock<Workspaces>,
}

pub fn on_disk(path: &str) -> PathBuf {
    let path = [TOP, REPOSITORY, path].concat();
    Path::new(&path).components().collect()
}

fn below_top(path: &Path) -> Option<String> {
    Some(
        path.to_str()?
            .strip_prefix(TOP)?
            .replace(MAIN_SEPARATOR, "/"),
    )
}

impl<'s> Layout<'s> {
    pub fn new(files: Arc<Files<'s>>) -> Self {
        let workspaces = OnceLock::new();
        Self { files, workspaces }
    }

    pub fn workspaces(&self) -> &Workspaces {
        self.workspaces.get_or_init(|| Workspaces::of(&self.files))
    }

    /// The repository's path for one on the disk.
    pub fn in_repository(&self, path: &Path) -> Option<String> {
        let path = below_top(path)? + "/";
        let path = match path.strip_prefix(INSTALLED_PACKAGES) {
            Some(linked) => {
                let (name, rest) = split_specifier(linked);
                [self.workspaces().folders.get(name)?, rest.get(1..)?].concat()
            }
            None => path.strip_prefix(REPOSITORY)?.to_owned(),
        };
        (!path.contains(INSTALLED_PACKAGES)).then(|| path.trim_end_matches('/').to_owned())
    }

    /// The file at `path`, or the source that a build would make it from.
    pub fn file(&self, path: &str) -> Option<Arc<str>> {
        self.files.find(path).or_else(|| {
            let stem = SCRIPT_BUILT_EXTENSIONS
                .split(' ')
                .find_map(|end| path.strip_suffix(end))?;
            paths::folders(stem).find_map(|package| self.source(package, &stem[package.len()..]))
        })
    }

    /// A wrong yes costs less than listing the snapshot, unless `extends` means a JSON file by it.
    fn may_be_folder(&self, path: &str) -> bool {
        self.files.find_in(path, ".json").is_none()
            || !self.files.snapshot.under(&[path, "/"].concat()).is_empty()
    }

    fn source(&self, package: &str, built: &str) -> Option<Arc<str>> {
        let (_, inside) = built
            .split_once('/')
            .filter(|(first, _)| lists(SCRIPT_BUILD_FOLDERS, first))?;
        self.files.find_in(package, PACKAGE_JSON)?;
        let mut stems = std::iter::successors(Some(inside), |stem| {
            let (first, rest) = stem.split_once('/')?;
            lists(SCRIPT_BUILD_FORMATS, first).then_some(rest)
        });
        stems.find_map(|stem| {
            let stem = [package, "src/", stem].concat();
            SCRIPT_EXTENSIONS
                .split(' ')
                .find_map(|extension| self.files.find_in(&stem, extension))
        })
    }
}

/// oxc's resolvers over a snapshot, made when first asked for. They share a cache.
pub struct Resolvers<'s> {
    layout: Arc<Layout<'s>>,
    made: OnceLock<Vec<ResolverGeneric<Disk>>>,
}

impl<'s> Resolvers<'s> {
    pub fn over(layout: Arc<Layout<'s>>) -> Self {
        let made = OnceLock::new();
        Self { layout, made }
    }

    /// One for each set of conditions.
    pub fn all(&self) -> &[ResolverGeneric<Disk>] {
        self.made.get_or_init(|| {
            // SAFETY: oxc_resolver takes only a `'static` file system. The disk lives in `made`,
            // which `'s` outlives. Callers borrow the resolvers and never clone one, and what a
            // resolver returns does not hold its file system.
            let layout: Arc<Layout<'static>> = unsafe { std::mem::transmute(self.layout.clone()) };
            let first = ResolverGeneric::new_with_file_system(
                Disk(Some(layout)),
                options(SCRIPT_CONDITIONS[0]),
            );
            SCRIPT_CONDITIONS
                .map(|conditions| first.clone_with_options(options(conditions)))
                .into()
        })
    }

    pub fn first(&self) -> &ResolverGeneric<Disk> {
        &self.all()[0]
    }
}

fn options(conditions: &str) -> ResolveOptions {
    let words = |list: &str| list.split(' ').map(String::from).collect();
    let aliases =
        SCRIPT_EXTENSION_ALIASES.map(|(written, meant)| (written.to_owned(), words(meant)));
    ResolveOptions {
        tsconfig: Some(TsconfigDiscovery::Auto),
        condition_names: words(conditions),
        extensions: words(SCRIPT_EXTENSIONS),
        extension_alias: aliases.into(),
        main_fields: words(SCRIPT_MAIN_FIELDS),
        symlinks: false,
        node_path: false,
        ..ResolveOptions::default()
    }
}

pub struct Disk(Option<Arc<Layout<'static>>>);

impl Disk {
    fn locate(&self, path: &Path) -> io::Result<(&Layout<'static>, String)> {
        let layout = self.0.as_deref().ok_or(NotFound)?;
        Ok((layout, layout.in_repository(path).ok_or(NotFound)?))
    }
}

impl FileSystem for Disk {
    fn new() -> Self {
        Self(None)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    /// Only manifests are read. A broken one counts as absent, so that other imports still resolve.
    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        let (layout, path) = self.locate(path)?;
        let manifest = document::data(layout.files.snapshot, &path);
        Ok(manifest
            .ok()
            .filter(|value| value.is_object())
            .ok_or(NotFound)?
            .to_string())
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        if holds_links(path) {
            return Ok(FileMetadata::new(false, true, false));
        }
        let (layout, path) = self.locate(path)?;
        let is_file = layout.file(&path).is_some();
        Ok(FileMetadata::new(
            is_file,
            !is_file && layout.may_be_folder(&path),
            false,
        ))
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        let metadata = self.metadata(path)?;
        let is_link = path.parent().is_some_and(holds_links)
            && path.parent() != Some(Path::new(TOP))
            && !holds_links(path);
        Ok(if is_link {
            FileMetadata::new(false, false, true)
        } else {
            metadata
        })
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        Ok(self.canonicalize(path)?)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(on_disk(&self.locate(path)?.1))
    }
}

/// The top, its `node_modules`, or the folder of a scope in that.
fn holds_links(path: &Path) -> bool {
    let path = below_top(path).unwrap_or_default() + "/";
    let is_scope = |rest: &str| rest.starts_with('@') && rest.matches('/').count() == 1;
    path == "/"
        || path
            .strip_prefix(INSTALLED_PACKAGES)
            .is_some_and(|rest| rest.is_empty() || is_scope(rest))
}
