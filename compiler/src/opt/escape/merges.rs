//! Objects that escape only into a merge: their fields are merged instead.

use super::{escaping_args, is_candidate, is_unprotected};
use crate::ir::*;
use crate::opt::clean_up;
use crate::view::View;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;
use ibrik_runtime_core::Map;

/// How many parameters may pass an object among themselves.
const MAX_WEB: usize = 12;

#[derive(Clone, Copy)]
enum Use {
    Instruction(Block, Value),
    /// A jump passes it to this parameter.
    Passed(Value),
    Other,
}

struct Merges<'a> {
    view: &'a dyn View,
    cfg: Cfg,
    uses: Map<Value, Vec<Use>>,
    homes: Map<Value, Block>,
}

/// Returns whether it changed anything.
pub fn split_merges(f: &mut Function, view: &dyn View) -> bool {
    let mut changed = false;
    // Each step leaves an allocation confined or moves it down, but a loop could pass it round.
    for _ in 0..16 {
        let passed = |&block: &Block| match &f[block].terminator {
            Terminator::Jump(to, args) => Some(f[*to].params.iter().zip(args)),
            _ => None,
        };
        let pairs = f.layout.iter().filter_map(passed).flatten();
        let seeds: BTreeSet<Value> =
            pairs.filter(|&(_, &arg)| is_candidate(f, arg)).map(|(&param, _)| param).collect();
        if seeds.is_empty() {
            break;
        }
        let merges = Merges::new(f, view);
        let mut splits =
            |param| merges.load_early(f, param).or_else(|| merges.allocate_late(f, param));
        if !seeds.into_iter().any(|param| splits(param).is_some()) {
            break;
        }
        clean_up(f);
        changed = true;
    }
    changed
}

impl<'a> Merges<'a> {
    fn new(f: &mut Function, view: &'a dyn View) -> Merges<'a> {
        let (cfg, mut uses, mut homes) = (Cfg::new(f), Map::<_, Vec<_>>::default(), Map::default());
        for &block in &f.layout {
            let is_object = |value: &&Value| f[**value].ty == Some(Type::Reference);
            let defined = f[block].params.iter().chain(&f[block].instructions);
            homes.extend(defined.filter(is_object).map(|&value| (value, block)));
            for &value in &f[block].instructions {
                for &arg in f[value].args.iter().filter(is_object) {
                    uses.entry(arg).or_default().push(Use::Instruction(block, value));
                }
            }
            for (index, arg) in f[block].terminator.args().iter().enumerate() {
                if is_object(&arg) {
                    uses.entry(*arg).or_default().push(match f[block].terminator {
                        Terminator::Jump(to, _) => Use::Passed(f[to].params[index]),
                        _ => Use::Other,
                    });
                }
            }
        }
        Merges { view, cfg, uses, homes }
    }

    fn uses(&self, value: Value) -> impl Iterator<Item = Use> + '_ {
        self.uses.get(&value).into_iter().flatten().copied()
    }

    /// Each block that jumps to the parameter's, with what it passes.
    fn incoming(&self, f: &Function, param: Value) -> Vec<(Block, Value)> {
        let home = self.homes[&param];
        let index = f[home].params.iter().position(|&it| it == param).expect("it is at home");
        let passed = |&from: &Block| (from, f[from].terminator.args()[index]);
        self.cfg.predecessors(home).iter().map(passed).collect()
    }

