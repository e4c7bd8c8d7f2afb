//! `ibrik test`.

use crate::boards;
use crate::connection::Target;
use crate::options::Options;
use crate::output::{self, OutputFile};
use crate::program::{self, Program};
use crate::project::{self, Scope};
use crate::testing::{self, Log, console, xml};
use anyhow::{Result, anyhow, ensure};
use clap::{Arg, Args};
use ibrik_boards::Description;
use ibrik_builder::classpath::ClassPath;
use ibrik_builder::firmware::LaunchOptions;
use ibrik_builder::jdk::Jdk;
use ibrik_junit::{Fate, Plan, Selection};
use std::mem;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Debug, Args)]
#[command(mut_args = reword, override_usage = "ibrik test [OPTIONS] [-cp PATH] [FILTER...]")]
pub struct Test {
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit_xml: Option<PathBuf>,
    /// Run only tests that have one of these tags, or JUnit 4 categories
    #[arg(long, value_name = "TAG", value_delimiter = ',')]
    tag: Vec<String>,
    /// Leave out tests that have one of these
    #[arg(long, value_name = "TAG", value_delimiter = ',')]
    exclude_tag: Vec<String>,
    /// Print the names of the tests, and run none
    #[arg(long)]
    list: bool,
    /// Print what every test writes, as it comes
    #[arg(long)]
    show_output: bool,
    #[command(flatten)]
    options: Options,
}

/// The options are those of `run`, with filters where it has a program and its arguments.
fn reword(option: Arg) -> Arg {
    match option.get_id().as_str() {
        "name" => (option.value_name("FILTER").required(false))
            .default_value("")
            .hide_default_value(true)
            .help("Run only tests with this in `package.Class.method`; `*` is any text"),
        "board" => option.help("The boards, joined by commas, or `all` [default: the first]"),
        "timeout" => option.help("Fail a test or fixture that takes longer [default: 30]"),
        "arguments" | "enable_assertions" | "stats" | "vcd" | "heap_dump" | "sample"
        | "profile_out" => option.hide(true),
        _ => option,
    }
}

pub fn perform(mut test: Test) -> Result<ExitCode> {
    test.options.program.enable_assertions = true;
    let Options { program: options, launch, emulation, stats, profile_out, .. } = &test.options;
    ensure!(
        stats.is_none()
            && profile_out.is_none()
            && emulation.heap_dump.is_none()
            && emulation.sample.is_none()
            && emulation.vcd.is_none()
            && !options.jar,
        "`ibrik test` takes none of -jar, --stats, --vcd, --sample, --profile-out and --heap-dump\n  \
         help: give jars to -cp, and the others to `ibrik run`"
    );
    let boards = chosen_boards(options.board.as_deref())?;
    let xml_file = test.junit_xml.as_deref().map(OutputFile::check).transpose()?;
    let mut launch = launch.over(LaunchOptions::default());
    let first = Some(options.name.to_string_lossy().into_owned()).filter(|it| !it.is_empty());
    let selection = Selection {
        filters: first.into_iter().chain(mem::take(&mut launch.arguments)).collect(),
        tags: test.tag.clone(),
        excluded_tags: test.exclude_tag.clone(),
    };

    let jdk = Jdk::locate(options.jdk.as_deref())?;
    let entries = project::class_path(options.class_path.as_deref(), &jdk, Scope::Test)?;
    let mut class_path = ClassPath::open(entries)?;
    let plan = ibrik_junit::prepare(&mut class_path, &selection)?;
    options.additions.classes.add_to(&mut class_path);
    options.files.add_to(&mut class_path, &boards)?;
    if plan.cases.is_empty() {
        return Err(no_tests(&plan, &class_path));
    }
    if test.list {
        let names = (0..plan.cases.len()).map(|case| testing::name(&plan, case) + "\n");
        return output::report(names.collect::<String>()).map(|()| ExitCode::SUCCESS);
    }

    let targets = boards.iter().map(|board| Target::choose(board, emulation));
    let targets = targets.collect::<Result<Vec<_>>>()?;
    let (class_path, mut runs) = (Arc::new(class_path), Vec::new());
    for (board, target) in boards.into_iter().zip(targets) {
        let mut log = Log::new(&plan, board.name, test.show_output);
        if plan.cases.iter().any(|case| case.fate == Fate::Runs) {
            let main = ibrik_junit::MAIN_CLASS;
            let program = Program::generated(options, board, &class_path, main);
            let (mut firmware, _) = program.for_launch(&launch).load()?;
            program::set_launch(&mut firmware, board, &launch)?;
            let limit = emulation.timeout.unwrap_or(DEFAULT_TIMEOUT);
            testing::drive(&target, &firmware, limit, &mut log)?;
        }
        runs.push(log.finish()?);
    }
    xml_file.iter().try_for_each(|file| file.write(xml::document(&runs).as_bytes()))?;
    output::report(console::summary(&runs, plan.unselected))?;
    let has_failed = runs.iter().flat_map(|run| &run.entries).any(|it| it.has_failed());
    Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn chosen_boards(names: Option<&str>) -> Result<Vec<&'static Description>> {
    match names {
        None => Ok(vec![&ibrik_boards::ALL[0]]),
        Some("all") => Ok(ibrik_boards::ALL.iter().collect()),
        Some(names) => names.split(',').map(|name| boards::find(name.trim())).collect(),
    }
}

fn no_tests(plan: &Plan, class_path: &ClassPath) -> anyhow::Error {
    let help = match class_path.missing() {
        _ if plan.unselected > 0 => {
            return anyhow!(
                "no tests match: the filters and tags leave out all {}\n  \
                 help: `ibrik test --list` prints their names",
                plan.unselected
            );
        }
        [entry, ..] => format!("the class path names {}, which does not exist", entry.display()),
        [] => "give -cp the folder or jar of classes with @Test methods, and JUnit's jars".into(),
    };
    anyhow!("no tests were found\n  searched: {class_path}\n  help: {help}")
}
