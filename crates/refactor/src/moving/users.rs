//! What other files do with the names of a file.

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use memchr::memmem;
use rustc_hash::FxHashSet;
use sprag_graph::Side;
use sprag_snapshot::lazy::{Memo, closure, spread};
use sprag_snapshot::paths;
use sprag_syntax::links::{Binding, Import, When};
use sprag_syntax::{Family, Word, Words};

/// How far before a quoted name the call that replaces it may start.
const PATCH_BYTES: usize = 160;

/// Each question is worked out once, since a plan asks it for many candidates.
pub struct Users<'s> {
    side: &'s Side<'s>,
    path: &'s str,
    all: OnceCell<Vec<User>>,
    reader: OnceCell<Option<Arc<str>>>,
    taken: Memo<bool>,
    replacers: Memo<Option<Arc<str>>>,
    /// Files that are known not to load it.
    strangers: RefCell<FxHashSet<Arc<str>>>,
}

pub struct User {
    pub path: Arc<str>,
    words: Arc<Words>,
    /// Read only once its words allow for what is sought.
    text: OnceCell<String>,
    /// How it spells the module in its imports, and what each takes.
    pub imports: Vec<(Box<str>, Vec<Binding>)>,
}

impl<'s> Users<'s> {
    pub fn of(side: &'s Side<'s>, path: &'s str) -> Self {
        Self {
            side,
            path,
            all: OnceCell::new(),
            reader: OnceCell::new(),
            taken: Memo::default(),
            replacers: Memo::default(),
            strangers: RefCell::default(),
        }
    }

    fn stem(&self) -> &'s str {
        paths::name(paths::module(self.path))
    }

    /// The files that import it, and the tests that name it: they may patch it by a string.
    pub fn all(&self) -> &[User] {
        self.all.get_or_init(|| {
            let Self { side, path, .. } = *self;
            let (importers, stem) = (side.graph.importers(path), Word::of(self.stem()));
            let names_it = |it: &&Arc<str>| {
                may_be_test(it, path)
                    && !importers.contains(it)
                    && side.files.words(it).is_some_and(|it| it.holds(stem))
            };
            let tests = side.files.paths().iter().filter(names_it);
            let others = importers.iter().chain(tests).filter(|it| ***it != *path);
            let users = spread(&Vec::from_iter(others), |it| User::read(side, it, path));
            users.into_iter().flatten().collect()
        })
    }

    /// A test that spells out the file's path, and so may look for code in its text.
    pub fn reader(&self) -> Option<&str> {
        let Self { side, path, .. } = *self;
        let search = || {
            let names = own_endings(side, path);
            let may_name_it = |file: &str| {
                let own = side.files.words(file).unwrap_or_default();
                let spells_it = |text: String| names.iter().any(|it| text.contains(it));
                own.may_hold(paths::name(path)) && side.files.text(file).is_some_and(spells_it)
            };
            let mut files = side.files.paths().iter();
            let found = files.find(|it| {
                may_be_test(it, path)
                    && may_name_it(it)
                    && User::read(side, it, path).is_some_and(|it| it.quotes_any(side, &names))
            });
            found.cloned()
        };
        self.reader.get_or_init(search).as_deref()
    }

    /// Whether any may take `name` from the module.
    pub fn take(&self, name: &str) -> bool {
        let look = || self.all().iter().any(|it| it.takes(self.side, name));
        self.taken.get(name, look)
    }

    /// One that may put another value in the place of `name`.
    pub fn replacer(&self, name: &str) -> Option<Arc<str>> {
        self.replacers.get(name, || {
            let found = self
                .all()
                .iter()
                .find(|it| it.replaces(self.side, self.stem(), name));
            found.map(|it| it.path.clone())
        })
    }

    /// Whether loading `files` loads one of `ends`: the file itself, and the target of its move.
    pub fn lead_to(&self, files: Vec<Arc<str>>, ends: &[&str]) -> bool {
        let (graph, mut strangers) = (&self.side.graph, self.strangers.borrow_mut());
        let known = &*strangers;
        let loaded_by = |path: &Arc<str>| {
            let edges = graph.imports(path);
            let edges = edges.iter().filter(|it| it.when == When::Load);
            let targets = edges.map(|it| &it.target).filter(|it| !known.contains(*it));
            targets.cloned().collect()
        };
        let reached = closure(files, loaded_by);
        let leads_there = ends.iter().any(|it| reached.contains(*it));
        strangers.extend(reached.into_iter().filter(|_| !leads_there));
        leads_there
    }
}

