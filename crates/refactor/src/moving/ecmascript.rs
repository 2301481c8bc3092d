//! Moves JavaScript and TypeScript declarations. The old file imports what it uses of them, and
//! exports what it did.

use std::collections::BTreeSet;

use sprag_snapshot::paths;
use sprag_syntax::{Language, Node};

use super::loading;
use super::outline::{Item, Outline, is_import, required};
use super::transfer::{
    Texts, Transfer, end_of_imports, ended, is_heading, remove_from_list, whole_lines,
};
use crate::edit::Splices;
use crate::nodes::{NodeExt, usual_end, usual_quote};
use crate::refusal::{Result, refuse_if, require};

/// JSX calls these without naming them.
const JSX_NAMES: &[&str] = &["React", "h", "jsx", "Fragment"];

struct Writer<'w, 'a, 't> {
    transfer: &'w Transfer<'a, 't>,
    /// The moved code's names from the top level.
    used: BTreeSet<&'t str>,
    is_module: bool,
    quote: &'t str,
    end: &'static str,
}

pub fn check(transfer: &Transfer) -> Result<()> {
    loading::check(transfer)?;
    Writer::of(transfer).check()
}

pub fn write(transfer: &Transfer) -> Result<Texts> {
    let writer = Writer::of(transfer);
    Ok(Texts {
        source: writer.source()?,
        target: writer.target()?,
    })
}

fn is_module(outline: &Outline) -> bool {
    outline
        .items
        .iter()
        .any(|it| it.node.is_any(&["import_statement", "export_statement"]))
}

fn is_jsx(node: Node) -> bool {
    node.kind().starts_with("jsx_")
}

