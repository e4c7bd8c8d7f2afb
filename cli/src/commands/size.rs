//! `ibrik size`. A class is charged with its compiled methods, and with its instances in the snapshot.

use crate::options::Size;
use crate::output;
use crate::program::Program;
use crate::report::{self, treemap::Tree};
use anyhow::Result;
use ibrik_builder::CodeSymbol;
use ibrik_builder::explain::{self, Item};
use ibrik_builder::firmware::Firmware;
use ibrik_image::kernel::ABI_HASH;
use serde_json::{Value, json};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// How many packages and classes the text shows unless told otherwise.
const SHORT_LIST: usize = 15;

pub fn perform(Size { html, top, query }: &Size) -> Result<()> {
    let (name, program) = (query.program.name.display(), Program::open(&query.program)?);
    let page = html.as_deref().map(|path| program.output_file(path)).transpose()?;
    let (firmware, _) = program.load()?;
    let items = if firmware.header().identity.abi_hash == ABI_HASH {
        explain::items(&firmware)
    } else {
        output::say(format_args!(
            "note: another version of ibrik built {name}, so classes are charged only with their code"
        ));
        firmware.symbols().iter().filter_map(method_of).collect()
    };
    let parts = parts(&firmware);
    if let Some(page) = page {
        let title = format!("{name} on {}", firmware.header().identity.board);
        page.write(tree(&parts, &items).to_html(&title).as_bytes())?;
    }
    let top = top.unwrap_or(if query.json { usize::MAX } else { SHORT_LIST });
    let report = json!({
        "flash_bytes": firmware.flash_bytes(),
        "sections": parts.iter().map(|(name, bytes)| json!({ "bytes": bytes, "name": name })).collect::<Value>(),
        "largest_packages": largest(&items, |item| split(&item.class).0, top),
        "largest_classes": largest(&items, |item| &item.class, top),
    });
    report::print(&report, query.json)
}

/// The tables of an image change from version to version, and its symbols do not. A stub's has blanks.
fn method_of(CodeSymbol { name, span }: &CodeSymbol) -> Option<Item> {
    let (class, method) =
        name.split_once('(')?.0.rsplit_once('.').filter(|it| !it.0.contains(' '))?;
    let (section, class, method) = ("code".into(), class.into(), Some(method.into()));
    Some(Item { section, class, method, bytes: span.bytes, is_writable: false })
}

/// Parts that add up to the whole firmware, the largest first.
fn parts(firmware: &Firmware) -> Vec<(String, u64)> {
    let mut parts: Vec<_> =
        explain::sections(firmware).into_iter().map(|it| (it.name, it.bytes.into())).collect();
    let rest = firmware.image().len() as u64 - parts.iter().map(|(_, bytes)| bytes).sum::<u64>();
    parts.extend([
        ("kernel".into(), firmware.kernel().loaded_bytes() as u64),
        ("header-and-padding".into(), rest),
    ]);
    parts.sort_by_key(|&(_, bytes)| Reverse(bytes));
    parts
}

fn largest<'a>(items: &'a [Item], owner: impl Fn(&'a Item) -> &'a str, count: usize) -> Value {
    let mut owners: BTreeMap<&str, (u32, u32)> = BTreeMap::new();
    for item in items {
        let (code, objects) = owners.entry(owner(item)).or_default();
        *(if item.method.is_some() { code } else { objects }) += item.bytes;
    }
    let mut owners: Vec<_> = owners.into_iter().collect();
    owners.sort_by_key(|&(_, (code, objects))| Reverse(code + objects));
    let row = |(name, (code, objects)): (&str, (u32, u32))| json!({ "bytes": code + objects, "code_bytes": code, "object_bytes": objects, "name": name });
    owners.into_iter().take(count).map(row).collect()
}

fn tree(parts: &[(String, u64)], items: &[Item]) -> Tree {
    let mut tree = Tree::default();
    for Item { section, class, method, bytes, .. } in items {
        let (package, simple_name) = split(class);
        match method {
            Some(method) => tree.add(&[section, package, simple_name, method], (*bytes).into()),
            None => tree.add(&[section, class], (*bytes).into()),
        }
    }
    for (name, bytes) in parts.iter().filter(|(name, _)| items.iter().all(|it| it.section != *name))
    {
        tree.add(&[name], *bytes);
    }
    tree
}

/// A class's package, and the rest of its name.
fn split(class: &str) -> (&str, &str) {
    let unnamed = if class.ends_with("[]") { "(arrays)" } else { "(no package)" };
    class.rsplit_once('.').unwrap_or((unnamed, class))
}
