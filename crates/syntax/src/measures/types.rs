//! The fields and methods of classes, structs and interfaces.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use sprag_grammars::roles::{Fields, Role};

use super::outline::Mark;
use super::{Outline, naming};
use crate::Node;
use crate::tree::Roles;

const HOLDERS: Roles = Roles::of(&[Role::Type, Role::Extension]);
const FUNCTIONS: Roles = Roles::of(&[Role::Function, Role::Closure]);
/// No member stands further below its type, and the search stays linear.
const MAX_MEMBER_DEPTH: usize = 64;

/// All that one file says of one type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    /// Qualified as a function's is.
    pub name: String,
    pub origin: Origin,
    pub line: u32,
    /// From the first to the last place in the file that adds to it.
    pub span: Range<u32>,
    /// Sorted hashes of the members' names, so that overloads and platform twins count once.
    pub members: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    Declared,
    /// The methods belong to the type at this path, as written.
    Extends(String),
    /// The name stands for the type at this path, as written.
    Aliases(String),
}

/// A member, with the names that it reaches through its own object.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub name: String,
    pub is_method: bool,
    pub uses: Vec<String>,
    /// It hands its object to other code, or gives it a second name.
    pub uses_all: bool,
}

impl Member {
    pub fn absorb(&mut self, twin: Self) {
        self.is_method |= twin.is_method;
        self.uses_all |= twin.uses_all;
        self.uses.extend(twin.uses);
    }
}

pub(super) fn parts(outline: &Outline) -> Vec<Part> {
    let mut gathered = Gathered::of(outline);
    for (part, name) in gathered.members {
        let members = &mut gathered.parts[part].members;
        members.push(naming::hash(&member_name(name)));
    }
    for part in &mut gathered.parts {
        part.members.sort_unstable();
        part.members.dedup();
    }
    gathered.parts
}

impl Outline<'_> {
    /// The members that this file gives the type, in source order; a name may come twice.
    pub fn members(&self, part: &Part) -> Vec<Member> {
        let gathered = Gathered::of(self);
        let own = gathered.members.iter();
        let own = own.filter(|member| gathered.parts[member.0].name == part.name);
        own.map(|member| describe(member.1)).collect()
    }
}

#[derive(Default)]
struct Gathered<'t> {
    parts: Vec<Part>,
    by_name: FxHashMap<String, usize>,
    /// The part of each type or extension, by its node's index.
    by_node: FxHashMap<u32, usize>,
    /// Each member's part and name.
    members: Vec<(usize, Node<'t>)>,
}

impl<'t> Gathered<'t> {
    fn of(outline: &Outline<'t>) -> Self {
        let mut gathered = Self::default();
        let mut holders_end = 0;
        for note in &outline.notes {
            let roles = Roles::at(note.node);
            if roles.overlaps(HOLDERS) || roles.has(Role::Alias) {
                holders_end = holders_end.max(note.node.indices().end);
                gathered.add_part(outline, note);
            } else if note.node.index() < holders_end {
                gathered.add_members(note.node, roles);
            }
        }
        gathered
    }

    fn add_part(&mut self, outline: &Outline, &Mark { node, unit, .. }: &Mark) {
        let Some((own, origin)) = heading(node) else {
            return;
        };
        let name = naming::within(&outline.units[unit], node, own);
        let at = *self.by_name.entry(name.clone()).or_insert(self.parts.len());
        self.by_node.insert(node.index(), at);
        let line = naming::start(node).line();
        let Some(part) = self.parts.get_mut(at) else {
            let (span, members) = (node.span(), Vec::new());
            return self.parts.push(Part {
                name,
                origin,
                line,
                span,
                members,
            });
        };
        part.span.end = part.span.end.max(node.span().end);
        if matches!(part.origin, Origin::Extends(_)) && !matches!(origin, Origin::Extends(_)) {
            (part.origin, part.line) = (origin, line);
        }
    }

    fn add_members(&mut self, node: Node<'t>, roles: Roles) {
        if roles.has(Role::Target) {
            let is_list =
                |it: Node| it.kind().ends_with("pattern") || it.kind().contains("pattern_");
            for target in node.walk(is_list) {
                self.add_target(target);
            }
        } else if roles.has(Role::Promotion) {
            let name = node
                .parent()
                .and_then(|parameter| parameter.child("pattern"));
            self.add(type_around(node), name);
        } else if roles.has(Role::Member) || roles.has(Role::Positional) && is_unnamed(node) {
            self.add(declaring_type(node), Some(node));
        }
    }

    fn add_target(&mut self, target: Node<'t>) {
        let language = target.tree().language();
        let fields = language.fields();
        if target.kind() == "identifier" && fields == Fields::SetInClassOrOnReceiver {
            let class = declaring_type(target).filter(|&class| !is_enumeration(class));
            for name in slots(target).unwrap_or_else(|| vec![target]) {
                self.add(class, Some(name));
            }
        } else if fields != Fields::Declared {
            let field = own_member(target, language.roles().receivers);
            self.add(field.and_then(type_around), field);
        }
    }

    fn add(&mut self, holder: Option<Node>, name: Option<Node<'t>>) {
        let part = holder.and_then(|holder| self.by_node.get(&holder.index()));
        self.members.extend(part.copied().zip(name));
    }
}

