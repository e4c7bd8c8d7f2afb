//! Turns class files into firmware.
//!
//! ```text
//! source -> link -> (reach <-> snapshot) -> dispatch -> contents -> layout -> firmware
//! ```
//!
//! The same inputs give the same bytes: no time, path, locale or thread timing reaches the output.

pub mod api;
pub mod app_image;
mod assertions;
mod catalog;
pub mod classpath;
mod contents;
pub mod debug;
mod dispatch;
mod economy;
mod error;
pub mod explain;
pub mod files;
pub mod firmware;
mod frames;
mod heat;
pub mod jdk;
mod layout;
mod main_class;
mod natives;
mod newer_api;
mod objects;
mod open;
pub mod overlay;
pub mod profile;
mod program;
mod reach;
pub mod record;
mod side_table;
pub mod snapshot;
pub mod source;
mod view;
pub mod watch;
mod well_known;

pub use assertions::Assertions;
pub use error::BuildError;
pub use ibrik_compiler::{Dispatch, Goal};
pub use main_class::main_classes;
pub use open::OpenPackages;

/// What a program can find by reflection.
pub mod reflection {
    pub use crate::reach::reflection::{Options, Pattern, Scope};
}

use classpath::ClassPath;
use contents::Contents;
use firmware::Kernel;
use ibrik_compiler::Options;
use ibrik_compiler::backend::output::Symbol;
use ibrik_image::Span;
use ibrik_image::kernel::Service;
use ibrik_runtime_core::link::Universe;
use jdk::Jdk;
use profile::Profiling;
use program::Program;
use record::cache::Cache;
use source::Sources;
use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{env, iter, panic, thread};

/// Loading, initializing and compiling all recurse as deeply as the program nests.
const STACK_BYTES: usize = 256 << 20;

pub struct Request<'a> {
    pub jdk: &'a Jdk,
    pub class_path: Arc<ClassPath>,
    /// As the user wrote it, with dots or slashes.
    pub main_class: &'a str,
    pub kernel: &'a Kernel,
    /// Takes its place if the program turns out to use devices.
    pub kernel_with_drivers: &'a Kernel,
    /// What [`firmware::Kernel::natives`] gives for that kernel.
    pub natives: &'a str,
    /// For an open world, which takes that kernel as both.
    pub open: Option<&'a OpenPackages>,
    pub dispatch: Dispatch,
    pub goal: Goal,
    pub profiling: Profiling<'a>,
    pub reflection: &'a reflection::Options,
    pub assertions: &'a Assertions,
    /// Compiles the application's own classes for a debugger, not for speed.
    pub debuggable: bool,
    pub includes: snapshot::Includes,
    /// Makes every warning an error.
    pub strict: bool,
    /// The folder that keeps compiled methods between builds.
    pub cache: Option<&'a Path>,
    /// Called from several threads.
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Analyzing { methods: usize },
    Compiling { done: usize, total: usize },
}

pub struct Built {
    /// The one of the request that the image is for, less what it does not call.
    pub kernel: Kernel,
    /// Sealed, with an empty launch section and no kernel checksum.
    pub image: Vec<u8>,
    /// In the order of their addresses.
    pub symbols: Vec<CodeSymbol>,
    /// Whether the image is for [`Request::kernel_with_drivers`].
    pub uses_devices: bool,
    pub warnings: Vec<String>,
    pub explanation: explain::Explanation,
    pub timings: Timings,
}

pub struct Timings {
    pub analysis: Duration,
    pub compilation: Duration,
    pub layout: Duration,
    pub methods: usize,
    /// How many of them came from the cache.
    pub reused: usize,
}

/// A compiled method or a dispatch stub.
#[derive(Clone)]
pub struct CodeSymbol {
    /// Such as `java.lang.String.indexOf(int, int)`.
    pub name: String,
    pub span: Span,
}

pub fn build(request: &Request) -> Result<Built, BuildError> {
    on_large_stack(1, || build_here(request)).remove(0)
}

