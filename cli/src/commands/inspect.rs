//! `ibrik inspect`.

use crate::apps::Image;
use crate::flashing::Upload;
use crate::options::Inspect;
use crate::program::Program;
use crate::report;
use anyhow::{Result, ensure};
use ibrik_builder::explain;
use ibrik_builder::firmware::Firmware;
use serde_json::{Value, json};

pub fn perform(Inspect { class, query }: &Inspect) -> Result<()> {
    if class.is_none() && Image::is_named(query.program.name.as_ref()) {
        return report::print(&Image::read(query.program.name.as_ref())?.describe(), query.json);
    }
    let program = Program::open(&query.program)?;
    let report = match class {
        None => describe(&program.load()?.0),
        Some(name) => {
            let classes = program.explain()?.1.describe_classes(name);
            ensure!(
                !classes.is_empty(),
                "the program uses no class named {name}\n  help: `ibrik size` lists its classes"
            );
            json!(classes)
        }
    };
    report::print(&report, query.json)
}

fn describe(firmware: &Firmware) -> Value {
    let (identity, launch) = (&firmware.header().identity, firmware.launch());
    let chosen = |bytes: u32| (bytes != 0).then_some(bytes);
    let rows =
        |texts: &[String]| texts.iter().map(|text| json!({ "text": text })).collect::<Value>();
    let signer = firmware.signature.and_then(|_| Upload::of(firmware).ok()?.true_signer());
    json!({
        "board": identity.board.as_str(),
        "format_version": identity.format_version,
        "jdk_version": identity.jdk_version.as_str(),
        "build_id": report::build_id(identity.build_id),
        "kernel_bytes": firmware.kernel().loaded_bytes(),
        "image_bytes": firmware.image().len(),
        "heap_bytes": chosen(launch.heap_bytes),
        "stack_bytes": chosen(launch.stack_bytes),
        "cores": launch.cores.max(1),
        "arguments": rows(&launch.arguments),
        "properties": rows(&launch.properties),
        "public_key": launch.key.map(|key| key.to_string()),
        "signed_by": signer.map(|key| key.to_string()),
        "sections": explain::sections(firmware),
    })
}
