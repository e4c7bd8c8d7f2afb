//! Chooses what the board's compiler is told of the image: every method that loaded code can call,
//! and the bytecode of the small ones, with all that this names in turn.
//!
//! The image must hold all of that, even what its own code only ever inlined or folded.

use crate::program::Program;
use crate::view::ClosedWorldView;
use ibrik_classfile::{Code, Instruction};
use ibrik_compiler::backend::output::Symbol;
use ibrik_compiler::view::*;
use ibrik_open_world::catalog;
use ibrik_runtime_core::{ClassId, MethodId};
use std::collections::{BTreeMap, BTreeSet};

/// The compiler seldom inlines a method with more bytecode.
const INLINED_BYTES: usize = 256;

/// What the view says of an instruction.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Answer {
    Constant(Constant),
    Class(ClassOperand),
    /// With the value that it has in every object.
    Field(FieldAccess, Option<Constant>),
    Call(Call),
}

pub struct Description {
    pub parameters: Vec<ValueType>,
    pub result: Option<ValueType>,
    pub traits: MethodTraits,
    /// Whether the image has its code.
    pub is_called: bool,
    pub body: Option<Body>,
}

pub struct Body {
    /// The offsets of the instructions that can run.
    pub live: Vec<u32>,
    pub catches: Vec<Catch>,
    pub answers: Vec<(u32, Answer)>,
}

pub struct Dispatch {
    pub has_array_receivers: bool,
    pub coverage: Coverage,
}

/// All is empty in a closed world.
#[derive(Default)]
pub struct Digest {
    pub methods: BTreeMap<MethodId, Description>,
    pub selectors: BTreeMap<SelectorId, Dispatch>,
    pub leaves: BTreeSet<ClassId>,
}

struct Gatherer<'a> {
    program: &'a Program,
    view: &'a ClosedWorldView<'a>,
    digest: Digest,
    needs: &'a mut Vec<Symbol>,
    /// Methods that are called, and whose bodies are still to be looked at.
    pending: Vec<MethodId>,
}

impl Digest {
    /// Adds what the image must hold for it to `needs`.
    pub fn gather(program: &Program, view: &ClosedWorldView, needs: &mut Vec<Symbol>) -> Digest {
        let Program { universe, reach, known, .. } = program;
        if !reach.open.is_on() {
            return Digest::default();
        }
        needs.extend(known.arrays.map(Symbol::Class));
        let mut gatherer =
            Gatherer { program, view, digest: Digest::default(), needs, pending: vec![] };
        // Its caller passes it no `int`, so it must not be inlined.
        gatherer.describe(reach.open.helpers[catalog::Helper::Link as usize]).is_called = true;
        Digest::helpers().for_each(|helper| gatherer.call(view.helper(helper)));
        reach.open.methods.iter().for_each(|&method| gatherer.call(method));
        reach.open.selectors.iter().for_each(|&selector| gatherer.dispatch(selector));
        while let Some(method) = gatherer.pending.pop() {
            let body = gatherer.body(method);
            gatherer.describe(method).body = body;
        }
        let leaves = universe.classes().filter(|&class| view.class(class).is_leaf).collect();
        Digest { leaves, ..gatherer.digest }
    }

    /// Those that code without counters calls on a 64-bit target.
    pub fn helpers() -> impl Iterator<Item = Helper> {
        Helper::ALL.into_iter().filter(|&helper| helper <= Helper::NewMultiArray)
    }
}