fn build_here(request: &Request) -> Result<Built, BuildError> {
    let isa = request.kernel.isa();
    let mut start = Instant::now();
    let mut lap = || std::mem::replace(&mut start, Instant::now()).elapsed();
    let mut program = close_world(request)?;
    let mut warnings = program.reach.warnings(&program.universe);
    if request.strict && !warnings.is_empty() {
        return Err(BuildError::Strict(warnings));
    }
    warnings.extend(request.class_path.duplicates_warning(program.application_classes()));
    warnings.extend(program.follow(request.profiling));
    let Request { dispatch, goal, .. } = *request;
    let options = Options { isa, dispatch, goal, verify: cfg!(debug_assertions) };
    let (analysis, cache) = (lap(), open_cache(request, &options));
    let contents = Contents::collect(&mut program, options, cache.as_ref(), request.progress)?;
    let (methods, reused, compilation) =
        (contents.methods.len(), cache.map_or(0, Cache::close), lap());
    let uses_devices = program.reach.methods.iter().any(|(method, reached)| {
        reached.why.is_some() && program.universe[method].service == Some(Service::Device)
    });
    let kernel = if uses_devices { request.kernel_with_drivers } else { request.kernel };
    let kernel = kernel.trimmed(&contents.entries_of(kernel.info()));
    let image = layout::lay_out(&program, &contents, kernel.info(), &request.jdk.version)?;
    let symbols = code_symbols(&program, &image.places);
    let timings = Timings { analysis, compilation, layout: lap(), methods, reused };
    let explanation = explain::Explanation { program, contents, places: image.places, options };
    Ok(Built { kernel, image: image.bytes, symbols, uses_devices, warnings, explanation, timings })
}

fn open_cache(request: &Request, options: &Options) -> Option<Cache> {
    // Code that counts has the numbers of methods in it.
    let folder = request.cache.filter(|_| !matches!(request.profiling, Profiling::Count))?;
    let program = env::current_dir().unwrap_or_default().join(request.main_class);
    Cache::open(folder, program.as_os_str().as_encoded_bytes(), options)
}

fn close_world(request: &Request) -> Result<Program, BuildError> {
    let sources = Sources::new(request.jdk, request.class_path.clone(), request.main_class)?;
    let mut sources = sources.with_natives(request.natives);
    let open = request.open.map(|packages| sources.open(packages)).transpose()?;
    let (trouble, modules) = (sources.trouble(), sources.modules());
    let program = Universe::new(Box::new(sources))
        .map_err(|error| BuildError::Library(error.to_string()))
        .and_then(|mut universe| {
            main_class::prepare(&mut universe, &request.class_path, request.main_class)?;
            Program::analyze(universe, modules, request, open)
        });
    // A file that could not be read is the cause of whatever else went wrong.
    trouble.check()?;
    program
}

fn code_symbols(program: &Program, places: &layout::Places) -> Vec<CodeSymbol> {
    let name = |symbol: Symbol| match symbol {
        Symbol::Method(method) => Some(program.universe.display_method(method)),
        Symbol::DispatchStub(selector) => {
            let method = program.reach.selectors[selector.index()].link.method;
            Some(format!("dispatch of {}", program.universe.display_method(method)))
        }
        _ => None,
    };
    let mut symbols: Vec<CodeSymbol> = (places.iter())
        .filter_map(|(&symbol, &(_, span))| Some(CodeSymbol { name: name(symbol)?, span }))
        .collect();
    symbols.sort_by(|a, b| (a.span.start, &a.name).cmp(&(b.span.start, &b.name)));
    symbols
}

/// Runs `work` on that many threads at once, and gives what each returns.
fn on_large_stack<T: Send>(threads: usize, work: impl Fn() -> T + Sync) -> Vec<T> {
    thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, &work);
        let running: Vec<_> =
            (0..threads).map(spawn).map(|it| it.expect("a thread starts")).collect();
        running
            .into_iter()
            .map(|it| it.join().unwrap_or_else(|why| panic::resume_unwind(why)))
            .collect()
    })
}

/// Gives what `work` makes of each item, in their order. It is told the item's index too.
fn on_all_cores<T: Copy + Sync, R: Send>(
    items: &[T],
    work: impl Fn(usize, T) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let taken = iter::repeat_with(|| next.fetch_add(1, Relaxed));
        Vec::from_iter(taken.map_while(|at| Some((at, work(at, *items.get(at)?)))))
    };
    let workers = thread::available_parallelism().map_or(1, NonZero::get).min(items.len());
    let done = BTreeMap::from_iter(on_large_stack(workers, take_turns).into_iter().flatten());
    done.into_values().collect()
}
