//! Go's imports.

use super::{Binding, FILE_SCOPE, Import, Links, When, tokens};
use crate::{Node, Tree};

pub(super) fn read(tree: &Tree) -> Links {
    let mut links = Links {
        only_reexports: true,
        ..Links::default()
    };
    let holds_more = |node: Node| node.parent().is_none() || is_group(node);
    for node in tree.root().walk(holds_more) {
        match node.kind() {
            "import_spec" => links.imports.extend(import(node)),
            "method_declaration" => links.only_reexports = false,
            "function_declaration" | "type_spec" | "type_alias" | "var_spec" | "const_spec" => {
                links.only_reexports = false;
                let names = node.children().filter(|child| child.field() == "name");
                names.for_each(|name| links.declare(FILE_SCOPE, name.text()));
            }
            _ => {}
        }
    }
    links
}

fn is_group(node: Node) -> bool {
    matches!(
        node.kind(),
        "import_declaration"
            | "import_spec_list"
            | "type_declaration"
            | "var_declaration"
            | "var_spec_list"
            | "const_declaration"
            | "ERROR"
    )
}

fn import(spec: Node) -> Option<Import> {
    let path = tokens::string_value(spec.child("path")?)?;
    let is_version = |part: &&str| {
        part.strip_prefix('v')
            .is_some_and(|n| n.parse::<u32>().is_ok())
    };
    let binding = match spec.child("name").map(Node::text) {
        Some(".") => Binding::Glob,
        Some(name) => Binding::Whole(name.into()),
        None => Binding::Whole(
            path.rsplit('/')
                .find(|part| !is_version(part))
                .unwrap_or(&path)
                .into(),
        ),
    };
    Some(Import::new(spec, &path, vec![binding], When::Load))
}
