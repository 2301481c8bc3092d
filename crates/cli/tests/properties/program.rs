//! Random programs that can be written in any language and layout.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::{Index, select};

pub type Files = BTreeMap<String, String>;

/// Its first function is always over the limit of complexity.
#[derive(Clone, Debug)]
pub struct Program {
    dialect: &'static Dialect,
    layout: Layout,
    functions: Vec<Function>,
}

#[derive(Clone, Debug)]
struct Function {
    file: u8,
    name: String,
    parameter: &'static str,
    /// Each with the number that it compares with.
    decisions: Vec<(Decision, u16)>,
}

#[derive(Clone, Copy, Debug)]
pub enum Decision {
    If,
    Either,
    While,
    For,
}

#[derive(Clone, Copy, Debug, Default)]
struct Layout {
    tabs: bool,
    crlf: bool,
    comments: bool,
    /// Each call's argument has a line of its own.
    wrapped: bool,
}

/// A change of everything but what the code does.
#[derive(Clone, Debug, Default)]
pub struct Disguise {
    layout: Layout,
    /// For each function: its new file, and whether it and its parameter get new names.
    fates: Vec<(u8, bool, bool)>,
}

/// Templates in which `$` is the parameter, `#` a number and `@` the function's name.
#[derive(Debug)]
struct Dialect {
    extension: &'static str,
    comment: &'static str,
    head: &'static str,
    /// In the order of [`Decision`].
    decisions: [&'static str; 4],
    tail: &'static str,
}

static DIALECTS: [Dialect; 3] = [
    Dialect {
        extension: "py",
        comment: "#",
        head: "def @($):\n",
        decisions: [
            "\tif $ > #:\n\t\treport(<#>)\n",
            "\t$ = check(<#>) or $\n",
            "\twhile $ < #:\n\t\t$ = step(<$>)\n",
            "\tfor item in items(<#>):\n\t\treport(<item>)\n",
        ],
        tail: "\treturn $\n",
    },
    Dialect {
        extension: "ts",
        comment: "//",
        head: "export function @($: number) {\n",
        decisions: [
            "\tif ($ > #) {\n\t\treport(<#>);\n\t}\n",
            "\t$ = check(<#>) || $;\n",
            "\twhile ($ < #) {\n\t\t$ = step(<$>);\n\t}\n",
            "\tfor (const item of items(<#>)) {\n\t\treport(<item>);\n\t}\n",
        ],
        tail: "\treturn $;\n}\n",
    },
    Dialect {
        extension: "rs",
        comment: "//",
        head: "pub fn @(mut $: u32) -> u32 {\n",
        decisions: [
            "\tif $ > # {\n\t\treport(<#>);\n\t}\n",
            "\treport(check(<#>) || done($));\n",
            "\twhile $ < # {\n\t\t$ = step(<$>);\n\t}\n",
            "\tfor item in items(<#>) {\n\t\treport(<item>);\n\t}\n",
        ],
        tail: "\t$\n}\n",
    },
];

pub fn decision() -> impl Strategy<Value = Decision> {
    select(&[
        Decision::If,
        Decision::Either,
        Decision::While,
        Decision::For,
    ])
}

fn layout() -> impl Strategy<Value = Layout> {
    any::<[bool; 4]>().prop_map(|[tabs, crlf, comments, wrapped]| Layout {
        tabs,
        crlf,
        comments,
        wrapped,
    })
}

pub fn program() -> impl Strategy<Value = Program> {
    let body = |fewest| {
        (
            0..3_u8,
            prop::collection::vec((decision(), 0..999_u16), fewest..24),
        )
    };
    let bodies = (body(10), prop::collection::vec(body(0), 0..6));
    (0..DIALECTS.len(), layout(), bodies).prop_map(|(dialect, layout, (first, rest))| {
        let bodies = [first].into_iter().chain(rest).enumerate();
        let functions = bodies.map(|(number, (file, decisions))| Function {
            file,
            name: format!("work{number}"),
            parameter: "value",
            decisions,
        });
        Program {
            dialect: &DIALECTS[dialect],
            layout,
            functions: functions.collect(),
        }
    })
}

pub fn disguise() -> impl Strategy<Value = Disguise> {
    let fates = prop::collection::vec((0..6_u8, any::<bool>(), any::<bool>()), 0..7);
    (layout(), fates).prop_map(|(layout, fates)| Disguise { layout, fates })
}

impl Program {
    pub fn disguised(&self, disguise: &Disguise) -> Self {
        let mut program = self.clone();
        program.layout = disguise.layout;
        for (function, fate) in program.functions.iter_mut().zip(&disguise.fates) {
            function.file = fate.0;
            if fate.1 {
                function.name = function.name.replace("work", "task");
            }
            if fate.2 {
                function.parameter = "amount";
            }
        }
        program
    }

    /// Gives the offender's name.
    pub fn add_to_offender(&mut self, decision: Decision, at: Index) -> String {
        let Function {
            name, decisions, ..
        } = &mut self.functions[0];
        decisions.insert(at.index(decisions.len() + 1), (decision, 999));
        name.clone()
    }

    pub fn files(&self) -> Files {
        let mut files = Files::new();
        for function in &self.functions {
            let path = format!("src/part{}.{}", function.file, self.dialect.extension);
            *files.entry(path).or_default() +=
                &self.layout.apply(&self.write(function), self.dialect);
        }
        files
    }

    fn write(&self, function: &Function) -> String {
        let mut text = self.dialect.head.replace('@', &function.name);
        for &(decision, number) in &function.decisions {
            text += &self.dialect.decisions[decision as usize].replace('#', &number.to_string());
        }
        (text + self.dialect.tail).replace('$', function.parameter)
    }
}

impl Layout {
    fn apply(self, text: &str, dialect: &Dialect) -> String {
        let remark = format!(" {} if not, or while\n\n", dialect.comment);
        let choices = [
            ("(<", self.wrapped, ["(", "(\n\t\t\t"]),
            (">)", self.wrapped, [")", ",\n\t\t)"]),
            ("\n", self.comments, ["\n", &remark]),
            ("\t", self.tabs, ["    ", "\t"]),
            ("\n", self.crlf, ["\n", "\r\n"]),
        ];
        choices
            .iter()
            .fold(text.to_owned(), |text, (mark, chosen, spellings)| {
                text.replace(mark, spellings[usize::from(*chosen)])
            })
    }
}
