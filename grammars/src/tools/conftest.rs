//! How a `conftest.py` keeps tests from running or from failing.

/// The start of the names of the lists of files that pytest leaves out.
pub const COLLECT_IGNORE: &str = "collect_ignore";

/// Statements that end or skip a run when they stand at the top level, as a regular expression.
pub const CONFTEST_EXITS: &str = r"\b(skip|importorskip|_?exit)\(|SystemExit|__test__";

/// Hooks, and a regular expression for those of their statements that do harm. Statements are
/// written without spaces, except between two words.
pub const PYTEST_HOOKS: &[(&str, &str)] = &[
    (
        "pytest_collection_modifyitems pytest_collection_finish pytest_itemcollected pytest_generate_tests",
        r"(?i)skip|xfail|deselected|items\.(remove|pop|clear)\(|^del |items(\[[^=]*\])?=(\[|list\(filter|filter|\w+$|\w+\[)|\.(obj|_obj|runtest)=",
    ),
    (
        "pytest_ignore_collect pytest_pyfunc_call pytest_runtest_protocol pytest_runtestloop \
         pytest_pycollect_makeitem pytest_collection pytest_cmdline_main",
        r"^return\b ?([^FN(]|\([^y])|\b(skip|xfail)\(|force_result",
    ),
    (
        "pytest_runtest_setup pytest_runtest_call pytest_runtest_teardown pytest_runtest_makereport \
         pytest_runtest_logreport pytest_report_teststatus pytest_make_collect_report pytest_pyfunc_call",
        r"(?i)\b(skip|skipif|xfail)\b|\.(outcome|excinfo|wasxfail|obj|runtest)=[^=]|force_result|^except\b",
    ),
    (
        "pytest_sessionfinish pytest_sessionstart pytest_unconfigure pytest_configure \
         pytest_terminal_summary pytest_load_initial_conftests",
        r"\.(exitstatus|testsfailed)=[^=]|\b_?exit\(0?\)|returncode=0|option\.(keyword|markexpr|deselect|ignore|ignore_glob|collectonly|cov_fail_under)(=[^=]|\.|\+)|^args(\[|\.|\+)",
    ),
];
