//! The files that are written for people, and that no test depends on.

pub const PROSE_EXTENSIONS: &str =
    "md mdx markdown rst adoc png jpg jpeg gif svg webp ico pdf mp4 excalidraw drawio";

/// In lower case, up to a `-`, a `_` or `.txt`.
pub const PROSE_NAMES: &str = "readme license licence copying notice authors changelog changes codeowners \
    .editorconfig .gitattributes .mailmap .gitkeep";

/// Folders of editors' settings, release notes and forms.
pub const SIDE_FOLDERS: &str = ".vscode .idea .devcontainer .changeset ISSUE_TEMPLATE";

/// Folders that may hold a whole site.
pub const DOCUMENTATION_FOLDERS: &str = "doc docs documentation website site design";
