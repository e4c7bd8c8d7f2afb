//! Whether a program fits its board, by the plan that the kernel will follow, and if not, why.

use super::Firmware;
use crate::explain;
use ibrik_image::launch::Launch;
use ibrik_image::{PAGE_BYTES, Span};
use ibrik_runtime_core::{MemoryPlan, Reserve};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

/// How many of the largest parts and classes a refusal names.
const LISTED: usize = 4;

#[derive(Debug, thiserror::Error)]
#[error("{message}\n  help: {help}")]
pub struct DoesNotFit {
    message: String,
    help: String,
}

pub fn check(
    firmware: &Firmware,
    image: Span,
    launch: Launch,
    default_stack_bytes: u32,
) -> Result<(), DoesNotFit> {
    let (kernel, header) = (firmware.kernel().info(), firmware.header());
    let is_in_flash = !kernel.flash_end.is_null();
    if is_in_flash && image.end() > kernel.flash_end {
        return Err(too_much_flash(firmware, image.end() - kernel.flash_end));
    }
    // The kernel that has drivers keeps a page for crash records.
    let reserve = Reserve::of(firmware.kernel().isa(), firmware.kernel().is_lean());
    let ram_end = kernel.ram_end - if firmware.kernel().is_lean() { 0 } else { PAGE_BYTES };
    let plan = |launch| match is_in_flash {
        true => MemoryPlan::in_place(header, ram_end, &launch, default_stack_bytes, reserve),
        false => MemoryPlan::new(image, kernel.ram_end, &launch, default_stack_bytes),
    };
    let Err(shortfall) = plan(launch) else { return Ok(()) };
    let (board, size) = (kernel.board, |bytes: u32| Size(bytes.into()));
    let missing = Size(shortfall.missing_bytes);
    // A smaller heap may also make the default stack smaller, so each size is tried.
    let mut heaps = (1..=(kernel.ram_end - kernel.kernel_ram_end) >> 10).rev().map(|kib| kib << 10);
    let fits = |&heap_bytes: &u32| plan(Launch { heap_bytes, ..launch }).is_ok();
    let largest_heap = if is_in_flash { heaps.find(fits) } else { None };
    let (part, bytes, help) = match plan(Launch { heap_bytes: 0, ..launch }) {
        _ if let Some(most) = largest_heap => {
            let help = format!("{} fits, with --heap {}K", size(most), most >> 10);
            match launch.heap_bytes {
                0 => ("a default stack", default_stack_bytes, help),
                bytes => ("a heap", bytes, help),
            }
        }
        Ok(MemoryPlan { heap, .. }) => {
            // The plan takes three quarters of what is free, and the tables a little of the rest.
            let most = Size(u64::from(heap.bytes) * 5 / 4).rounded_down();
            (
                "a heap",
                launch.heap_bytes,
                format!("{most} fits; without --heap it takes most of what is left"),
            )
        }
        Err(_) if plan(Launch::default()).is_ok() => {
            ("a stack", launch.stack_bytes, "choose a smaller --stack".into())
        }
        Err(_) if is_in_flash => (
            "static fields and writable objects",
            header.writable().bytes,
            "make the program's static data smaller".into(),
        ),
        Err(_) => ("an image", image.bytes, "make the program's static data smaller".into()),
    };
    let classes =
        if is_in_flash && largest_heap.is_none() { largest(firmware, true) } else { String::new() };
    let message = format!(
        "the program is too large for {board}: with {part} of {} it needs {missing} more RAM than the board has{classes}",
        size(bytes)
    );
    Err(DoesNotFit { message, help })
}

fn too_much_flash(firmware: &Firmware, over: u32) -> DoesNotFit {
    let board = firmware.kernel().info().board;
    let mut parts = explain::sections(firmware);
    parts.sort_by_key(|part| Reverse(part.bytes));
    let parts =
        parts.iter().take(LISTED).map(|it| format!("{} {}", it.name, Size(it.bytes.into())));
    let kernel = Size(firmware.kernel().loaded_bytes() as u64);
    DoesNotFit {
        message: format!(
            "the program is too large for {board}: it needs {over} bytes more flash than the board has\n  \
             largest parts: {}, and the kernel {kernel}{}",
            Vec::from_iter(parts).join(", "),
            largest(firmware, false)
        ),
        help: "`ibrik size` lists every part, and `ibrik why CLASS` shows what keeps one".into(),
    }
}

/// A line that names the classes whose methods and objects take the most room.
fn largest(firmware: &Firmware, in_ram: bool) -> String {
    let mut classes = BTreeMap::<String, u64>::new();
    for item in explain::items(firmware).into_iter().filter(|it| !in_ram || it.is_writable) {
        *classes.entry(item.class).or_default() += u64::from(item.bytes);
    }
    let mut classes = Vec::from_iter(classes);
    classes.sort_by_key(|class| Reverse(class.1));
    let classes =
        classes.iter().take(LISTED).map(|(name, bytes)| format!("{name} {}", Size(*bytes)));
    let place = if in_ram { " in RAM" } else { "" };
    format!("\n  largest classes{place}: {}", Vec::from_iter(classes).join(", "))
}

/// A number of bytes, for people.
#[derive(Clone, Copy)]
pub struct Size(pub u64);

impl Size {
    fn unit(self) -> (u64, &'static str) {
        match self.0 {
            ..0x400 => (1, "bytes"),
            0x400..0x10_0000 => (1 << 10, "KiB"),
            _ => (1 << 20, "MiB"),
        }
    }

    fn rounded_down(self) -> Size {
        Size(self.0 - self.0 % self.unit().0)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (unit, name) = self.unit();
        let decimals = usize::from(!self.0.is_multiple_of(unit));
        f.pad(&format!("{:.decimals$} {name}", self.0 as f64 / unit as f64))
    }
}