/// A part's own name and its origin. Implementing a trait adds no member.
fn heading(node: Node) -> Option<(Option<String>, Origin)> {
    if node.is(Role::Type) {
        let name = node.child("name").or_else(|| node.parent()?.child("name"));
        let lent = node.child("name").is_none() && node.parent()?.is(Role::Scope);
        return Some((
            name.filter(|_| !lent).map(naming::spelling),
            Origin::Declared,
        ));
    }
    let written = node.child("receiver").or(node.child("type"))?;
    let name = naming::type_name(written).filter(|_| node.child("trait").is_none())?;
    let scoped = name.parent().filter(|up| up.child("path").is_some());
    let path = naming::spelling(scoped.unwrap_or(name));
    Some(match node.is(Role::Alias) {
        true => (
            node.child("name").map(naming::spelling),
            Origin::Aliases(path),
        ),
        false => (Some(path.clone()), Origin::Extends(path)),
    })
}

/// The names that an assignment to Python's `__slots__` declares.
fn slots(target: Node<'_>) -> Option<Vec<Node<'_>>> {
    let assignment = target.parent().filter(|_| target.text() == "__slots__")?;
    let names = assignment.child("right")?.subtree();
    Some(names.filter(|it| it.kind() == "string_content").collect())
}

fn is_unnamed(field_type: Node) -> bool {
    field_type
        .parent()
        .is_some_and(|field| field.child("name").is_none())
}

fn member_name(name: Node) -> String {
    match name.is(Role::Positional) {
        true => format!(
            "{}@{}",
            naming::spelling(name),
            name.index() - name.parent().map_or(0, Node::index)
        ),
        false => naming::spelling(name),
    }
}

/// The type in which the declaration of `name` directly stands.
fn declaring_type(name: Node<'_>) -> Option<Node<'_>> {
    let declaration = name.parent()?;
    if declaration.is(Role::Extension) {
        return Some(declaration);
    }
    let encloses = |up: &Node| {
        let roles = Roles::at(*up);
        let named =
            || roles.has(Role::Line) && (roles.has(Role::Scope) || up.child("name").is_some());
        roles.overlaps(HOLDERS) || roles.overlaps(FUNCTIONS) || named()
    };
    let holder = declaration
        .ancestors()
        .take(MAX_MEMBER_DEPTH)
        .find(encloses)?;
    (!holder.is(Role::Function)).then_some(holder)
}

fn type_around(node: Node<'_>) -> Option<Node<'_>> {
    node.ancestors()
        .take(MAX_MEMBER_DEPTH)
        .find(|up| up.is(Role::Type))
}

fn is_enumeration(class: Node) -> bool {
    let endings = class.tree().language().roles().enumerations;
    let mut bases = class
        .child("superclasses")
        .into_iter()
        .flat_map(Node::named_children);
    bases.any(|base| endings.iter().any(|ending| base.text().ends_with(ending)))
}

/// `name`, if `access` is `receiver.name`.
fn own_member<'t>(access: Node<'t>, receivers: &[&str]) -> Option<Node<'t>> {
    let mut parts = access.children().filter(|part| !part.is_comment());
    let (object, dot, name) = (parts.next()?, parts.next()?, parts.next()?);
    (receivers.contains(&object.text()) && matches!(dot.kind(), "." | "::")).then_some(name)
}

fn describe(name: Node) -> Member {
    let declaration = name
        .parent()
        .filter(|_| name.is(Role::Member))
        .unwrap_or(name);
    let receiver = declaration
        .child("receiver")
        .and_then(|list| list.named_children().next()?.child("name"));
    let mut receivers = name.tree().language().roles().receivers.to_vec();
    receivers.extend(receiver.map(Node::text));
    let is_object = |it: &Node| it.is_leaf() && receivers.contains(&it.text());
    let objects = declaration.subtree().filter(is_object);
    let reached = Vec::from_iter(objects.map(reached_through));
    let is_method = |it: Node| {
        it.is(Role::Function) || it.kind().contains("method_") || it.kind().starts_with("function_")
    };
    Member {
        name: naming::spelling(name),
        is_method: declaration.subtree().any(is_method),
        uses_all: reached.contains(&None),
        uses: reached.into_iter().flatten().flatten().collect(),
    }
}

/// The members that this mention of a method's object reaches; `None` if it may be any.
fn reached_through(object: Node) -> Option<Vec<String>> {
    let holder = object.parent()?;
    let mut after = object.later_siblings().filter(|it| !it.is_comment());
    if after
        .next()
        .is_some_and(|it| matches!(it.text(), "." | "::" | "?."))
    {
        return Some(vec![naming::spelling(after.next()?)]);
    }
    let is_idle = holder.kind().contains("parameter")
        || holder.kind().starts_with("return_")
        || object.kind() == "type_identifier" && holder.kind() != "struct_expression";
    if is_idle {
        return Some(Vec::new());
    }
    let pattern = holder
        .children()
        .find(|it| matches!(it.kind(), "object_pattern" | "struct_pattern"))?;
    let names = pattern.subtree().filter(|it| it.is_leaf() && it.is_named());
    (!pattern.text().contains("...")).then(|| names.map(naming::spelling).collect())
}