fn specifier(import: Node<'_>) -> Option<Node<'_>> {
    import.child("source").or_else(|| required(import))
}

fn unquoted(string: Node<'_>) -> &str {
    string.text().trim_matches(['"', '\''])
}

fn is_type(item: &Item) -> bool {
    item.node
        .child("declaration")
        .unwrap_or(item.node)
        .is_any(&["interface_declaration", "type_alias_declaration"])
}

/// Takes out of an import the names that are not to be kept, and says whether any is.
fn trim(import: &Item, keeps: impl Fn(&str) -> bool, changes: &mut Splices) -> bool {
    let is_gone = |part: Node| {
        let mut names = part
            .subtree()
            .filter(|it| it.is_leaf() && it.is_named() && import.names.contains(&it.text()));
        !names.any(|it| keeps(it.text()))
    };
    let lists = import
        .node
        .subtree()
        .filter(|it| it.is_any(&["import_clause", "named_imports", "object_pattern"]));
    for list in lists.filter(|&it| !is_gone(it)) {
        remove_from_list(&Vec::from_iter(list.named_children()), is_gone, changes);
    }
    import.names.iter().any(|it| keeps(it))
}

impl<'w, 'a, 't> Writer<'w, 'a, 't> {
    fn of(transfer: &'w Transfer<'a, 't>) -> Self {
        let root = transfer.source.tree.root();
        let mut used = transfer.used.clone();
        if transfer.nodes().any(is_jsx) {
            used.extend(JSX_NAMES);
        }
        Self {
            transfer,
            used,
            is_module: is_module(transfer.source),
            quote: usual_quote(root),
            end: usual_end(root),
        }
    }

    fn needed(&self) -> impl Iterator<Item = &Item<'t>> {
        self.transfer
            .staying()
            .filter(|it| is_import(it.node) && it.names.iter().any(|it| self.used.contains(it)))
    }

    fn check(&self) -> Result<()> {
        let Transfer {
            side,
            from,
            to,
            source,
            target,
            ..
        } = *self.transfer;
        let is_common = source.items.iter().any(|it| {
            it.uses.contains("module") || it.uses.contains("exports") || it.uses.contains("require")
        });
        require!(
            self.is_module || is_common,
            "the file is a script, whose names are global"
        );
        let extension = |path: &str| path.rsplit('.').next().unwrap_or_default().to_owned();
        let drops_jsx =
            extension(from) == extension(to) + "x" && !self.transfer.nodes().any(is_jsx);
        require!(
            extension(from) == extension(to) || drops_jsx,
            "{to} would be read otherwise than {from}: give it the same extension"
        );
        require!(
            target.is_none_or(|it| it.items.is_empty() || is_module(it) == self.is_module),
            "{to} is another kind of module"
        );
        let is_load = |it: &Node| {
            it.kind() == "call_expression" && matches!(it.text_of("function"), "import" | "require")
        };
        let dynamic = self
            .transfer
            .nodes()
            .find(is_load)
            .filter(|_| paths::folder(from) != paths::folder(to));
        refuse_if!(
            it = dynamic,
            "line {} loads a module from this folder",
            it.line()
        );
        refuse_if!(
            it = self.needed().find(|it| specifier(it.node).is_none()),
            "the import on line {} has no plain source",
            it.node.line()
        );
        let loaded = self
            .needed()
            .filter(|it| !it.node.has("type"))
            .filter_map(|it| side.graph.resolve(from, unquoted(specifier(it.node)?)));
        loading::check_cycles(self.transfer, loaded.collect())
    }

    /// The target as the source names it, with an extension if the project writes them.
    fn target_specifier(&self) -> String {
        let Transfer {
            side,
            from,
            to,
            source,
            users,
            ..
        } = *self.transfer;
        let own = source
            .items
            .iter()
            .filter_map(|it| specifier(it.node))
            .map(unquoted);
        let theirs = std::iter::once(())
            .flat_map(|()| users.all())
            .flat_map(|it| &it.imports)
            .map(|it| &*it.0);
        let example = own
            .filter(|it| {
                side.graph
                    .resolve(from, it)
                    .is_some_and(|it| Language::of_path(&it).is_some())
            })
            .chain(theirs)
            .find(|it| it.starts_with('.'));
        let (stem, extension) = to.rsplit_once('.').unwrap_or((to, ""));
        let compiled = extension.replace("tsx", "js").replace("ts", "js");
        let ending = match example.map(Language::of_path) {
            Some(Some(Language::JavaScript)) => format!(".{compiled}"),
            Some(Some(_)) => format!(".{extension}"),
            Some(None) => String::new(),
            None if matches!(extension, "ts" | "tsx") => self.ending_by_config().to_owned(),
            None => format!(".{compiled}"),
        };
        format!("{0}{1}{ending}{0}", self.quote, paths::relative(from, stem))
    }

    /// Node's own resolution wants extensions.
    fn ending_by_config(&self) -> &'static str {
        let files = self.transfer.side.files;
        let mut configs = paths::folders(self.transfer.from)
            .filter_map(|it| files.text(&format!("{it}tsconfig.json")));
        if configs.any(|it| {
            it.to_lowercase().contains("\"nodenext\"") || it.to_lowercase().contains("\"node16\"")
        }) {
            ".js"
        } else {
            ""
        }
    }

    /// The moved names that are `wanted`: those of values, then those of types alone.
    fn names(&self, wanted: impl Fn(&Item, &str) -> bool) -> [Vec<&'t str>; 2] {
        let transfer = self.transfer;
        let declarations =
            |name: &'t str| transfer.moved().filter(move |it| it.names.contains(&name));
        let all = transfer.source.declared_by(transfer.group).into_iter();
        let (types, values) = all
            .filter(|name| declarations(name).any(|it| wanted(it, name)))
            .partition(|name| declarations(name).all(is_type));
        [values, types]
    }

    fn is_used_by_source(&self, name: &str) -> bool {
        self.transfer.staying().any(|it| it.uses.contains(name))
    }

    /// In a cycle, another file may call this one before its later imports have loaded.
    fn place_of_import(&self) -> Result<usize> {
        let Transfer {
            side,
            from,
            source,
            group,
            ..
        } = *self.transfer;
        let imports = || source.items.iter().filter(|it| is_import(it.node));
        let is_in_cycle = !sprag_graph::cycles::around(&side.graph, &[from.into()]).is_empty();
        let Some(first) = imports().next().filter(|_| is_in_cycle) else {
            return Ok(end_of_imports(
                source,
                group.first().copied().unwrap_or_default(),
            ));
        };
        require!(
            imports().all(|it| !it.names.is_empty()),
            "{from} is part of a cycle, in which the order of loading matters"
        );
        Ok(whole_lines(first.node).start)
    }

    fn remove_idle_imports(&self, changes: &mut Splices) {
        let transfer = self.transfer;
        let keeps = |name: &str| {
            !self.used.contains(name)
                || self.is_used_by_source(name)
                || JSX_NAMES.contains(&name)
                    && transfer.staying().any(|it| it.node.subtree().any(is_jsx))
        };
        for import in self.needed() {
            if !trim(import, keeps, changes) {
                changes.replace(whole_lines(import.node), "");
            }
        }
    }

    fn source(&self) -> Result<String> {
        let (transfer, end, target) = (self.transfer, self.end, self.target_specifier());
        let mut changes = transfer.removal();
        self.remove_idle_imports(&mut changes);
        let imports = self
            .names(|_, name| self.is_used_by_source(name))
            .into_iter()
            .zip(["import", "import type"]);
        let exports = self
            .names(|item, _| item.is_public())
            .into_iter()
            .zip(["export", "export type"]);
        let line = |(names, keyword): (Vec<&str>, &str)| match self.is_module {
            true => format!("{keyword} {{ {} }} from {target}{end}\n", names.join(", ")),
            false => format!(
                "const {{ {} }} = require({target}){end}\n",
                names.join(", ")
            ),
        };
        let lines = String::from_iter(
            imports
                .chain(exports)
                .filter(|it| !it.0.is_empty())
                .map(line),
        );
        let at = self.place_of_import()?;
        let is_apart =
            transfer.text()[at..].starts_with('\n') || transfer.text()[at..].starts_with("import ");
        changes.insert(at, lines + if is_apart { "" } else { "\n" });
        Ok(ended(&changes.apply_to_all(transfer.text())))
    }

    fn target(&self) -> Result<String> {
        let transfer = self.transfer;
        let mut changes = Splices::default();
        let is_wanted = |item: &&Item| {
            !item.is_public() && item.names.iter().any(|it| self.is_used_by_source(it))
        };
        for item in transfer
            .moved()
            .filter(is_wanted)
            .filter(|_| self.is_module)
        {
            changes.insert(item.node.bytes().start, "export ");
        }
        let mut code = transfer.declarations(&changes, "\n");
        let [wanted, _] = self.names(|_, name| self.is_used_by_source(name));
        match transfer.target {
            _ if self.is_module => {}
            Some(_) => {
                code += &format!(
                    "\nObject.assign(module.exports, {{ {} }}){}\n",
                    wanted.join(", "),
                    self.end
                )
            }
            None => {
                code += &format!(
                    "\nmodule.exports = {{ {} }}{}\n",
                    wanted.join(", "),
                    self.end
                )
            }
        }
        let imports = self
            .needed()
            .map(|it| self.import_in_target(it))
            .collect::<Result<String>>()?;
        Ok(transfer.extended(&self.heading(), &imports, &code, "\n"))
    }

    /// Directives, and the comments that a compiler reads.
    fn heading(&self) -> String {
        let is_pragma = |it: Node| {
            it.is_comment()
                && (it.text().contains("@jsx")
                    || it.text().starts_with("/// <reference")
                    || it.text().contains("@flow"))
        };
        let top = self
            .transfer
            .source
            .tree
            .root()
            .children()
            .filter(|&it| is_heading(it) || is_pragma(it));
        top.map(|it| format!("{}\n", it.text())).collect()
    }

    fn in_target(&self, name: &str) -> Option<&Item<'t>> {
        self.transfer
            .target?
            .items
            .iter()
            .find(|it| it.names.contains(&name))
    }

    /// Whether the target, too, means by `name` what `import` does.
    fn means_the_same(&self, name: &str, import: &Item, there: &Item) -> bool {
        let Transfer { side, from, to, .. } = *self.transfer;
        let origin = side.graph.definition(from, name);
        let is_one_source = origin.is_some() || there.node.text() == import.node.text();
        origin == side.graph.definition(to, name)
            && is_one_source
            && (import.node.has("type") || !there.node.has("type"))
    }

    fn import_in_target(&self, import: &Item<'t>) -> Result<String> {
        let Transfer { from, to, .. } = *self.transfer;
        let clashes = |name: &&&str| {
            self.used.contains(*name)
                && self
                    .in_target(name)
                    .is_some_and(|it| !self.means_the_same(name, import, it))
        };
        refuse_if!(
            name = import.names.iter().find(clashes),
            "`{name}` may mean something else in {to}"
        );
        let mut changes = Splices::default();
        if !trim(
            import,
            |name| self.used.contains(name) && self.in_target(name).is_none(),
            &mut changes,
        ) {
            return Ok(String::new());
        }
        let written = specifier(import.node).filter(|it| {
            unquoted(*it).starts_with('.') && paths::folder(from) != paths::folder(to)
        });
        if let Some((node, path)) =
            written.and_then(|it| Some((it, paths::join(paths::folder(from), unquoted(it))?)))
        {
            changes.replace(
                node.bytes(),
                format!("{0}{1}{0}", self.quote, paths::relative(to, &path)),
            );
        }
        Ok(changes.apply(self.transfer.text(), import.node.bytes()) + "\n")
    }
}
