//! The digest of an open-world image, which [`ibrik_jit::digest`] describes, and its assumptions.

use super::Writer;
use crate::frames;
use crate::open::digest::{Answer, Body, Description, Digest};
use crate::program::Program;
use ibrik_classfile::Kind;
use ibrik_compiler::backend::output::Symbol;
use ibrik_compiler::view::{self, Catch, Constant, SelectorId, TableSlot, ValueType};
use ibrik_image::header::Section;
use ibrik_image::{Address, Arena, Memory, Span};
use ibrik_jit::assumptions::{self, Assumption, Dependencies};
use ibrik_jit::digest::{self, Type, Value, field_traits, selector_traits};
use ibrik_open_world::catalog;
use ibrik_runtime_core::{ClassId, Map, MethodId};
use std::mem::offset_of;

/// Where the parts lie that others point to.
#[derive(Default)]
struct Parts {
    methods: Map<MethodId, Address>,
    selectors: Map<SelectorId, Address>,
    answers: Map<Answer, Address>,
    parameters: Map<Vec<ValueType>, Span>,
}

fn bits<const N: usize>(traits: [(bool, u32); N]) -> u32 {
    traits.iter().filter(|(holds, _)| *holds).map(|(_, bit)| bit).sum()
}

impl Writer<'_> {
    /// `names` has the record of each method whose body is in the digest.
    pub(super) fn write_digest(&mut self, names: &Map<MethodId, Address>) {
        let (Program { universe, reach, known, .. }, contents) = (self.program, self.contents);
        if !reach.open.is_on() {
            return;
        }
        let mut parts = Parts::default();
        for &method in contents.digest.methods.keys() {
            parts.methods.insert(method, self.out().push(digest::Method::default()));
        }
        for &selector in contents.digest.selectors.keys() {
            let written = self.digest_selector(selector, &parts);
            parts.selectors.insert(selector, self.out().push(written));
        }
        let method_of = |&id: &SelectorId| (reach.selectors[id.index()].link.method, id);
        let own_selectors: Map<_, _> = reach.open.selectors.iter().map(method_of).collect();
        for (&id, description) in &contents.digest.methods {
            let body = description
                .body
                .as_ref()
                .map(|it| self.digest_body(id, it, names[&id], &mut parts));
            let method = digest::Method {
                selector: own_selectors.get(&id).map_or(Address::NULL, |it| parts.selectors[it]),
                body: body.unwrap_or_default(),
                ..self.digest_method(id, description, &mut parts)
            };
            self.out().write(parts.methods[&id], method);
        }

        let is_exposed =
            |id: &&MethodId| reach.open.methods.contains(id) || own_selectors.contains_key(*id);
        let mut exposed =
            Vec::from_iter(contents.digest.methods.keys().filter(is_exposed).copied());
        exposed.sort_by_key(|&id| (self.record(universe[id].class), id));
        let leaves = contents.digest.leaves.intersection(&contents.classes);
        let mut leaves = Vec::from_iter(leaves.map(|&class| self.record(class)));
        leaves.sort();
        let mut header = digest::Header {
            exposed: self
                .out()
                .push_slice(&Vec::from_iter(exposed.iter().map(|id| parts.methods[id]))),
            helpers: Default::default(),
            link: parts.methods[&reach.open.helpers[catalog::Helper::Link as usize]],
            arrays: known.arrays.map(|class| self.record(class)),
            leaves: self.out().push_slice(&leaves),
            assumptions: self.write_assumptions(),
        };
        Digest::helpers()
            .for_each(|it| header.helpers[it as usize] = parts.methods[&known.helper(it)]);
        let (catalog, header) = (self.out().span().start, self.out().push(header));
        self.out().write(catalog.field(offset_of!(catalog::Header, digest)), header);
    }

    fn out(&mut self) -> &mut Arena {
        &mut self[Section::Names]
    }

    fn record(&self, class: ClassId) -> Address {
        self.address(Symbol::Class(class))
    }

    fn record_or_null(&self, class: Option<ClassId>) -> Address {
        self.address_or_null(class.map(Symbol::Class))
    }

    fn digest_type(&self, of: Option<ValueType>) -> Type {
        let placed = |class| ClassId(self.record(class).0);
        Type::new(of.map(|it| ValueType { class: it.class.map(placed), ..it }))
    }

    fn digest_value(&self, constant: Constant) -> Value {
        match constant {
            Constant::Int(int) => Value::new(Kind::Int, int as u64),
            Constant::Long(long) => Value::new(Kind::Long, long as u64),
            Constant::Float(bits) => Value::new(Kind::Float, bits.into()),
            Constant::Double(bits) => Value::new(Kind::Double, bits),
            Constant::Null => Value::new(Kind::Reference, 0),
            Constant::Object(it) => {
                Value::new(Kind::Reference, self.address(Symbol::Object(it)).0.into())
            }
            Constant::Held(..) => unreachable!("no object of the image moves"),
        }
    }

    /// The interface, if it is an IMT's, the slot and the key.
    fn table_slot(&self, selector: SelectorId) -> Option<(Address, u32, u32)> {
        Some(match self.program.tables.slot(selector)? {
            TableSlot::Vtable(slot) => (Address::NULL, slot, 0),
            TableSlot::Imt { interface, slot, key, .. } => (self.record(interface), slot, key),
        })
    }

    fn digest_selector(&mut self, id: SelectorId, parts: &Parts) -> digest::Selector {
        let Some(selector) = self.program.reach.selectors.get(id.index()) else {
            return digest::Selector::default();
        };
        // A class without a record has no instances.
        let listed = selector.receivers.iter().filter(|it| self.contents.classes.contains(&it.0));
        let mut receivers = Vec::from_iter(listed.map(|&(class, method)| digest::Receiver {
            class: self.record(class),
            method: parts.methods[&method],
        }));
        receivers.sort_by_key(|receiver| receiver.class);
        let (dispatch, table) = (&self.contents.digest.selectors[&id], self.table_slot(id));
        let (_, slot, key) = table.unwrap_or_default();
        let traits = bits([
            (table.is_some(), selector_traits::HAS_TABLE),
            (dispatch.coverage != view::Coverage::Complete, selector_traits::OPEN),
            (dispatch.has_array_receivers, selector_traits::ARRAYS),
        ]);
        let (named, receivers) =
            (self.record(selector.link.named), self.out().push_slice(&receivers));
        digest::Selector { named, slot, key, traits, receivers }
    }

    fn digest_method(
        &mut self,
        id: MethodId,
        known: &Description,
        parts: &mut Parts,
    ) -> digest::Method {
        let universe = &self.program.universe;
        let method = &universe[id];
        let parameters = *parts.parameters.entry(known.parameters.clone()).or_insert_with(|| {
            let types =
                Vec::from_iter(known.parameters.iter().map(|&it| self.digest_type(Some(it))));
            self.out().push_slice(&types)
        });
        let intrinsic = method.intrinsic.map(|_| {
            let names = [&universe[method.class].name, &method.name, &method.descriptor];
            let names = names.map(|name| self.text(name));
            self.out().push(names)
        });
        digest::Method {
            class: self.record(method.class),
            index: universe.method_index(id) as u32,
            code: self.address_or_null(known.is_called.then_some(Symbol::Method(id))),
            traits: known.traits.bits().into(),
            parameters,
            result: self.digest_type(known.result),
            service: method.service.map_or(0, |service| service as u32 + 1),
            intrinsic: intrinsic.unwrap_or_default(),
            ..digest::Method::default()
        }
    }

    fn digest_body(
        &mut self,
        id: MethodId,
        body: &Body,
        names: Address,
        parts: &mut Parts,
    ) -> Address {
        let universe = &self.program.universe;
        let code = universe[id].code.as_deref().expect("it has a body");
        let mut live = vec![0_u8; code.bytes.len() / 8 + 1];
        body.live.iter().for_each(|&pc| live[pc as usize / 8] |= 1 << (pc % 8));
        let line = |&pc: &u32| [pc as u16, frames::line(universe, id, pc).unwrap_or(0)];
        let mut lines = Vec::from_iter(body.live.iter().map(line));
        lines.dedup_by_key(|&mut [_, line]| line);
        let handlers =
            Vec::from_iter(code.handlers.iter().zip(&body.catches).map(|(it, catch)| {
                let class = match *catch {
                    Catch::Everything => Address::NULL,
                    Catch::Class(class) => self.record(class),
                    Catch::Nothing => digest::CATCHES_NOTHING,
                };
                digest::Handler { start: it.start, end: it.end, target: it.target, class }
            }));
        let operands = Vec::from_iter(body.answers.iter().map(|&(pc, answer)| {
            let known = parts.answers.get(&answer).copied();
            let written = known.unwrap_or_else(|| self.digest_answer(answer, parts));
            digest::Operand { pc, answer: *parts.answers.entry(answer).or_insert(written) }
        }));
        let out = self.out();
        let body = digest::Body {
            names,
            bytes: out.push_slice(&code.bytes),
            live: out.push_slice(&live),
            lines: out.push_slice(&lines),
            handlers: out.push_slice(&handlers),
            operands: out.push_slice(&operands),
        };
        out.push(body)
    }

    fn digest_answer(&mut self, answer: Answer, parts: &Parts) -> Address {
        let Program { universe, reach, .. } = self.program;
        match answer {
            Answer::Constant(constant) => {
                let value = self.digest_value(constant);
                self.out().push(value)
            }
            Answer::Class(operand) => {
                let class = self.record(operand.class);
                let initialize = if operand.initialize { class } else { Address::NULL };
                self.out().push(digest::Class { class, initialize })
            }
            Answer::Field(access, fixed) => {
                let reached = &reach.fields[access.field];
                let field = digest::Field {
                    class: self.record(universe[access.field].class),
                    place: access
                        .offset
                        .map_or_else(|| self.address(Symbol::Static(access.field)), Address),
                    value_type: self.digest_type(Some(access.value_type)),
                    traits: bits([
                        (access.offset.is_none(), field_traits::STATIC),
                        (access.is_volatile, field_traits::VOLATILE),
                        (access.is_final, field_traits::FINAL),
                        (access.is_unread, field_traits::UNREAD),
                        (reached.read.is_some() && !reached.changes, field_traits::SETTLED),
                    ]),
                    initialize: self.record_or_null(access.initialize),
                    fixed: fixed.map(|it| self.digest_value(it)).unwrap_or_default(),
                };
                self.out().push(field)
            }
            Answer::Call(call) => {
                let call = digest::Call {
                    method: parts.methods[&call.method],
                    result: self.digest_type(call.result),
                    selector: call.selector.map_or(Address::NULL, |it| parts.selectors[&it]),
                    interface: self.record_or_null(call.interface),
                    initialize: self.record_or_null(call.initialize),
                };
                self.out().push(call)
            }
        }
    }

    fn write_assumptions(&mut self) -> Span {
        let mut dependencies = Dependencies::default();
        for (&method, compiled) in &self.contents.methods {
            dependencies.add(self.address(Symbol::Method(method)), &compiled.guards);
        }
        let place = |view::Assumption { selector, class, method }| {
            let (interface, slot, key) =
                self.table_slot(selector).expect("an open call has a slot");
            let (class, target) = (self.record(class), self.address(Symbol::Method(method)));
            Assumption { class, interface, slot, key, target, guards: Span::default() }
        };
        let mut table = Arena::new(self[Section::Names].end());
        let written = assumptions::write(&mut table, &dependencies.place(place), Address::NULL);
        self.out().push_slice(&table.into_bytes());
        written
    }
}
