//! The Model Context Protocol on standard input and output.

use std::sync::Arc;

use anyhow::{Context, Result};
use rmcp::handler::server::wrapper::Parameters;
use rmcp::{ServerHandler, ServiceExt, tool, tool_handler, tool_router};
use schemars::JsonSchema;
use serde::Deserialize;

/// A call of a tool.
pub enum Question {
    Rules,
    Check(Check),
    Explain(Explain),
    Extract(Extract),
    Move(Move),
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Check {
    /// Judge the commits since this branch or commit, in place of the uncommitted work.
    pub base: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Explain {
    /// A rule, such as `complexity`, or a function's place, such as `src/app.py:40`.
    pub topic: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Extract {
    /// The file and the lines of whole statements, such as `src/app.py:40-52`.
    pub place: String,
    /// The name of the new function.
    pub name: String,
    /// Make a plain function, even where a method would be usual.
    #[serde(default)]
    pub function: bool,
    /// Only show the change.
    #[serde(default)]
    pub diff: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Move {
    /// The file that declares them.
    pub file: String,
    /// The functions, types or constants to move.
    pub names: Vec<String>,
    /// The file to move them to, which may be new.
    pub to: String,
    /// Only show the change.
    #[serde(default)]
    pub diff: bool,
}

type Answerer = dyn Fn(Question) -> Result<String> + Send + Sync;

struct Server(Arc<Answerer>);

#[tool_router]
impl Server {
    /// The limits and rules that changes to this repository must keep. Read them before writing code.
    #[tool(annotations(read_only_hint = true))]
    fn rules(&self) -> Result<String, String> {
        self.answer(Question::Rules)
    }

    /// Says whether the uncommitted work made the code or its tests worse, and how to mend it.
    #[tool(annotations(read_only_hint = true))]
    fn check(&self, Parameters(check): Parameters<Check>) -> Result<String, String> {
        self.answer(Question::Check(check))
    }

    /// Explains a rule, or the complexity of a function decision by decision.
    #[tool(annotations(read_only_hint = true))]
    fn explain(&self, Parameters(explain): Parameters<Explain>) -> Result<String, String> {
        self.answer(Question::Explain(explain))
    }

    /// Makes a function or method of some lines without changing behaviour, or says why it cannot.
    #[tool(annotations(read_only_hint = false, destructive_hint = false))]
    fn extract(&self, Parameters(extract): Parameters<Extract>) -> Result<String, String> {
        self.answer(Question::Extract(extract))
    }

    /// Moves declarations to another file without changing behaviour, or says why it cannot.
    #[tool(
        name = "move",
        annotations(read_only_hint = false, destructive_hint = false)
    )]
    fn move_to(&self, Parameters(request): Parameters<Move>) -> Result<String, String> {
        self.answer(Question::Move(request))
    }

    fn answer(&self, question: Question) -> Result<String, String> {
        (self.0)(question).map_err(|error| format!("{error:#}"))
    }
}

#[tool_handler(name = "sprag")]
impl ServerHandler for Server {}

/// Returns when the client closes standard input.
pub fn serve(answer: impl Fn(Question) -> Result<String> + Send + Sync + 'static) -> Result<()> {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_time().build()?.block_on(async {
        let started = Server(Arc::new(answer)).serve(rmcp::transport::stdio());
        let running = started.await.context("no MCP client on standard input")?;
        running.waiting().await?;
        Ok(())
    })
}
