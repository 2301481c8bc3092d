//! The vocabulary of imports, manifests and test layouts.

/// Folders whose files are test code as long as only tests reach them.
pub const TEST_FOLDERS: &str = "test tests testing __tests__ __test__ __mocks__ __fixtures__ spec \
    specs e2e cypress testdata testutil testutils test-utils test_utils test-helpers \
    test_helpers unit_tests integration_tests benches";

/// What marks the name of a script as that of a test, whatever runs it.
pub const SCRIPT_TEST_MARKS: &str = ".test. .spec. _test. _spec. .e2e. .e2e-spec. .cy.";

/// The aliases that a framework brings: the start of its config's name, the alias, and the folder
/// that it means. A later row applies where the folder of an earlier one is missing.
pub const FRAMEWORK_ALIASES: [(&str, &str, &str); 9] = [
    ("nuxt.config.", "~~", ""),
    ("nuxt.config.", "@@", ""),
    ("nuxt.config.", "#shared", "shared/"),
    ("nuxt.config.", "~", "app/"),
    ("nuxt.config.", "@", "app/"),
    ("nuxt.config.", "~", ""),
    ("nuxt.config.", "@", ""),
    ("svelte.config.", "$lib", "src/lib/"),
    ("vue.config.", "@", "src/"),
];

/// The starts of the names of the configs in which bundlers take `resolve.alias`.
pub const BUNDLER_CONFIGS: [&str; 7] = [
    "nuxt.config.",
    "svelte.config.",
    "vue.config.",
    "vite.config.",
    "webpack.config.",
    "rspack.config.",
    "rsbuild.config.",
];

/// What marks the path of a file that some runner loads, though no test imports it.
pub const LOADED_BY_RUNNERS: &str = "__mocks__/ .cy. .test-d. .spec-d. .bench. setupTests. \
    features/steps/ features/environment.py";

/// Folders of installed packages, which are outside the repository even where they are committed.
pub const INSTALLED_PACKAGES: &str = "node_modules/";

/// Functions that load the Python module that their first argument names.
pub const PYTHON_LOADERS: [&str; 3] = ["import_module", "__import__", "importorskip"];

/// Constants that only a type checker takes to be true.
pub const PYTHON_TYPE_CHECKING: [&str; 2] = ["TYPE_CHECKING", "MYPY"];

pub const PYTHON_MANIFESTS: [&str; 5] = [
    "pyproject.toml",
    "setup.cfg",
    "setup.py",
    "pytest.ini",
    "tox.ini",
];

/// Settings in `pyproject.toml` that name folders on the import path. `*` is any key or element.
pub const PYTHON_ROOT_SETTINGS: [&str; 10] = [
    "tool.hatch.build.sources",
    "tool.hatch.build.targets.*.sources",
    "tool.maturin.python-source",
    "tool.pdm.build.package-dir",
    "tool.poetry.packages.*.from",
    "tool.pytest.ini_options.pythonpath",
    "tool.pytest.pythonpath",
    "tool.setuptools.package-dir.",
    "tool.setuptools.packages.find.where",
    "tool.uv.build-backend.module-root",
];

/// Settings in `pyproject.toml` that name packages, whose parents are on the import path.
pub const PYTHON_PACKAGE_SETTINGS: [&str; 2] = [
    "tool.hatch.build.packages",
    "tool.hatch.build.targets.*.packages",
];

/// The same as [`PYTHON_ROOT_SETTINGS`], as keys of the other manifests.
pub const PYTHON_ROOT_KEYS: [&str; 3] = ["package_dir", "pythonpath", "where"];

pub const PYTHON_ENTRY_SETTINGS: [&str; 5] = [
    "project.entry-points",
    "project.gui-scripts",
    "project.scripts",
    "tool.poetry.plugins",
    "tool.poetry.scripts",
];

