//! The program that a command line names, in any of its forms, and its way to a firmware.

use crate::cleanup::Scratch;
use crate::output::{self, OutputFile};
use crate::profile::{self, Tuning};
use crate::progress::ProgressBar;
use crate::project::{self, Project, Scope};
use crate::{boards, devices, options, signing, source};
use anyhow::{Context, Result, anyhow, bail, ensure};
use ibrik_boards::Description;
use ibrik_builder::classpath::ClassPath;
use ibrik_builder::explain::Explanation;
use ibrik_builder::firmware::{Firmware, LaunchOptions};
use ibrik_builder::jdk::Jdk;
use ibrik_builder::profile::Profiling;
use ibrik_builder::{Assertions, Dispatch, OpenPackages, Request, Timings, app_image};
use ibrik_image::launch::LaunchFlags;
use ibrik_signature::PublicKey;
use std::env;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

/// More than any board holds, so that no file is read without end.
const MAX_FIRMWARE_BYTES: u64 = 1 << 30;

pub struct Program<'a> {
    pub board: &'static Description,
    /// Whether a build is for a debugger.
    pub debuggable: bool,
    /// Those that the firmware will be launched with.
    launch: LaunchOptions,
    options: &'a options::Program,
    form: Form,
    has_counters: bool,
}

enum Form {
    /// In a project, an empty name is its main class.
    Class,
    Jar,
    Source,
    Firmware(Box<Firmware>),
    /// An open world with none of the program, which comes as an app.
    Host(OpenPackages),
    /// A class path, and the class that ibrik has added to it.
    Generated(Arc<ClassPath>, &'static str),
}

pub struct Classes {
    pub class_path: Arc<ClassPath>,
    /// As an internal name.
    pub main_class: String,
    /// Holds the classes that were compiled from source.
    folder: Option<Scratch>,
}

impl Classes {
    pub fn is_temporary(&self, entry: &Path) -> bool {
        self.folder.as_ref().is_some_and(|it| it.path() == entry)
    }
}

impl<'a> Program<'a> {
    /// Does only what is quick, and enough to know the board.
    pub fn open(options: &'a options::Program) -> Result<Program<'a>> {
        let chosen = options.board.as_deref().map(boards::find).transpose()?;
        let form = Form::of(options)?;
        let (debuggable, launch) = (options.debuggable, LaunchOptions::default());
        let Form::Firmware(firmware) = &form else {
            let board = chosen.unwrap_or(&ibrik_boards::ALL[0]);
            return Ok(Program { board, debuggable, launch, options, form, has_counters: false });
        };
        let name = options.name.display();
        let board =
            boards::of_firmware(firmware).with_context(|| format!("{name} cannot be run"))?;
        if let Some(chosen) = chosen.filter(|chosen| !boards::are_alike(chosen, board)) {
            let (built_for, argument) = (board.name, boards::argument(chosen));
            let chosen =
                if chosen.name == built_for { "what its file says now" } else { chosen.name };
            bail!(
                "{name} was built for the board {built_for}, not for {chosen}\n  \
                 help: leave out --board, or build the program again with --board {argument}"
            );
        }
        ensure!(
            !options.additions.is_printed && !options.additions.classes.agent,
            "{name} is already built, so --trace hal and tests cannot add to it\n  \
             help: give --trace hal to `ibrik build`, and that firmware always traces"
        );
        ensure!(
            options.dispatch.is_none()
                && options.jdk.is_none()
                && options.console.is_none()
                && !options.strict
                && !debuggable
                && options.assertions().next().is_none(),
            "{name} is already built, so -ea, --console, --debuggable, --dispatch, --jdk and --strict cannot change it\n  \
             help: give them to `ibrik build`"
        );
        ensure!(
            options.files.folder.is_none(),
            "{name} is already built, so --files cannot add to it\n  help: give it to `ibrik build`"
        );
        ensure!(
            options.data == Default::default(),
            "{name} is already built, so --charsets, --locales, --resources and --time-zones cannot add to it\n  \
             help: give them to `ibrik build`"
        );
        ensure!(
            options.open.packages().is_none()
                || firmware.launch().flags.contains(LaunchFlags::OPEN_WORLD),
            "{name} is already built, without --open-world\n  help: give the option to `ibrik build`"
        );
        ensure!(
            options.tuning == Tuning::default() && options.reflection == Default::default(),
            "{name} is already built, so --opt, --profile, --keep and --reflection cannot change it\n  \
             help: give them to `ibrik build`"
        );
        Ok(Program { board, debuggable, launch, options, form, has_counters: false })
    }

    /// A program of ibrik's making, built with `options` but for their board and name.
    pub fn generated(
        options: &'a options::Program,
        board: &'static Description,
        class_path: &Arc<ClassPath>,
        main_class: &'static str,
    ) -> Program<'a> {
        let form = Form::Generated(class_path.clone(), main_class);
        let (debuggable, launch) = (options.debuggable, LaunchOptions::default());
        Program { board, debuggable, launch, options, form, has_counters: false }
    }

