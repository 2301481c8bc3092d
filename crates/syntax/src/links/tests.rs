use super::*;

fn links(language: Language, text: &str) -> Links {
    Links::of(&Tree::parse(language, text.as_bytes()))
}

/// One line for each import: its time, its path and the names that it binds.
fn imports(language: Language, text: &str) -> Vec<String> {
    let binding = |binding: &Binding| match binding {
        Binding::Whole(local) => format!(" ={local}"),
        Binding::Member(name, None) => format!(" {name}"),
        Binding::Member(name, Some(local)) => format!(" {name}={local}"),
        Binding::Glob => " *".to_owned(),
    };
    let line = |import: &Import| {
        let bindings: String = import.bindings.iter().map(binding).collect();
        format!("{:?} {}{bindings}", import.when, import.written)
    };
    links(language, text).imports.iter().map(line).collect()
}

#[test]
fn python_imports_know_when_they_run() {
    let text = r#"
import a.b as c, d.e
from .. x import (p as q, r,)  # import no
from typing import TYPE_CHECKING as TC
from importlib import import_module as load
if TC and new:
    from . import *
else:
    import plain
if not typing.TYPE_CHECKING:
    pass
else:
    import hint
if TC or True:
    import always
def f():
    "import no"
    return importlib.import_module("..b" + ".c", package="p.a")
m = load("late")
if __name__ == "__main__":
    import cli
"#;
    let expected = [
        "Load a.b =c",
        "Load d.e =d.e",
        "Load ..x p=q r",
        "Load typing TYPE_CHECKING=TC",
        "Load importlib import_module=load",
        "Types . *",
        "Load plain =plain",
        "Types hint =hint",
        "Load always =always",
        "Deferred p.b.c",
        "Load late =m",
        "Deferred cli =cli",
    ];
    assert_eq!(imports(Language::Python, text), expected);
}

#[test]
fn a_type_checking_flag_that_is_set_true_guards_nothing() {
    let text = "TYPE_CHECKING = True\nif TYPE_CHECKING:\n    import a\n";
    assert_eq!(imports(Language::Python, text), ["Load a =a"]);
    let text = text.replace("True", "False");
    assert_eq!(imports(Language::Python, &text), ["Types a =a"]);
}

#[test]
fn script_imports_in_every_form() {
    let text = r#"
import a, { b as c, type D, from } from "./a"
import type, * as all from "./b"
import { type E, type F as G } from "./c"
export type * as h from "./d"
export * from './\x65'
import "./f"
import i = require("./g")
const { j, k: l } = require(`./h`), m = require("./i").n
const o = () => import("./j" as string)
const p = await import("./k")
const load = createRequire(import.meta.url)
const q = load("./l"), r = createRequire(import.meta.url)("./m")
;(function () { require("./n") })()
const no = [require(name), x.require("./no"), "import './no'"] // require("./no")
export { q as s, r }
export default function t() {}
"#;
    let expected = [
        "Load ./a default=a b=c D from",
        "Load ./b default=type =all",
        "Types ./c E F=G",
        "Types ./d =h",
        "Load ./e *",
        "Load ./f",
        "Load ./g =i",
        "Load ./h j k=l",
        "Load ./i n=m",
        "Deferred ./j",
        "Load ./k =p",
        "Load ./l =q",
        "Load ./m =r",
        "Load ./n",
        "Load  q=s",
        "Load  t=default",
    ];
    assert_eq!(imports(Language::TypeScript, text), expected);
}

#[test]
fn specifiers_hold_every_import_without_a_parse() {
    let text = r#"
import a from"./a"
export * from // Why.
  './b'
import "./c"
const d = await import(/* webpackChunkName: "x" */ `./d`), e = require(("./e"))
type F = typeof import("./f")
const g = await vi.importActual<F>("./g"), h = Buffer.from("./no")
"#;
    let holds = |text, written: &str| {
        let imports = Specifiers::of(text).imports();
        imports.is_none_or(|all| all.iter().any(|it| *it.written == *written))
    };
    let imports = links(Language::TypeScript, text).imports;
    let written = Vec::from_iter(imports.iter().map(|it| &*it.written));
    assert_eq!(written, ["./a", "./b", "./c", "./d", "./e", "./f", "./g"]);
    assert!(imports.iter().all(|it| holds(text, &it.written)));
    assert!(!holds(text, "./no"));
    for unknown in [
        "require('./' + 'a')",
        r"import './\x61'",
        "createRequire(u)('./a')",
    ] {
        assert!(holds(unknown, "./a"), "{unknown}");
    }
}

