//! The files of a Go package, which see each other's names, indexed by what they declare.
//!
//! The index is made once for each side, and a declaration is parsed only when it is asked for.

use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use sprag_grammars::testing::Op;
use sprag_graph::Side;
use sprag_syntax::suite::{Declaration, DeclarationKind, Term, go_declarations, lower_text};
use sprag_syntax::{Language, Word, Words};

use super::source::Source;

/// One version of a file, split into its declarations.
pub struct SplitFile {
    path: Arc<str>,
    text: Arc<str>,
    declarations: Vec<(Declaration, OnceLock<Term>)>,
    head: OnceLock<Arc<Source>>,
    words: OnceLock<Option<Arc<Words>>>,
    /// The declarations that hold each word, outside comment lines.
    holders: OnceLock<FxHashMap<Word, Vec<u32>>>,
}

impl SplitFile {
    pub fn new(path: Arc<str>, text: String) -> Self {
        let declarations = go_declarations(&text).into_iter();
        Self {
            declarations: declarations.map(|it| (it, OnceLock::new())).collect(),
            head: OnceLock::new(),
            words: OnceLock::new(),
            holders: OnceLock::new(),
            path,
            text: text.into(),
        }
    }

    fn holding(&self, word: Word) -> impl Iterator<Item = Declared<'_>> {
        let holders = self.holders.get_or_init(|| {
            let mut holders = FxHashMap::<_, Vec<_>>::default();
            for declared in declarations(self) {
                for word in declared.words() {
                    holders.entry(word).or_default().push(declared.at as u32);
                }
            }
            holders
        });
        let places = holders.get(&word).into_iter().flatten();
        places.map(|&at| Declared {
            file: self,
            at: at as usize,
        })
    }
}

/// A declaration in its file.
#[derive(Clone, Copy)]
pub struct Declared<'p> {
    file: &'p SplitFile,
    at: usize,
}

impl<'p> Declared<'p> {
    pub fn path(self) -> &'p Arc<str> {
        &self.file.path
    }

    pub fn declaration(self) -> &'p Declaration {
        &self.file.declarations[self.at].0
    }

    pub fn text(self) -> &'p str {
        &self.file.text[self.declaration().span.clone()]
    }

    fn words(self) -> FxHashSet<Word> {
        let lines = self.text().lines();
        let code = lines.filter(|line| !line.trim_start().starts_with("//"));
        code.flat_map(Word::all_in).collect()
    }

    pub fn code(self) -> &'p Term {
        let (declaration, code) = &self.file.declarations[self.at];
        code.get_or_init(|| lower_text(Language::Go, self.text(), declaration.line))
    }

    /// Its file, with only the imports for code.
    pub fn head(self) -> &'p Arc<Source> {
        self.file.head.get_or_init(|| {
            let is_import = |it: &Declared| it.declaration().kind == DeclarationKind::Import;
            let imports = declarations(self.file)
                .filter(is_import)
                .map(|it| it.code().clone());
            Arc::new(Source {
                path: self.file.path.clone(),
                language: Language::Go,
                code: Term::plain(Op::Sequence, imports.collect()),
                text: self.file.text.clone(),
            })
        })
    }
}

fn declarations(file: &SplitFile) -> impl Iterator<Item = Declared<'_>> {
    (0..file.declarations.len()).map(move |at| Declared { file, at })
}

/// The test files of one folder, or its other files.
pub struct Package {
    files: Vec<Arc<SplitFile>>,
    /// The positions of each name's files, and of its declarations in them.
    by_name: FxHashMap<Box<str>, Vec<(usize, usize)>>,
    runs_suites: OnceLock<bool>,
}

impl Package {
    pub fn new(files: Vec<Arc<SplitFile>>) -> Self {
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for (place, file) in files.iter().enumerate() {
            for declared in declarations(file) {
                for name in &declared.declaration().names {
                    by_name
                        .entry(name.clone())
                        .or_default()
                        .push((place, declared.at));
                }
            }
        }
        Self {
            files,
            by_name,
            runs_suites: OnceLock::new(),
        }
    }

    pub fn all(&self) -> impl Iterator<Item = Declared<'_>> {
        self.files.iter().flat_map(|file| declarations(file))
    }

    pub fn named(&self, name: &str, kind: DeclarationKind) -> impl Iterator<Item = Declared<'_>> {
        let places = self.by_name.get(name).into_iter().flatten();
        let found = places.map(|&(file, at)| Declared {
            file: &self.files[file],
            at,
        });
        found.filter(move |it| it.declaration().kind == kind)
    }

    /// The declarations whose code holds `name`.
    pub fn naming(&self, side: &Side, name: &str) -> Vec<Declared<'_>> {
        let word = Word::of(name);
        let may_hold = |file: &&Arc<SplitFile>| {
            let words = file.words.get_or_init(|| side.files.words(&file.path));
            words.as_ref().is_some_and(|it| it.holds(word))
        };
        let files = self.files.iter().filter(may_hold);
        files.flat_map(|file| file.holding(word)).collect()
    }

    /// Whether any of its files holds `runner`, the one call that runs methods as tests.
    pub fn runs_suites(&self, runner: &str) -> bool {
        *self
            .runs_suites
            .get_or_init(|| self.files.iter().any(|it| it.text.contains(runner)))
    }
}
