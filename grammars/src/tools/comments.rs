//! How files that sprag does not parse spell their comments.

use super::listed;

#[derive(Clone, Copy, Default)]
pub struct Comments {
    /// What opens a comment, and what closes it.
    pub marks: &'static [(&'static str, &'static str)],
    /// Between these, a mark is text.
    pub quotes: &'static str,
}

const HASH: (&str, &str) = ("#", "\n");
const SLASHES: (&str, &str) = ("//", "\n");
const DASHES: (&str, &str) = ("--", "\n");
const BLOCK: (&str, &str) = ("/*", "*/");

/// By extension, or by name for a file that has none.
const STYLES: &[(&str, Comments)] = &[
    (
        "sql psql pgsql ddl cql",
        Comments {
            marks: &[DASHES, BLOCK, ("# ", "\n")],
            quotes: "'\"",
        },
    ),
    (
        "lua hs elm",
        Comments {
            marks: &[DASHES],
            quotes: "\"",
        },
    ),
    (
        "yml yaml toml sh bash zsh rb pl r ex exs pyi graphql gql env conf properties mk cmake feature \
         dockerfile makefile justfile gitignore codeowners",
        Comments {
            marks: &[HASH],
            quotes: "'\"",
        },
    ),
    (
        "ini cfg",
        Comments {
            marks: &[HASH, (";", "\n")],
            quotes: "",
        },
    ),
    (
        "tf hcl php nix",
        Comments {
            marks: &[HASH, SLASHES, BLOCK],
            quotes: "\"",
        },
    ),
    (
        "json jsonc json5 proto prisma thrift avdl c h cc cpp hpp cs java kt kts scala swift dart \
         groovy gradle scss less sol zig mod snap",
        Comments {
            marks: &[SLASHES, BLOCK],
            quotes: "\"`",
        },
    ),
    (
        "css",
        Comments {
            marks: &[BLOCK],
            quotes: "'\"",
        },
    ),
    (
        "md mdx markdown html htm xml svg xsd vue svelte",
        Comments {
            marks: &[("<!--", "-->")],
            quotes: "",
        },
    ),
];

pub fn comments_of(path: &str) -> Comments {
    let kind = path
        .rsplit(['.', '/'])
        .next()
        .unwrap_or(path)
        .to_lowercase();
    let style = STYLES.iter().find(|(kinds, _)| listed(kinds, &kind));
    style.map(|(_, comments)| *comments).unwrap_or_default()
}
