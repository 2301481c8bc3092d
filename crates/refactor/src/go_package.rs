//! What the files of a Go package import and declare.

use std::sync::Arc;

use sprag_graph::Side;
use sprag_snapshot::paths;
use sprag_syntax::{Node, Tree};

use crate::edit::Splices;
use crate::nodes::{NodeExt, listed};
use crate::trees::Trees;

pub const PREDECLARED: &str = "any bool byte complex64 complex128 error float32 float64 int int8 int16 int32 int64 \
    rune string uint uint8 uint16 uint32 uint64 uintptr";

pub fn imports(tree: &Tree) -> Vec<Node<'_>> {
    let declarations = tree
        .root()
        .children()
        .filter(|it| it.kind() == "import_declaration");
    declarations
        .flat_map(Node::subtree)
        .filter(|it| it.kind() == "import_spec")
        .collect()
}

pub fn import_path(import: Node<'_>) -> &str {
    import.text_of("path").trim_matches(['"', '`'])
}

/// The name that an import gives, or the one that its path suggests.
pub fn import_name(import: Node<'_>) -> &str {
    let is_version = |it: &&str| {
        it.strip_prefix('v')
            .is_some_and(|it| it.parse::<u32>().is_ok())
    };
    let last = import_path(import)
        .rsplit('/')
        .find(|it| !is_version(it))
        .unwrap_or_default();
    let bare = last.trim_start_matches("go-").split(['.', '-']).next();
    import
        .child("name")
        .map(Node::text)
        .or(bare)
        .unwrap_or_default()
}

/// The `T` of a method's `(t *T[U])`.
pub fn receiver_type(method: Node<'_>) -> Option<&str> {
    let mut parts = method.child("receiver")?.subtree();
    parts
        .find(|it| it.kind() == "type_identifier")
        .map(Node::text)
}

/// Reads other files' declarations for the sake of one file.
pub struct Packages<'r> {
    side: &'r Side<'r>,
    path: &'r str,
    tree: &'r Tree,
    trees: &'r Trees,
}

impl<'r> Packages<'r> {
    pub fn new(side: &'r Side<'r>, path: &'r str, tree: &'r Tree, trees: &'r Trees) -> Self {
        Self {
            side,
            path,
            tree,
            trees,
        }
    }

    /// The import path behind a qualifier of this file.
    pub fn path_of(&self, qualifier: &str) -> Option<&'r str> {
        imports(self.tree)
            .into_iter()
            .find(|&it| import_name(it) == qualifier)
            .map(import_path)
    }

    /// What `read` makes of the first declaration that it accepts, among those of the package
    /// `qualifier` in files that hold `word`.
    pub fn find<T>(
        &self,
        qualifier: &str,
        word: &str,
        read: impl Fn(Node) -> Option<T>,
    ) -> Option<T> {
        let member = match qualifier {
            "" => self.path.into(),
            _ => self
                .side
                .graph
                .resolve(self.path, self.path_of(qualifier)?)?,
        };
        let folder = paths::folder(&member);
        let is_source = |it: &&Arc<str>| {
            paths::folder(it) == folder
                && it.ends_with(".go")
                && !it.ends_with("_test.go")
                && ***it != *self.path
        };
        let own = (qualifier.is_empty())
            .then(|| declarations(self.tree).find_map(&read))
            .flatten();
        let mut others = self.side.files.under(folder).iter().filter(is_source);
        own.or_else(|| {
            others.find_map(|it| declarations(&*self.tree_with(it, word)?).find_map(&read))
        })
    }

    fn tree_with(&self, path: &Arc<str>, word: &str) -> Option<Arc<Tree>> {
        let may_declare = self.side.files.links(path)?.declares(0, word)
            || self
                .side
                .files
                .measures(path)?
                .types
                .iter()
                .any(|it| it.name == word);
        if !may_declare {
            return None;
        }
        self.trees.get(self.side, path)
    }

    /// A type of the package `qualifier` as this file has to write it, if it can.
    pub fn spelled(&self, written: Node, qualifier: &str) -> Option<String> {
        let mut changes = Splices::default();
        for node in written.walk(|it| it.kind() != "qualified_type") {
            match node.kind() {
                "qualified_type" => {
                    changes.replace(node.child("package")?.bytes(), self.own_qualifier(node)?)
                }
                "type_identifier" | "identifier"
                    if !qualifier.is_empty()
                        && !listed(PREDECLARED, node.text())
                        && node.field() != "name" =>
                {
                    if !node.text().starts_with(char::is_uppercase) {
                        return None;
                    }
                    changes.insert(node.bytes().start, format!("{qualifier}."));
                }
                _ => {}
            }
        }
        Some(changes.apply(written.tree().text(), written.bytes()))
    }

    fn own_qualifier(&self, qualified: Node) -> Option<&'r str> {
        let theirs = imports(qualified.tree())
            .into_iter()
            .find(|&it| import_name(it) == qualified.text_of("package"))?;
        imports(self.tree)
            .into_iter()
            .find(|&it| import_path(it) == import_path(theirs))
            .map(import_name)
            .filter(|it| !matches!(*it, "_" | "."))
    }
}

/// Functions, methods, and each type, variable and constant.
fn declarations(tree: &Tree) -> impl Iterator<Item = Node<'_>> {
    let is_group = |it: Node| {
        it.is_any(&[
            "source_file",
            "type_declaration",
            "var_declaration",
            "var_spec_list",
            "const_declaration",
        ])
    };
    tree.root()
        .walk(is_group)
        .filter(|it| it.child("name").is_some())
}