/// The top-level modules of Python 3.11 to 3.15.
pub const PYTHON_STANDARD_LIBRARY: &str = "
    __future__ _thread abc aifc annotationlib argparse array ast asynchat asyncio asyncore
    atexit audioop base64 bdb binascii bisect builtins bz2 cProfile calendar cgi cgitb chunk
    cmath cmd code codecs codeop collections colorsys compileall compression concurrent
    configparser contextlib contextvars copy copyreg crypt csv ctypes curses dataclasses
    datetime dbm decimal difflib dis distutils doctest email encodings ensurepip enum errno
    faulthandler fcntl filecmp fileinput fnmatch fractions ftplib functools gc genericpath
    getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http imaplib imghdr
    imp importlib inspect io ipaddress itertools json keyword lib2to3 linecache locale logging
    lzma mailbox mailcap marshal math mimetypes mmap modulefinder msilib msvcrt
    multiprocessing netrc nis nntplib nt ntpath nturl2path numbers opcode operator optparse os
    ossaudiodev pathlib pdb pickle pickletools pipes pkgutil platform plistlib poplib posix
    posixpath pprint profile profiling pstats pty pwd py_compile pyclbr pydoc pydoc_data
    pyexpat queue quopri random re readline reprlib resource rlcompleter runpy sched secrets
    select selectors shelve shlex shutil signal site smtpd smtplib sndhdr socket socketserver
    spwd sqlite3 sre_compile sre_constants sre_parse ssl stat statistics string stringprep
    struct subprocess sunau symtable sys sysconfig syslog tabnanny tarfile telnetlib tempfile
    termios textwrap threading time timeit tkinter token tokenize tomllib trace traceback
    tracemalloc tty turtle types typing unicodedata unittest urllib uu uuid venv warnings wave
    weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile zipimport zlib
    zoneinfo";

/// The condition around tests that stand in a production file.
pub const SCRIPT_TEST_CONDITION: &str = "(import.meta.vitest)";

/// Calls that load the JavaScript module that their first argument names.
pub const SCRIPT_LOADERS: [&str; 7] = [
    "import",
    "require",
    "module.require",
    "import.meta.require",
    "jest.requireActual",
    "vi.importActual",
    "require.main.require",
];

/// The named nodes of a script that does nothing but pass on what it imports.
pub const SCRIPT_FORWARDING: &str = "program hash_bang_line ERROR empty_statement import_statement \
    export_statement expression_statement lexical_declaration variable_declaration \
    variable_declarator assignment_expression identifier property_identifier object pair \
    shorthand_property_identifier spread_element object_pattern pair_pattern \
    shorthand_property_identifier_pattern export_clause export_specifier namespace_export string \
    string_fragment";

/// What a specifier without an extension may mean, likeliest first.
pub const SCRIPT_EXTENSIONS: &str = ".ts .tsx .js .jsx .mts .mjs .cts .cjs .d.ts .json .vue";

/// What a specifier with an extension may mean.
pub const SCRIPT_EXTENSION_ALIASES: [(&str, &str); 4] = [
    (".js", ".ts .tsx .js .jsx .d.ts"),
    (".jsx", ".tsx .ts .jsx .js"),
    (".mjs", ".mts .mjs .d.mts"),
    (".cjs", ".cts .cjs .d.cts"),
];

/// The conditions under which `exports` and `imports` are read, until one set leads to a file.
pub const SCRIPT_CONDITIONS: [&str; 3] = [
    "source development node import",
    "node require",
    "types browser module import",
];

/// The fields of `package.json` that name a package's main file, in the order of trial.
pub const SCRIPT_MAIN_FIELDS: &str = "source module main types typings";

pub const SCRIPT_ENTRY_SETTINGS: [&str; 9] = [
    "bin",
    "browser",
    "exports",
    "main",
    "module",
    "scripts.dev",
    "scripts.serve",
    "scripts.start",
    "source",
];

/// Where a package's build goes. A path into one means the source that it is built from.
pub const SCRIPT_BUILD_FOLDERS: &str = "dist build lib out es esm cjs";

/// The folders inside those that a build may add.
pub const SCRIPT_BUILD_FORMATS: &str = "es esm cjs mjs commonjs dts types src";

pub const SCRIPT_BUILT_EXTENSIONS: &str = ".d.ts .d.mts .d.cts .js .mjs .cjs";

/// The crates that need no line in `Cargo.toml`.
pub const RUST_BUILT_IN_CRATES: &str = "std core alloc proc_macro test";

/// Whether a list of words, as the tables here write them, holds `word`.
pub fn lists(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|listed| listed == word)
}
