//! The command: files in, one rendering of the report out.

use std::error::Error;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use clap::{Parser, ValueEnum};
use plansift::input::{self, MAX_BYTES, Refusal};
use plansift::present::{cards, summary};
use plansift::report::{Code, Detail, NoticeKind, Report, Text};
use plansift::review::{Plans, Source};
use plansift::{render, share};

/// Shows the rules that really change in a Terraform or OpenTofu plan, and the traffic that they open or close.
#[derive(Parser)]
#[command(
    version,
    after_help = "Make a plan's JSON with: terraform plan -out tfplan && terraform show -json tfplan > plan.json"
)]
struct Arguments {
    /// Plan JSON files, or folders of them. Standard input if there is none, or for "-"
    files: Vec<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Where the app is hosted, for --format link
    #[arg(long, value_name = "URL", required_if_eq("format", "link"))]
    base_url: Option<String>,
    /// The offline page, dist/plansift.html, for --format html
    #[arg(long, value_name = "FILE", required_if_eq("format", "html"))]
    viewer: Option<PathBuf>,
    /// Exit with 0 for nothing but proven noise, 2 for changes and 1 for an error
    #[arg(long)]
    detailed_exitcode: bool,
    /// Exit with 3 if this finding is raised. Repeat it, or separate codes with commas
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = PossibleValuesParser::new(Code::KEYS))]
    fail_on: Vec<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Markdown,
    Json,
    Link,
    Html,
}

type Loaded = (String, Result<Vec<u8>, Refusal>);

fn main() -> ExitCode {
    let status = match Arguments::try_parse() {
        Ok(arguments) => run(&arguments).unwrap_or_else(|error| {
            complain(error);
            1
        }),
        // clap's own status for a usage error is 2, which here means that there are changes.
        Err(error) => {
            _ = error.print();
            u8::from(error.use_stderr())
        }
    };
    ExitCode::from(status)
}

fn complain(message: impl std::fmt::Display) {
    _ = writeln!(io::stderr(), "plansift: {}", Text::sentence(format_args!("{message}")));
}

fn run(arguments: &Arguments) -> Result<u8, Box<dyn Error>> {
    let mut files = Vec::new();
    match &arguments.files[..] {
        [] if io::stdin().is_terminal() => {
            return Err("Name a plan's JSON file, or pipe it in. See plansift --help.".into());
        }
        [] => load(Path::new("-"), &mut files),
        paths => paths.iter().for_each(|path| load(path, &mut files)),
    }
    let sources: Vec<_> =
        files.iter().map(|(name, bytes)| Source::new(name, bytes.as_deref().map_err(Refusal::clone))).collect();
    let plans = Plans::read(&sources);
    let report = match arguments.format {
        Format::Text | Format::Markdown => plans.report(Detail::Brief),
        Format::Json => plans.report(Detail::Full),
        Format::Link => plans.report_to_share(Detail::Brief),
        Format::Html => plans.report_to_share(Detail::Full),
    };
    report.refused.iter().for_each(|refused| complain(format_args!("{}: {}", refused.name, refused.message)));
    if report.plans.is_empty() {
        return Ok(1);
    }
    match io::stdout().write_all(output(arguments, &report)?.as_bytes()).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(status(arguments, &report)),
    }
}

fn output(arguments: &Arguments, report: &Report) -> Result<String, Box<dyn Error>> {
    Ok(match arguments.format {
        Format::Text => render::text(
            report,
            io::stdout().is_terminal() && anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never,
        ),
        Format::Markdown => render::markdown(report),
        Format::Json => render::json(report),
        Format::Link => {
            let link = share::link(report, arguments.base_url.as_deref().unwrap_or_default(), None)?;
            if link.len() > share::COMFORTABLE_LINK {
                complain(format_args!(
                    "The link has {} characters, which chat may cut. --format html has no such limit.",
                    link.len()
                ));
            }
            link + "\n"
        }
        Format::Html => {
            let path = arguments.viewer.as_deref().unwrap_or(Path::new(""));
            share::save(report, &fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?)?
        }
    })
}

fn status(arguments: &Arguments, report: &Report) -> u8 {
    let raised = |code: &&String| {
        report.sections().flat_map(|section| &section.findings).any(|finding| finding.code.key() == *code)
    };
    let gated: Vec<_> = arguments.fail_on.iter().filter(raised).collect();
    gated.iter().for_each(|code| complain(format_args!("The plan has the finding {code}.")));
    let errored = report.plans.iter().flat_map(|plan| &plan.notices).any(|notice| notice.kind == NoticeKind::Errored);
    match arguments.detailed_exitcode {
        detailed if !report.refused.is_empty() || (detailed && errored) => 1,
        _ if !gated.is_empty() => 3,
        true if summary::summary(report, &cards::cards(report)).has_changes => 2,
        _ => 0,
    }
}

fn load(path: &Path, files: &mut Vec<Loaded>) {
    let (name, count) = (path.display().to_string(), files.len());
    if name == "-" {
        files.push(("standard input".to_owned(), read(io::stdin(), 0)));
    } else if !path.is_dir() {
        let opened = File::open(path).and_then(|file| Ok((file.metadata()?.len(), file))).map_err(inaccessible);
        files.push((name, opened.and_then(|(size, file)| read(file, size))));
    } else if let Err(error) = load_folder(path, files) {
        files.push((name, Err(inaccessible(error))));
    } else if files.len() == count {
        files.push((name, Err(Refusal::EmptyFolder)));
    }
}

#[expect(clippy::disallowed_methods, reason = "not part of the page")]
fn load_folder(folder: &Path, files: &mut Vec<Loaded>) -> io::Result<()> {
    let mut entries = fs::read_dir(folder)?.collect::<Result<Vec<_>, _>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries.iter().filter(|entry| !entry.file_name().to_string_lossy().starts_with('.')) {
        let (path, mut head) = (entry.path(), Vec::new());
        if entry.file_type()?.is_dir() {
            load_folder(&path, files)?;
        } else if path.is_file() {
            File::open(&path)?.take(input::HEAD_BYTES as u64).read_to_end(&mut head)?;
            if input::belongs_in_folder(&path.to_string_lossy(), &head) {
                load(&path, files);
            }
        }
    }
    Ok(())
}

fn read(source: impl Read, size: u64) -> Result<Vec<u8>, Refusal> {
    if size > MAX_BYTES {
        return Err(Refusal::TooLarge);
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    source.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(inaccessible)?;
    Ok(bytes)
}

fn inaccessible(error: io::Error) -> Refusal {
    Refusal::Inaccessible(error.kind().to_string())
}