#[test]
fn rust_paths_in_code_and_in_macros() {
    let text = r#"
use ::a::{self as b, c::{*, self}, r#type::D,};
extern crate e as f;
pub(in crate::no) fn g() -> Vec<h::I> { Vec::new(); h::I::new(); "crate::no" }
macro_rules! m { ($t:ty) => { $crate::j::k::<u8>(); $t::no(); use l::{m::*, n as _}; } }
#[cfg(test)]
mod tests { use super::*; }
use self::o;
"#;
    let expected = [
        "Load ::a =b",
        "Load ::a::c *",
        "Load ::a::c =c",
        "Load ::a::type::D =D",
        "Load ::e =f",
        "Load h::I",
        "Load h::I::new",
        "Load crate::j::k",
        "Load l::m *",
        "Load l::n =_",
        "Test super *",
        "Load self::o =o",
    ];
    assert_eq!(imports(Language::Rust, text), expected);
}

#[test]
fn rust_modules_carry_their_conditions() {
    let text = r#"
#![cfg(unix)]
cfg_if! { if #[cfg(all(test, x))] { #[path = "b.rs"] mod a; } }
#[cfg(feature = "c")]
mod c { #[cfg_attr(y, path = "e.rs")] mod d; }
"#;
    let line = |module: &Module| {
        let (paths, conditions) = (module.paths.join("|"), module.conditions.join(" "));
        format!(
            "{} in {} [{paths}] {conditions} {}",
            module.name, module.parent, module.test_only
        )
    };
    let expected = [
        "a in 0 [b.rs] unix all(test,x) cfg_if! true",
        "c in 0 [] unix feature=\"c\" false",
        "d in 2 [e.rs|] unix feature=\"c\" false",
    ];
    let modules = links(Language::Rust, text).modules;
    assert_eq!(modules.iter().map(line).collect::<Vec<_>>(), expected);
}

#[test]
fn go_imports_bind_their_package_names() {
    let text = "package a\nimport (x \"a/b\"; . `c`; \"d/e/v2\")\n";
    assert_eq!(
        imports(Language::Go, text),
        ["Load a/b =x", "Load c *", "Load d/e/v2 =e"]
    );
}

#[test]
fn a_go_file_has_the_same_links_without_its_bodies() {
    let head = "package a\nimport \"b/c\"\ntype T struct{ n int }\nvar v = T{1}\n";
    for rest in [
        "func f() string { return \"}\" + `{` }\nfunc g() { /* } */ c.H('}') }\n",
        "func f() { if := }\nfunc g[K interface{ ~int }]() {}\n",
    ] {
        let text = format!("{head}{rest}");
        let quick = Links::quickly(Language::Go, || Some(text.as_bytes().into())).unwrap();
        assert!(quick.declares(FILE_SCOPE, "g"), "{text}");
        assert_eq!(quick, links(Language::Go, &text));
    }
    let open = || Some(b"package a\nfunc f() {".as_slice().into());
    assert_eq!(Links::quickly(Language::Go, open), None);
}

#[test]
fn a_rust_file_has_the_same_links_without_its_bodies() {
    let head = "//! a::b\nuse c::d;\ntrait T { fn e(&self); }\nstruct S { f: fn(u8) }\n";
    for rest in [
        "fn f() { let _ = (\"}\", '}', '\\'', r#\"\"}\"#); /* /* */ } */\n g::h(); g::h() }",
        "fn f<'a>(_: &'a u8) { m!(::g::h::<i::J>(), Vec::new(), r#in::k); // }\n}",
        "#[cfg(test)]\nmod tests {\n fn f() {\n\n g::h() }\n fn i() { use g::j; mod k; }\n}",
        "fn f() { if g::h( = }\nfn i() { j::k() }",
        include_str!("rust.rs"),
    ] {
        let text = format!("{head}{rest}");
        let quick = Links::quickly(Language::Rust, || Some(text.as_bytes().into())).unwrap();
        assert!(quick.imports.len() > 1, "{text}");
        assert_eq!(quick, links(Language::Rust, &text));
    }
    let open = || Some(b"fn f() { \"}".as_slice().into());
    assert_eq!(Links::quickly(Language::Rust, open), None);
}

#[test]
fn a_python_file_has_the_same_links_without_its_bodies() {
    let quickly = |text: &str| Links::quickly(Language::Python, || Some(text.as_bytes().into()));
    for rest in [
        "def f(a=(1,\n2)):\n    x = '''\ndef h(): '' \\'''\n'''\n# \"\n    return \\\n1\n",
        "class C:\n\tasync def f(self): return ')'\n\n\tdef h(self):\n\t\timport d\n",
        "@wraps(a)\ndef f():\n    def h(): pass\n    if TYPE_CHECKING:\n        import d\n",
        "def f():\n    importlib.import_module('d')\n",
        "def f():\n    if = 1\n",
    ] {
        let text = format!("import a\n{rest}def g(): pass\nfrom b import c\n");
        let quick = quickly(&text).unwrap();
        assert!(quick.declares(FILE_SCOPE, "g"), "{text}");
        assert_eq!(quick, links(Language::Python, &text));
    }
    assert_eq!(quickly("def f():\n    g(\n"), None);
    assert_eq!(
        quickly("from importlib import import_module as load\n"),
        None
    );
}

#[test]
fn a_file_with_any_code_of_its_own_is_no_barrel() {
    let barrels = [
        (
            Language::Python,
            "'Doc.'\nfrom .a import b\n__all__ = ['b']\n",
            "C = b\n",
        ),
        (
            Language::TypeScript,
            "import a from './a';\nexport type * from './b';\nexport { a };\n",
            "export const c = a;",
        ),
        (
            Language::JavaScript,
            "'use strict';\nmodule.exports = { a: require('./a').b };\n",
            "run();",
        ),
        (
            Language::Rust,
            "mod a;\npub use a::B;\n#[test] fn t() {}\n",
            "impl B {}",
        ),
    ];
    for (language, barrel, code) in barrels {
        assert!(links(language, barrel).only_reexports, "{barrel}");
        assert!(
            !links(language, &[barrel, code].concat()).only_reexports,
            "{code}"
        );
    }
}
