//! Compiles an app's classes against a finished firmware. [`ibrik_jit::app`] describes the result.
//!
//! ```text
//! load -> find what is live -> foresee (initializers, heat, receivers) -> compile -> name
//! ```
//!
//! It needs nothing of the build that made the firmware: the board's own linker and compiler run
//! here, on a model of the [`board`], and know the firmware from its catalog and its digest.

mod board;
mod calls;
mod initializers;
mod live;
mod load;
mod section;

pub use board::Board;

use super::{Classes, Request};
use crate::{BuildError, on_all_cores, on_large_stack};
use board::Bench;
use ibrik_jit::Forecast;
use ibrik_runtime_core::MethodId;
use load::App;

const MAX_WARNINGS: usize = 20;

pub struct Compiled {
    /// Empty if the board has to do without.
    pub code: Vec<u8>,
    pub warnings: Vec<String>,
}

impl Compiled {
    pub fn for_other_revision() -> Compiled {
        let warning = "another version of ibrik built the firmware, so the app has no machine code, \
             and the board will check and compile its classes\n  \
             help: build both with one version";
        Compiled { code: Vec::new(), warnings: vec![warning.into()] }
    }

    fn new(code: Vec<u8>, mut warnings: Vec<String>) -> Compiled {
        if let Some(more) = warnings.len().checked_sub(MAX_WARNINGS).filter(|&more| more > 1) {
            warnings.splice(MAX_WARNINGS.., [format!("{more} more warnings are left out")]);
        }
        Compiled { code, warnings }
    }
}

pub fn compile(
    request: &Request,
    classes: &Classes,
    board: &Board,
) -> Result<Compiled, BuildError> {
    on_large_stack(1, || compile_here(request, classes, board)).remove(0)
}

fn compile_here(
    request: &Request,
    classes: &Classes,
    board: &Board,
) -> Result<Compiled, BuildError> {
    let mut app = App::load(board, classes)?;
    app.check_main(request.main_class)?;
    let (calls, mut forecast) = (calls::Calls::of(&mut app), Forecast::default());
    let live = live::methods(&app, &calls, request.main_class);
    let mut warnings = app.warnings(&live, request.main_class);
    if !request.has_code {
        return Ok(Compiled::new(Vec::new(), warnings));
    }
    initializers::foresee(&mut app, request, (&calls, &live), &mut forecast)?;
    forecast.leaves = app.leaves();
    calls.foresee(&mut app, &live, &mut forecast);

    let is_wanted = |it: &MethodId| live.contains(it) && is_worth_compiling(&app, *it);
    let methods = Vec::from_iter(app.methods().filter(is_wanted));
    let entries = Vec::from_iter(methods.iter().map(|&it| app.entry(it)));
    let outcomes = {
        let bench = Bench::new(board, &mut app.linker, &app.ram, &forecast);
        on_all_cores(&entries, |_, entry| bench.compile(request.firmware.kernel().isa(), entry))
    };
    let mut blueprints = Vec::new();
    for (method, outcome) in methods.into_iter().zip(outcomes) {
        match outcome {
            Ok(blueprint) => blueprints.push((method, blueprint)),
            Err(cause) => {
                let method = app.linker.universe.display_method(method);
                warnings.push(format!("{method} has no machine code in the image: {cause}"));
            }
        }
    }
    Ok(Compiled::new(section::write(&app, &blueprints), warnings))
}

/// An initializer runs once, and most of them before there is any code.
fn is_worth_compiling(app: &App, method: MethodId) -> bool {
    let universe = &app.linker.universe;
    universe[universe[method].class].initializer() != Some(method)
}