    /// Makes the build choose a kernel that can follow `launch`, and the data that it names.
    pub fn for_launch(self, launch: &LaunchOptions) -> Self {
        Program { launch: launch.clone(), ..self }
    }

    /// The firmware that takes this program as an app.
    pub fn into_host(self, packages: OpenPackages) -> Self {
        Program { form: Form::Host(packages), ..self }
    }

    /// Makes the build count what it does, for a profile.
    pub fn add_counters(&mut self) -> Result<()> {
        ensure!(
            !matches!(self.form, Form::Firmware(_)),
            "{} is already built, without the counters that --profile-out needs\n  \
             help: name the program that it was built from",
            self.options.name.display()
        );
        self.has_counters = true;
        Ok(())
    }

    pub fn is_signed(&self) -> bool {
        matches!(&self.form, Form::Firmware(firmware) if firmware.signature.is_some())
    }

    /// Checks `path` as a place for output, which must not be the program itself.
    pub fn output_file(&self, path: &Path) -> Result<OutputFile> {
        let own = Path::new(&self.options.name).canonicalize().ok();
        ensure!(
            matches!(self.form, Form::Class) || own.is_none() || own != path.canonicalize().ok(),
            "{} is the program itself, and would be overwritten\n  help: choose another name",
            path.display()
        );
        OutputFile::check(path)
    }

    /// Builds the program, unless it is a firmware already, which comes with no explanation.
    pub fn load(self) -> Result<(Firmware, Option<Explanation>)> {
        let Form::Firmware(mut firmware) = self.form else {
            return self.build().map(|(firmware, explanation)| (firmware, Some(explanation)));
        };
        let is_open = firmware.launch().flags.contains(LaunchFlags::OPEN_WORLD);
        if let Some(key) = public_key(self.options, self.board, is_open)? {
            signing::set_key(&mut firmware, key);
        }
        Ok((*firmware, None))
    }

    /// Likewise, for an ELF file that a debugger may read.
    pub fn load_with_debug_info(self) -> Result<Firmware> {
        let (mut firmware, explanation) = self.load()?;
        explanation.inspect(|explanation| explanation.add_debug_info(&mut firmware));
        Ok(firmware)
    }

    /// Builds the program, for a use that a firmware alone cannot serve.
    pub fn explain(self) -> Result<(Firmware, Explanation)> {
        ensure!(
            !matches!(self.form, Form::Firmware(_)),
            "{} is a firmware, which keeps neither the layouts of classes nor the reasons for them\n  \
             help: name the program that it was built from",
            self.options.name.display()
        );
        self.build()
    }