impl Gatherer<'_> {
    fn describe(&mut self, method: MethodId) -> &mut Description {
        self.digest.methods.entry(method).or_insert_with(|| {
            let MethodInfo { class, parameters, result, traits, .. } = self.view.method(method);
            let types = parameters.iter().chain(&result).filter_map(|it| it.class);
            self.needs.extend(types.chain([class]).map(Symbol::Class));
            Description {
                parameters: parameters.into(),
                result,
                traits,
                is_called: false,
                body: None,
            }
        })
    }

    fn call(&mut self, method: MethodId) {
        let is_exposed = self.program.reach.open.methods.contains(&method);
        let has_code = is_exposed || self.program.universe[method].code.is_some();
        let description = self.describe(method);
        if has_code && !std::mem::replace(&mut description.is_called, true) {
            self.needs.push(Symbol::Method(method));
            self.pending.push(method);
        }
    }

    fn dispatch(&mut self, id: SelectorId) {
        let SelectorInfo { receivers, has_array_receivers, coverage, .. } = self.view.selector(id);
        if self.digest.selectors.insert(id, Dispatch { has_array_receivers, coverage }).is_none() {
            receivers.iter().for_each(|&(_, method)| self.call(method));
            if let Some(selector) = self.program.reach.selectors.get(id.index()) {
                self.needs.push(Symbol::Class(selector.link.named));
                self.describe(selector.link.method);
            }
        }
    }

    fn body(&mut self, method: MethodId) -> Option<Body> {
        use MethodTraits as Is;
        let (view, MethodInfo { code, traits, .. }) = (self.view, self.view.method(method));
        let code = code.filter(|_| !traits.intersects(Is::COUNTED | Is::DEBUGGABLE))?;
        let is_wanted = code.bytes.len() <= INLINED_BYTES
            && !traits.intersects(Is::NEVER_INLINE | Is::COLD | Is::NEVER_RETURNS);
        let body = (is_wanted || traits.contains(Is::ALWAYS_INLINE))
            .then(|| answers(view, method, code).ok())
            .flatten()?;
        for &catch in &body.catches {
            if let Catch::Class(class) = catch {
                self.needs.push(Symbol::Class(class));
            }
        }
        body.answers.iter().for_each(|&(_, answer)| self.follow(answer));
        Some(body)
    }

    fn follow(&mut self, answer: Answer) {
        let (classes, constant) = match answer {
            Answer::Constant(constant) => ([None; 3], Some(constant)),
            Answer::Class(operand) => ([Some(operand.class), None, None], None),
            Answer::Field(FieldAccess { field, value_type, offset, initialize, .. }, fixed) => {
                self.needs.extend(offset.is_none().then_some(Symbol::Static(field)));
                ([Some(self.program.universe[field].class), value_type.class, initialize], fixed)
            }
            Answer::Call(Call { method, result, selector, interface, initialize }) => {
                self.describe(method);
                match selector {
                    Some(selector) => self.dispatch(selector),
                    None => self.call(method),
                }
                ([result.and_then(|it| it.class), interface, initialize], None)
            }
        };
        self.needs.extend(classes.into_iter().flatten().map(Symbol::Class));
        if let Some(Constant::Object(object)) = constant {
            self.needs.push(Symbol::Object(object));
        }
    }
}

/// A method that has an instruction which cannot be linked is not worth inlining.
fn answers(view: &dyn View, method: MethodId, code: &Code) -> Result<Body, Failure> {
    use Instruction as I;
    let catches = (0..code.handlers.len()).map(|index| view.catches(method, index)).collect();
    let mut body = Body { live: Vec::new(), catches, answers: Vec::new() };
    for (pc, instruction) in code.instructions().flatten().filter(|it| view.is_live(method, it.0)) {
        body.live.push(pc);
        let answer = match instruction {
            I::Ldc(_) => Answer::Constant(view.constant(method, pc)?),
            I::Field(..) => {
                let access = view.field_access(method, pc)?;
                Answer::Field(access, view.fixed_field(None, access.field))
            }
            I::Invoke(..) => Answer::Call(view.call(method, pc)?),
            I::New(_) | I::NewArray(_) | I::NewReferenceArray(_) | I::NewMultiArray(..) => {
                Answer::Class(view.class_operand(method, pc)?)
            }
            I::CheckCast(_) | I::InstanceOf(_) => Answer::Class(view.class_operand(method, pc)?),
            _ => continue,
        };
        body.answers.push((pc, answer));
    }
    Ok(body)
}