fn may_be_test(file: &str, of: &str) -> bool {
    file.contains("test") && Family::of(file) == Family::of(of)
}

/// `path`, and those of its endings that no other path has.
fn own_endings<'p>(side: &Side, path: &'p str) -> Vec<&'p str> {
    let files = side.files.paths().iter();
    let namesakes = Vec::from_iter(files.filter(|it| paths::name(it) == paths::name(path)));
    let holders = |ending: &str| namesakes.iter().filter(|it| it.ends_with(ending)).count();
    let endings = paths::folders(path).map(|folder| &path[folder.len()..]);
    Vec::from_iter(endings.filter(|it| *it == path || holders(it) == 1))
}

impl User {
    fn read(side: &Side, path: &Arc<str>, module: &str) -> Option<Self> {
        let leads_there =
            |it: &Import| side.graph.resolve(path, &it.written).as_deref() == Some(module);
        let links = match side.graph.may_import(path, leads_there) {
            true => side.files.links(path)?,
            false => Arc::default(),
        };
        let imports = links.imports.iter().filter(|it| leads_there(it));
        Some(Self {
            path: path.clone(),
            words: side.files.words(path)?,
            text: OnceCell::new(),
            imports: Vec::from_iter(imports.map(|it| (it.written.clone(), it.bindings.clone()))),
        })
    }

    /// Its text, or none if that cannot hold `sought`.
    pub fn text_for(&self, side: &Side, sought: &str) -> &str {
        match self.words.may_hold(sought) {
            true => self
                .text
                .get_or_init(|| side.files.text(&self.path).unwrap_or_default()),
            false => "",
        }
    }

    /// The text before and after each place at which `name` stands as a word.
    fn around<'u>(
        &'u self,
        side: &Side,
        name: &'u str,
    ) -> impl Iterator<Item = (&'u str, &'u str)> + use<'u> {
        let is_letter = |it: char| it.is_alphanumeric() || it == '_';
        let text = self.text_for(side, name);
        let places = memmem::find_iter(text.as_bytes(), name)
            .map(move |at| (&text[..at], &text[at + name.len()..]));
        places.filter(move |(before, after)| {
            !before.ends_with(is_letter) && !after.starts_with(is_letter)
        })
    }

    /// Whether it has one of `texts` as a string, other than in an import.
    fn quotes_any(&self, side: &Side, texts: &[&str]) -> bool {
        const QUOTES: [char; 2] = ['"', '\''];
        let is_quoted =
            |(before, after): (&str, &str)| before.ends_with(QUOTES) && after.starts_with(QUOTES);
        let is_imported = |text: &str| self.imports.iter().any(|it| *it.0 == *text);
        let mut texts = texts.iter().filter(|it| !is_imported(it));
        texts.any(|it| self.around(side, it).any(is_quoted))
    }

    /// Whether it may take `name` from the module.
    fn takes(&self, side: &Side, name: &str) -> bool {
        let mut bindings = self.imports.iter().flat_map(|it| &it.1);
        let is_member =
            |before: &str| before.ends_with(['.', '"', '\'']) && !before.ends_with("self.");
        bindings.any(|it| it.taken() == Some(name) || *it == Binding::Glob)
            || self.around(side, name).any(|it| is_member(it.0))
    }

    /// Whether it may put another value in the place of `name`, in the module called `stem`.
    fn replaces(&self, side: &Side, stem: &str, name: &str) -> bool {
        self.around(side, name).any(|(before, after)| {
            let is_quoted = after.starts_with(['"', '\'']);
            match before.strip_suffix('.') {
                Some(module) if is_quoted => {
                    module.ends_with(stem) || module.ends_with(['}', '"', '\''])
                }
                Some(module) => after.starts_with(" = ") && !module.ends_with("self"),
                None => is_quoted && is_in_patch(before),
            }
        })
    }
}

fn is_in_patch(before: &str) -> bool {
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(PATCH_BYTES))..];
    let call = near.rsplit_once('(').map_or("", |it| it.0);
    before.ends_with(['"', '\''])
        && (near.contains("setattr(") || call.ends_with("object") || call.ends_with("delattr"))
}