    fn build(&self) -> Result<(Firmware, Explanation)> {
        let console = self.options.console.as_deref().or(self.board.own.and_then(|it| it.console));
        let console = devices::console(self.board, console)?;
        let jdk = Jdk::locate(self.options.jdk.as_deref())?;
        let path = self.options.tuning.profile.as_deref();
        let (recording, origin) =
            (path.map(profile::read).transpose()?, path.map(Path::to_string_lossy));
        let profiling = match recording.as_ref().zip(origin.as_deref()) {
            Some((recording, origin)) => Profiling::Use { recording, origin },
            None if self.has_counters => Profiling::Count,
            None => Profiling::Off,
        };
        let mut includes = self.options.data.includes(&self.launch.properties);
        let open = match &self.form {
            Form::Host(packages) => {
                includes.resources.clear();
                Some(packages.clone())
            }
            _ => self.options.open.packages(),
        };
        let key = public_key(self.options, self.board, open.is_some())?;
        let boards::Kernels { plain, with_drivers } = match open {
            Some(_) => boards::Kernels::for_open_world(self.board)?,
            None => boards::Kernels::of(self.board)?,
        };
        let plain =
            plain.filter(|it| console == 0 && (self.launch.flags.is_empty() || !it.is_lean()));
        let bar = ProgressBar::start();
        let classes = self.classes(&jdk)?;
        let built = ibrik_builder::build(&Request {
            jdk: &jdk,
            class_path: classes.class_path,
            main_class: &classes.main_class,
            kernel: plain.as_ref().unwrap_or(&with_drivers),
            kernel_with_drivers: &with_drivers,
            natives: with_drivers.natives(),
            open: open.as_ref(),
            assertions: &Assertions::from_switches(self.options.assertions()),
            dispatch: match self.options.dispatch {
                // gdb cannot follow a step through the kernel's handler of cache misses.
                None if self.debuggable => Dispatch::Tables,
                // A cache there takes RAM, and more instructions than a vtable.
                None if self.board.chip.is_some() => Dispatch::Tables,
                None | Some(options::Dispatch::Caches) => Dispatch::Caches,
                Some(options::Dispatch::Tables) => Dispatch::Tables,
            },
            debuggable: self.debuggable,
            goal: self.options.tuning.goal(self.board),
            profiling,
            includes,
            reflection: &self.options.reflection.options(),
            strict: self.options.strict,
            cache: cache_folder()
                .map(|it| it.join("methods"))
                .filter(|_| !self.options.no_cache)
                .as_deref(),
            progress: &|progress| bar.show(progress),
        });
        drop(bar);
        let built = built.map_err(crate::commands::replay::explain_failure)?;
        if self.options.timings {
            let Timings { analysis, compilation, layout, methods, reused } = built.timings;
            output::say(format_args!(
                "ibrik: analysis {analysis:.0?}, compilation {compilation:.0?} \
                 ({reused} of {methods} methods from the cache), layout {layout:.0?}"
            ));
        }
        built.warnings.iter().for_each(|warning| output::say(format_args!("warning: {warning}")));
        let has_drivers = plain.is_none() || built.uses_devices;
        let mut firmware = Firmware::join(built.kernel, built.image, built.symbols)?;
        if has_drivers || self.board.own.is_some() {
            devices::describe_to(&mut firmware, self.board, has_drivers.then_some(console))?;
        }
        key.inspect(|&key| signing::set_key(&mut firmware, key));
        Ok((firmware, built.explanation))
    }

