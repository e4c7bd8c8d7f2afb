//! `--trace`: events as `defmt` messages, which the host puts into words.

use crate::names::{self, MethodName};
use crate::state::program;
use defmt::{intern, println};
use ibrik_image::dispatch::Selector;
use ibrik_image::frames::CodeTable;
use ibrik_image::header::Section;
use ibrik_image::launch::LaunchFlags;
use ibrik_image::positions::Position;
use ibrik_image::{Address, Memory};
use ibrik_runtime_core::machine::{Event, InitializationStep as Step, Transition};

pub fn report(memory: &impl Memory, event: Event) {
    let wants = |flag| program().launch.flags.contains(flag);
    match event {
        Event::Cache { site, selector, class, transition } if wants(LaunchFlags::TRACE_IC) => {
            cache(memory, site, selector, class, transition);
        }
        Event::Initialization { class, step } if wants(LaunchFlags::TRACE_INIT) => {
            let step = match step {
                Step::Started => intern!("started"),
                Step::RunningInitializer => intern!("running <clinit>"),
                Step::Finished => intern!("initialized"),
                Step::PrerequisiteFailed => intern!("erroneous, since a supertype is"),
                Step::InitializerThrew => intern!("erroneous, since <clinit> threw"),
                Step::AlreadyErroneous => intern!("needed again, and still erroneous"),
            };
            println!("[init] {=str}: {=istr}", names::class(memory, class).0, step);
        }
        Event::Collection { number, is_full, bytes_before, bytes_after, pause_ns }
            if wants(LaunchFlags::TRACE_GC) =>
        {
            println!(
                "[gc] {=str} collection {=u32}: {=u32} -> {=u32} bytes in {=u64} ns",
                if is_full { "full" } else { "minor" },
                number,
                bytes_before,
                bytes_after,
                pause_ns
            );
        }
        _ => {}
    }
}

fn cache(memory: &impl Memory, site: Address, selector: Address, class: Address, step: Transition) {
    let code = CodeTable(program().header[Section::CodeRanges].table());
    let Some(point) = code.point_at(memory, site) else { return };
    let position = Position::read(memory, point.position);
    let MethodName { class: caller, method, file } = names::method(memory, position.method);
    let selector: Selector = memory.read(selector);
    let callee = names::method(memory, selector.method);
    let step = match (step, selector.interface.is_null()) {
        (Transition::CleanToMonomorphic, _) => intern!("clean -> monomorphic"),
        (Transition::MonomorphicToMegamorphic, true) => {
            intern!("monomorphic -> megamorphic (vtable)")
        }
        (Transition::MonomorphicToMegamorphic, false) => {
            intern!("monomorphic -> megamorphic (IMT)")
        }
        (Transition::CleanToMegamorphic, _) => intern!("clean -> megamorphic (no room for a stub)"),
    };
    println!(
        "[ic] {=str}.{=str}({=str}:{=u32}) calls {=str}.{=str} on {=str}: {=istr}",
        caller.0,
        method.0,
        file.0,
        position.line,
        callee.class.0,
        callee.method.0,
        names::class(memory, class).0,
        step
    );
}

/// Every class is in the image, so all loading is this one event.
pub fn load() {
    let (program, header) = (program(), program().header);
    if !program.launch.flags.contains(LaunchFlags::TRACE_LOAD) {
        return;
    }
    println!(
        "[load] {=u32} classes and {=u32} methods, built with JDK {=str}",
        header.counts.classes,
        header.counts.compiled_methods,
        header.identity.jdk_version.as_str()
    );
    let plan = &program.plan;
    for (part, span) in [
        (intern!("image"), header.identity.extent),
        (intern!("stubs"), plan.stubs),
        (intern!("kernel heap"), plan.kernel_heap),
        (intern!("stack"), plan.stack),
        (intern!("Java heap"), plan.heap),
    ] {
        println!("[load] {=istr}: {=u32} bytes at {=u32:#x}", part, span.bytes, span.start.0);
    }
}
