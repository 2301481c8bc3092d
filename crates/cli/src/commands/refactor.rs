//! `sprag extract` and `sprag move`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use sprag_engine::workspace::Workspace;
use sprag_gate::Side;
use sprag_refactor::{Edit, Extraction, FileEdit, Move, Refusal};
use sprag_report::plain;
use sprag_snapshot::paths;

use crate::output;

#[derive(clap::Args)]
pub struct ExtractArgs {
    /// Whole statements of one block of a function
    #[arg(value_name = "FILE:FROM-TO")]
    pub place: String,
    /// The name of the new function
    #[arg(long)]
    pub name: String,
    /// Make a plain function, even where a method would be usual
    #[arg(long)]
    pub function: bool,
    /// Print the change and write nothing
    #[arg(long)]
    pub diff: bool,
}

#[derive(clap::Args)]
pub struct MoveArgs {
    /// The file that declares them
    pub file: String,
    /// Functions, types or constants; a method is `Type.method` in Go and `Type::method` in Rust
    #[arg(value_name = "NAME", required = true)]
    pub names: Vec<String>,
    /// The file to move them to, which may be new
    #[arg(long, value_name = "PATH")]
    pub to: String,
    /// Print the change and write nothing
    #[arg(long)]
    pub diff: bool,
}

pub fn run_extract(args: ExtractArgs) -> Result<ExitCode> {
    report(extract(&args))
}

pub fn run_move(args: MoveArgs) -> Result<ExitCode> {
    report(move_to(&args))
}

/// A refusal is an answer, as a block is.
fn report(outcome: Result<String>) -> Result<ExitCode> {
    match outcome {
        Err(error) if error.is::<Refusal>() => {
            output::note(&plain(&format!("{error:#}")));
            Ok(ExitCode::FAILURE)
        }
        outcome => output::print(&outcome?).map(|()| ExitCode::SUCCESS),
    }
}

pub fn extract(args: &ExtractArgs) -> Result<String> {
    let malformed = || {
        format!(
            "`{}` is not FILE:FROM-TO, such as src/app.py:40-52",
            args.place
        )
    };
    let (file, lines) = args.place.rsplit_once(':').with_context(malformed)?;
    let (from, to) = lines.split_once('-').unwrap_or((lines, lines));
    let lines = from.parse().with_context(malformed)?..=to.parse().with_context(malformed)?;
    ensure!(*lines.start() > 0 && !lines.is_empty(), malformed());
    let site = Site::of(file)?;
    let extraction = Extraction {
        path: &site.path(file)?,
        lines,
        name: &args.name,
        as_function: args.function,
    };
    site.carry_out(args.diff, |side| sprag_refactor::extract(side, &extraction))
}

pub fn move_to(args: &MoveArgs) -> Result<String> {
    ensure!(!args.names.is_empty(), "name at least one declaration");
    let site = Site::of(&args.file)?;
    let request = Move {
        path: &site.path(&args.file)?,
        names: &args.names,
        to: &site.path(&args.to)?,
    };
    site.carry_out(args.diff, |side| {
        sprag_refactor::move_declarations(side, &request)
    })
}

/// The repository, or the plain folder, in which a command works.
struct Site {
    workspace: Workspace,
    root: PathBuf,
    /// What the command's paths start from.
    start: PathBuf,
}

impl Site {
    /// Advice gives paths from the root, and people give them from where they are.
    fn of(file: &str) -> Result<Self> {
        let workspace = Workspace::find(".")?.map_or_else(|| Workspace::folder("."), Ok)?;
        let root = workspace.root().canonicalize()?;
        let start = if Path::new(file).exists() {
            Path::new(".").canonicalize()?
        } else {
            root.clone()
        };
        ensure!(start.join(file).is_file(), "there is no file {file}");
        Ok(Self {
            workspace,
            root,
            start,
        })
    }

    /// From the root. No symbolic link leads out of it.
    fn path(&self, given: &str) -> Result<String> {
        let whole = self.start.join(given);
        let existing = whole
            .ancestors()
            .find(|it| it.symlink_metadata().is_ok())
            .unwrap_or(&whole);
        let real = existing
            .canonicalize()
            .with_context(|| format!("cannot read {given}"))?
            .join(whole.strip_prefix(existing)?);
        let inside = real
            .strip_prefix(&self.root)
            .ok()
            .and_then(|it| paths::join("", it.to_str()?));
        let is_tracked = |it: &String| !it.split('/').any(|part| part.eq_ignore_ascii_case(".git"));
        inside
            .filter(is_tracked)
            .with_context(|| format!("{given} is outside the files of {}", self.root.display()))
    }

    fn carry_out(
        &self,
        only_shows: bool,
        work: impl FnOnce(&Side) -> Result<Edit, Refusal>,
    ) -> Result<String> {
        let view = self.workspace.work_tree()?;
        let edit = work(&Side::new(&view));
        view.check()?;
        let edit = edit.context("refused, and no file was changed")?;
        let files = edit
            .files
            .iter()
            .map(|it| self.as_on_disk(it))
            .collect::<Result<Vec<_>>>()?;
        let edit = Edit { files, ..edit };
        if only_shows {
            return Ok(edit.diff());
        }
        self.write(&edit.files)?;
        Ok(plain(&edit.summary) + "\n")
    }

    /// Git may show a file with other line ends than it has, and does not show one that it ignores.
    fn as_on_disk(&self, file: &FileEdit) -> Result<FileEdit> {
        let on_disk = match fs::read(self.root.join(&file.path)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            read => Some(read.with_context(|| format!("cannot read {}", file.path))?),
        };
        file.over(on_disk)
            .context("refused, and no file was changed")
    }

    /// All the files or none.
    fn write(&self, files: &[FileEdit]) -> Result<()> {
        for (done, file) in files.iter().enumerate() {
            if let Err(error) =
                sprag_repo::write_atomically(self.root.join(&file.path), &file.after)
            {
                files[..done].iter().try_for_each(|it| self.restore(it))?;
                return Err(error);
            }
        }
        Ok(())
    }

    fn restore(&self, file: &FileEdit) -> Result<()> {
        let path = self.root.join(&file.path);
        match &file.before {
            Some(bytes) => sprag_repo::write_atomically(path, bytes),
            None => Ok(fs::remove_file(path)?),
        }
    }
}