    pub fn classes(&self, jdk: &Jdk) -> Result<Classes> {
        let file = Path::new(&self.options.name);
        let given = || project::class_path(self.options.class_path.as_deref(), jdk, Scope::Main);
        let serving = |offered: Vec<_>| {
            let (mut class_path, server) = (ClassPath::open(offered)?, app_image::server());
            let main_class = server.name.to_string();
            class_path.define(server);
            anyhow::Ok((class_path, main_class, None))
        };
        let (mut class_path, main_class, folder) = match &self.form {
            Form::Generated(class_path, main) => {
                let (class_path, main_class) = (class_path.clone(), main.to_string());
                return Ok(Classes { class_path, main_class, folder: None });
            }
            Form::Firmware(_) => bail!(
                "{} is a firmware, which has no class files\n  \
                 help: name the program that it was built from",
                file.display()
            ),
            Form::Class if self.options.name == app_image::SERVING_PROGRAM => {
                ensure!(
                    self.options.open.packages().is_some(),
                    "{} only waits for apps, which need an open world\n  help: add --open-world",
                    file.display()
                );
                // The current folder may well have the apps' own classes.
                let offered = self.options.class_path.as_ref().map(|_| given()).transpose()?;
                serving(offered.unwrap_or_default())?
            }
            Form::Host(_) => serving(Vec::new())?,
            Form::Jar => {
                let (class_path, main_class) = ClassPath::of_jar(file)?;
                (class_path, main_class, None)
            }
            Form::Source => {
                let given = given()?;
                let compiled = source::compile(jdk, file, &ClassPath::open(given.clone())?)?;
                let class_path = ClassPath::of_compiled(compiled.classes.path(), given)?;
                (class_path, compiled.main_class, Some(compiled.classes))
            }
            _ => {
                let given = given()?;
                let main_class = match Project::find().filter(|_| self.options.name.is_empty()) {
                    Some(project) => project.main_class(&given[0])?,
                    None => file.to_string_lossy().into(),
                };
                (ClassPath::open(given)?, main_class, None)
            }
        };
        let internal_name = main_class.replace('.', "/");
        if class_path.generated(&internal_name).is_none()
            && class_path.read_class(&internal_name)?.is_none()
        {
            return Err(missing_main_class(&main_class, &class_path));
        }
        self.options.additions.classes.add_to(&mut class_path);
        self.options.files.add_to(&mut class_path, &[self.board])?;
        Ok(Classes { class_path: class_path.into(), main_class: internal_name, folder })
    }
}

impl Form {
    fn of(options: &options::Program) -> Result<Form> {
        let (path, name) = (Path::new(&options.name), options.name.display());
        let may_be_file = options.class_path.is_none();
        match path.extension().unwrap_or_default().to_ascii_lowercase().as_encoded_bytes() {
            _ if options.jar => Ok(Form::Jar),
            b"java" => Ok(Form::Source),
            b"jar" => bail!("{name} is a jar, not a class\n  help: put -jar before it"),
            b"class" => bail!(
                "{name} is a file, not the name of a class\n  \
                 help: give the folder and the name, as in `-cp out com.example.Main`"
            ),
            _ if may_be_file && names_firmware(path) => {
                read_firmware(path).map(|firmware| Form::Firmware(firmware.into()))
            }
            _ => Ok(Form::Class),
        }
    }
}

fn public_key(
    options: &options::Program,
    board: &Description,
    is_open: bool,
) -> Result<Option<PublicKey>> {
    options
        .public_key
        .as_deref()
        .map(|path| signing::public_key_for(board, is_open, path))
        .transpose()
}

/// Stores the options of a run in `firmware`, if its board can follow them.
pub fn set_launch(
    firmware: &mut Firmware,
    board: &Description,
    launch: &LaunchOptions,
) -> Result<()> {
    let (Description { name, max_cores, .. }, cores) = (board, launch.cores);
    ensure!(
        cores <= *max_cores,
        "{name} cannot run on {cores} cores: its limit is {max_cores}\n  \
         help: `ibrik boards` gives each board's"
    );
    ensure!(
        launch.flags.is_empty() || !firmware.kernel().is_lean(),
        "this firmware's kernel is built for size, and has neither --trace nor --gc-stress\n  \
         help: give the option to `ibrik build`, or run the program that it was built from"
    );
    let LaunchOptions { flags, devices, console, board: file, key, .. } = firmware.launch();
    let flags = launch.flags | flags & LaunchFlags::OPEN_WORLD;
    let launch = &LaunchOptions { flags, devices, console, board: file, key, ..launch.clone() };
    Ok(firmware.set_launch(launch, board.default_stack_bytes)?)
}

/// Whether a program that comes without `-cp` or `-jar` is taken for a firmware.
pub fn names_firmware(path: &Path) -> bool {
    match path.extension().unwrap_or_default().to_ascii_lowercase().as_encoded_bytes() {
        b"java" | b"jar" | b"class" => false,
        extension => extension == b"elf" || names_file(path),
    }
}

pub fn cache_folder() -> Option<std::path::PathBuf> {
    let chosen = env::var_os("XDG_CACHE_HOME").filter(|it| Path::new(it).is_absolute());
    let home = || Some(env::home_dir()?.join(".cache"));
    Some(chosen.map(Into::into).or_else(home)?.join("ibrik"))
}

/// Whether `path` is a file, or could be no class's name. As for `java`, a class wins.
fn names_file(path: &Path) -> bool {
    let is_class = path.with_added_extension("class").is_file();
    !is_class
        && (path.exists() && !path.is_dir()
            || path.has_root()
            || path.starts_with(".")
            || path.starts_with(".."))
}

/// The bytes of a firmware or an app image.
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    let (name, mut file) = (path.display(), Vec::new());
    let read = File::open(path).and_then(|it| it.take(MAX_FIRMWARE_BYTES).read_to_end(&mut file));
    read.map_err(|cause| anyhow!("cannot read {name}: {cause}\n  help: check the path"))?;
    Ok(file)
}

pub fn read_firmware(path: &Path) -> Result<Firmware> {
    let (name, file) = (path.display(), read_file(path)?);
    match crate::formats::read(&file) {
        Ok(firmware) => Ok(firmware),
        Err(_) if file.starts_with(app_image::MAGIC) => bail!(
            "{name} is an app image, not a firmware\n  \
             help: try it with `ibrik run --app {name} FIRMWARE`, or send it with `ibrik push`"
        ),
        Err(cause) => bail!(
            "{name} cannot be run: {cause}\n  help: make a firmware with `ibrik build -o FILE`"
        ),
    }
}

fn missing_main_class(name: &str, class_path: &ClassPath) -> anyhow::Error {
    let file = format!("{}.class", name.replace('.', "/"));
    let source = Path::new(&file).with_extension("java");
    let searched =
        Some(class_path.to_string()).filter(|it| !it.is_empty()).unwrap_or("nothing".into());
    let help = match class_path.missing() {
        [entry, ..] => format!("the class path names {}, which does not exist", entry.display()),
        [] if source.is_file() => {
            format!("compile it first, or run the source: {}", source.display())
        }
        [] => format!(
            "give -cp the folder or jar that holds {file}, and name the class with its package"
        ),
    };
    anyhow!(
        "the main class {name} is not on the class path\n  searched: {searched}\n  help: {help}"
    )
}