    /// If nothing is done with a web of parameters but to read final fields, reads those before the
    /// objects enter it. That serves whatever the objects are: a box may be new or from a cache.
    fn load_early(&self, f: &mut Function, seed: Value) -> Option<()> {
        let (mut web, mut loads, mut entering) = (alloc::vec![seed], Vec::new(), Vec::new());
        for next in 0.. {
            let Some(&param) = web.get(next) else { break };
            let mut neighbours = Vec::new();
            for used in self.uses(param) {
                match used {
                    Use::Passed(other) => neighbours.push(other),
                    Use::Instruction(_, load) => match f[load].op {
                        Op::Load(access @ Access { alias: Alias::Final(_), .. }) => {
                            loads.push((load, param, access));
                        }
                        _ => return None,
                    },
                    Use::Other => return None,
                }
            }
            for (from, arg) in self.incoming(f, param) {
                if f[arg].op == Op::Param && self.homes[&arg] != Function::ENTRY {
                    neighbours.push(arg);
                } else {
                    entering.push((from, arg));
                }
            }
            for other in neighbours {
                web.extend((!web.contains(&other)).then_some(other));
            }
            (web.len() <= MAX_WEB).then_some(())?;
        }
        // The loads may have been conditional, so each object must be sure to have the fields, and
        // its constructor must be through.
        let fact = |object: Value| Fact::at_definition(self.view, &f[object]);
        let class = fact(entering.first()?.1).exact_class()?;
        let is_ready = |&(from, object): &(Block, Value)| {
            let is_late = |used| {
                matches!(used, Use::Instruction(block, store)
                    if matches!(f[store].op, Op::Store(Access { alias: Alias::Final(_), .. }))
                        && f[store].args[0] == object
                        && !self.cfg.dominates(block, from))
            };
            fact(object) == Fact::exactly(class) && !self.uses(object).any(is_late)
        };
        let size = self.view.class(class).size as i32;
        let fits = |load: &(_, _, Access)| load.2.offset + load.2.kind.size() as i32 <= size;
        (entering.iter().all(is_ready) && loads.iter().all(fits)).then_some(())?;

        let mut replacements = Replacements::default();
        let incoming: Vec<_> = web.iter().map(|&param| self.incoming(f, param)).collect();
        while let Some(&(model, _, field)) = loads.last() {
            let add = |&param: &Value| (param, f.add_param(self.homes[&param], field.kind.into()));
            let merged: Map<Value, Value> = web.iter().map(add).collect();
            for &(from, arg) in incoming.iter().flatten() {
                let held = merged.get(&arg).copied();
                let mut b = Builder::at_end(f, from, f[model].position);
                let held = held.unwrap_or_else(|| b.load(field, &[arg]));
                pass(f, from, held);
            }
            for (load, param, _) in loads.extract_if(.., |load| load.2 == field) {
                f[merged[&param]].fact =
                    f[merged[&param]].fact.and(self.view, Fact::of_kind(field.kind));
                replacements.set(load, merged[&param]);
            }
        }
        replacements.apply(f);
        Some(())
    }

    /// If every path brings a new object of one class that nothing else can see, allocates after the
    /// merge instead.
    fn allocate_late(&self, f: &mut Function, param: Value) -> Option<()> {
        let (merge, incoming) = (self.homes[&param], self.incoming(f, param));
        let model = f[incoming[0].1].clone();
        let is_box = matches!(model.op, Op::Java(JavaOp::Box(_)));
        let mut fields = BTreeMap::new();
        for &(from, object) in &incoming {
            let is_alike = f[object].op == model.op && (is_box || f[object].args == model.args);
            (is_candidate(f, object) && is_alike && self.homes[&object] == from).then_some(())?;
            for used in self.uses(object) {
                match used {
                    Use::Passed(to) if to == param => {}
                    Use::Instruction(block, value)
                        if block == from && !escaping_args(f, value).contains(&object) =>
                    {
                        match f[value].op {
                            Op::Store(access) if access.order == MemoryOrder::Plain => {
                                fields.insert(access.offset, access);
                            }
                            Op::Load(_) => {}
                            _ => return None,
                        }
                    }
                    _ => return None,
                }
            }
            let later = f[from].instructions.iter().skip_while(|&&value| value != object);
            let mut passed = later.chain(f[merge].instructions.first());
            let passes = self.uses(object).filter(|used| matches!(used, Use::Passed(_))).count();
            (passes == 1 && passed.all(|&value| is_unprotected(f, self.view, value)))
                .then_some(())?;
        }

        let merged = |f: &mut Function, ty, held: &dyn Fn(&mut Builder, Value) -> Value| {
            for &(from, object) in &incoming {
                let held = held(&mut Builder::at_end(f, from, model.position), object);
                pass(f, from, held);
            }
            f.add_param(merge, ty)
        };
        let mut args = model.args.clone();
        if is_box {
            args[0] = merged(f, f.ty(args[0]), &|b, object| b.f[object].args[0]);
        }
        let object = f.add_node(model.op, &args, model.ty, model.position);
        f[object].fact = model.fact;
        let mut start = alloc::vec![object];
        for field in fields.into_values() {
            let held = merged(f, field.kind.into(), &|b, object| b.load(field, &[object]));
            start.push(f.add_node(Op::Store(field), &[object, held], None, model.position));
        }
        f[merge].instructions.splice(0..0, start);
        f.map_args(|value| if value == param { object } else { value });
        Some(())
    }
}

/// Adds an argument to the jump that ends `from`.
fn pass(f: &mut Function, from: Block, value: Value) {
    if let Terminator::Jump(_, args) = &mut f[from].terminator {
        args.push(value);
    }
}
