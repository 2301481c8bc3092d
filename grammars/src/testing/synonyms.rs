//! Spellings of one call that linters and fixes for other platforms swap for each other.

use super::Table;

/// A pattern and what it comes to, both written as Python expressions over `a`, `b` and `c`. Any
/// other name stands for that name, from whichever module.
pub type Synonym = (&'static str, &'static str);

/// The name of the function or method that a pattern ends by calling.
pub(super) fn callee(pattern: &str) -> &str {
    let mut depth = 0;
    let opens_last_call = |letter| {
        depth += i32::from(letter == ')') - i32::from(letter == '(');
        depth == 0
    };
    let path = &pattern[..pattern.rfind(opens_last_call).unwrap_or_default()];
    path.rsplit('.').next().unwrap_or(path)
}

#[rustfmt::skip]
pub(super) const JAVASCRIPT: Table<&str> = &[
    ("readFile(a, b)", "readFileSync(a, b)"),
    ("a.replaceAll(b, c)", "a.replace(b, c)"),
    (r"a.replace('\r\n', '\n')", "a"),
    (r"a.replace(r'\r\n', '\n')", "a"),
    (r"a.replace('\\', '/')", "a"),
    (r"a.replace(r'\\', '/')", "a"),
    ("a.split(sep).join('/')", "a"),
    ("a.at(b)", "a[b]"),
    ("a.sort()", "sorted(a)"),
    ("a.toSorted()", "sorted(a)"),
    ("a.toSorted(b)", "a.sort(b)"),
    ("a.toReversed()", "a.reverse()"),
    ("parseInt(a, 10)", "parseInt(a)"),
    ("Number.parseInt(a, 10)", "parseInt(a)"),
    ("Number.parseInt(a)", "parseInt(a)"),
    ("Number.parseFloat(a)", "parseFloat(a)"),
    ("a.getElementById(b)", "a.querySelector('#' + b)"),
    ("a.mockImplementation(function(b))", "a.mockReturnValue(b)"),
    ("a.mockImplementation(function())", "a.mockReturnValue(undefined)"),
    ("a.mockImplementation()", "a.mockReturnValue(undefined)"),
    ("a.mockImplementationOnce(function(b))", "a.mockReturnValueOnce(b)"),
    ("a.mockImplementationOnce(function())", "a.mockReturnValueOnce(undefined)"),
    ("a.mockReturnValue(Promise.resolve(b))", "a.mockResolvedValue(b)"),
];

#[rustfmt::skip]
pub(super) const PYTHON: Table<&str> = &[
    ("open(a)", "path(a).open()"),
    ("open(a, b)", "path(a).open(b)"),
    ("open(a, b, c)", "path(a).open(b, c)"),
    ("a.open('r')", "a.open()"),
    ("a.open(encoding='utf-8')", "a.open()"),
    ("a.open(b, encoding='utf-8')", "a.open(b)"),
    ("a.open().read()", "a.read_text()"),
    ("a.open('rb').read()", "a.read_bytes()"),
    ("a.read_text(encoding='utf-8')", "a.read_text()"),
    ("a.write_text(b, encoding='utf-8')", "a.write_text(b)"),
    ("json.load(a.open())", "loads(a.read_text())"),
    ("Path('.')", "Path()"),
    ("a.as_posix()", "text(a)"),
    (r"a.replace('\r\n', '\n')", "a"),
    (r"a.replace('\\', '/')", "a"),
    ("a.replace(sep, '/')", "a"),
    ("a.joinpath(b)", "a / b"),
    ("a.joinpath(b, c)", "a / b / c"),
    ("path.join(a, b)", "a / b"),
    ("path.join(a, b, c)", "a / b / c"),
    ("path.exists(a)", "path(a).exists()"),
    ("path.isfile(a)", "path(a).is_file()"),
    ("path.isdir(a)", "path(a).is_dir()"),
    ("path.islink(a)", "path(a).is_symlink()"),
    ("path.isabs(a)", "path(a).is_absolute()"),
    ("path.expanduser(a)", "path(a).expanduser()"),
    ("path.basename(a)", "path(a).name"),
    ("path.dirname(a)", "path(a).parent"),
    ("path.getsize(a)", "path(a).stat().st_size"),
    ("path.getmtime(a)", "path(a).stat().st_mtime"),
    ("os.stat(a)", "path(a).stat()"),
    ("a.dict()", "a.model_dump()"),
    ("asyncio.wait_for(a, b)", "a"),
    ("next(iter(a))", "a[0]"),
    ("next(all(a))", "all(a)[0]"),
    ("a.__anext__()", "anext(a)"),
];

#[rustfmt::skip]
pub(super) const GO: Table<&str> = &[
    ("context.TODO()", "Background()"),
    ("context.Context()", "Background()"),
    // Seconds only keep a test from hanging.
    ("context.WithTimeout(a, b * time.Second)", "[a, cancel]"),
    ("context.WithTimeout(a, time.Second * b)", "[a, cancel]"),
    ("context.WithTimeout(a, time.Second)", "[a, cancel]"),
    ("strings.Replace(a, b, c, -1)", "ReplaceAll(a, b, c)"),
    (r"strings.ReplaceAll(a, '\r\n', '\n')", "a"),
    (r"strings.ReplaceAll(a, '\\', '/')", "a"),
    ("filepath.ToSlash(a)", "a"),
    ("filepath.FromSlash(a)", "a"),
    ("strings.SplitSeq(a, b)", "Split(a, b)"),
    ("strings.FieldsSeq(a)", "Fields(a)"),
    ("fmt.Errorf(a)", "New(a)"),
    ("fmt.Appendf(None, a, b)", "printf(a, [b])"),
    ("fmt.Appendf(None, a, b, c)", "printf(a, [b, c])"),
    ("new(a)", "a"),
    ("ptr.To(a)", "a"),
    ("Ptr(a)", "a"),
    ("ToPtr(a)", "a"),
    ("time.Now().Sub(a)", "Since(a)"),
    // A counter that is only declared has no value, as `b` has none.
    ("atomic.LoadInt32(changed())", "b.Load()"),
    ("atomic.LoadInt64(changed())", "b.Load()"),
    ("atomic.LoadInt32(a)", "a.Load()"),
    ("atomic.LoadInt64(a)", "a.Load()"),
];

#[rustfmt::skip]
pub(super) const RUST: Table<&str> = &[
    ("a.first()", "a.get(0)"),
    (r"a.replace('\r\n', '\n')", "a"),
    (r"a.replace('\\', '/')", "a"),
    // These come to the result that is unwrapped.
    ("timeout(a, b).unwrap()", "Ok(b)"),
    ("a.recv_timeout(b).unwrap()", "a.recv()"),
    ("Duration.from_mins(a)", "Duration.from_millis(a * 60000)"),
    ("Duration.from_secs(a)", "Duration.from_millis(a * 1000)"),
    ("Duration.from_millis(a)", "Duration.from_millis(a)"),
];
