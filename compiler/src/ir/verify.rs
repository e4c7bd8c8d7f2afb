//! Checks the rules in the header of [`super`], and the types of all arguments.
//!
//! Not checked: that a load is guarded by its checks, and the signatures of calls.

use super::*;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

/// Every broken rule, one a line.
pub fn verify(function: &Function) -> Result<(), String> {
    let mut f = function.clone();
    let cfg = Cfg::new(&mut f);
    let mut verifier =
        Verifier { f: &f, cfg: &cfg, places: vec![None; f.nodes.len()], errors: Vec::new() };
    for &block in &f.layout {
        verifier.record_definitions(block);
    }
    for &block in &f.layout {
        verifier.check_instructions(block);
        verifier.check_terminator(block);
    }
    if verifier.errors.is_empty() { Ok(()) } else { Err(verifier.errors.join("\n")) }
}

struct Verifier<'a> {
    f: &'a Function,
    cfg: &'a Cfg,
    /// Where each value is defined: a parameter at 0, an instruction at its index plus 1.
    places: Vec<Option<(Block, usize)>>,
    errors: Vec<String>,
}

impl Verifier<'_> {
    fn require(&mut self, holds: bool, entity: impl core::fmt::Debug, complaint: &str) {
        if !holds {
            self.errors.push(format!("{entity:?} {complaint}"));
        }
    }

    fn record_definitions(&mut self, block: Block) {
        let data = &self.f[block];
        let params = data.params.iter().map(|&param| (param, 0));
        for (value, index) in params.chain(data.instructions.iter().copied().zip(1..)) {
            let op = self.f[value].op;
            let is_new = self.places[value.index()].replace((block, index)).is_none();
            self.require(is_new, value, "is defined twice");
            self.require(!op.floats() && (op == Op::Param) == (index == 0), value, "is misplaced");
        }
    }

    fn check_use(&mut self, arg: Value, block: Block, index: usize) {
        let is_available = match self.places[arg.index()] {
            None => self.f[arg].op.floats(),
            Some((home, at)) if home == block => at <= index,
            Some((home, at)) if at > 0 && self.f.has_landing_pad(home, at - 1) => {
                self.cfg.dominates(self.f[home].terminator.successors()[0], block)
            }
            Some((home, _)) => self.cfg.dominates(home, block),
        };
        self.require(is_available, (arg, block), "is used where it is not defined");
        self.require(self.f[arg].ty.is_some(), arg, "is used but has no result");
    }

    fn check_instructions(&mut self, block: Block) {
        let f = self.f;
        let pads = |&from: &Block| f[from].terminator.landing_pad() == Some(block);
        let predecessors = self.cfg.predecessors(block);
        let is_pad = predecessors.iter().any(pads);
        self.require(!is_pad || predecessors.iter().all(pads), block, "is not only a landing pad");
        self.require(!is_pad || !f[block].instructions.is_empty(), block, "catches nothing");
        for (index, &value) in f[block].instructions.iter().enumerate() {
            let node = &f[value];
            node.args.iter().for_each(|&arg| self.check_use(arg, block, index));
            self.require((node.op == Op::Caught) == (is_pad && index == 0), value, "is misplaced");
            let types: Vec<Type> = node.args.iter().filter_map(|&arg| f[arg].ty).collect();
            self.require(is_well_typed(node.op, &types, node.ty), value, "has the wrong types");
        }
    }

    fn check_terminator(&mut self, block: Block) {
        let f = self.f;
        let terminator = &f[block].terminator;
        terminator.args().iter().for_each(|&arg| self.check_use(arg, block, usize::MAX));
        let types = |values: &[Value]| values.iter().map(|&value| f[value].ty).collect::<Vec<_>>();
        let is_sound = match terminator {
            Terminator::Jump(to, args) => {
                *to != Function::ENTRY && types(args) == types(&f[*to].params)
            }
            Terminator::Branch(condition, [a, b], _) => {
                f[*a].ty == f[*b].ty && f[*a].ty.is_some_and(|ty| compares(*condition, ty))
            }
            Terminator::Switch { key, cases, targets } => {
                f[*key].ty == Some(Type::Int)
                    && cases.is_sorted_by(|a, b| a.0 < b.0)
                    && cases.iter().all(|&(_, target)| (target as usize) < targets.len())
            }
            Terminator::Try(_) => {
                f[block].instructions.last().is_some_and(|&last| f[last].op.can_throw())
            }
            Terminator::Return(_) | Terminator::Unreachable => true,
        };
        self.require(is_sound, block, "has a malformed terminator");
        if !matches!(terminator, Terminator::Jump(..)) {
            for &to in terminator.successors() {
                let is_private =
                    self.cfg.predecessors(to).len() == 1 || terminator.landing_pad() == Some(to);
                self.require(is_private && f[to].params.is_empty(), (block, to), "needs a jump");
            }
        }
    }
}

fn compares(condition: Condition, ty: Type) -> bool {
    use Condition::*;
    match condition {
        Eq | Ne => true,
        Lt | Le | Gt | Ge => ty != Type::Reference,
        NotLt | NotLe | NotGt | NotGe => ty.is_float(),
        Below | BelowOrEqual | Above | AboveOrEqual => ty.is_integer(),
    }
}

fn is_well_typed(op: Op, args: &[Type], result: Option<Type>) -> bool {
    use Type::{Int, Reference};
    let addresses = |access: Access, operands: usize| {
        let (address, rest) = args.split_at(access.address_args().min(args.len()));
        matches!(address, [Int | Reference] | [Int | Reference, Int])
            && args.len() == access.address_args() + operands
            && rest.iter().all(|&ty| ty == access.kind.into())
    };
    match (op, args) {
        // A reference never turns into a number, so no interior pointer can be made.
        (Op::Unary(_), &[a]) => a != Reference && result.is_some_and(|ty| ty != Reference),
        (Op::Binary(op), &[a, b]) => {
            a != Reference && result == Some(a) && b == if op.is_shift() { Int } else { a }
        }
        (Op::Select(condition), &[a, b, yes, no]) => {
            a == b && compares(condition, a) && yes == no && result == Some(yes)
        }
        (Op::Load(access), _) => addresses(access, 0) && result == Some(access.kind.into()),
        (Op::Store(access), _) => addresses(access, 1),
        (Op::CompareAndSet(access), _) => addresses(access, 2) && result == Some(Int),
        (Op::MarkCard(access), _) => addresses(access, 0),
        (Op::Caught, []) | (Op::NewObject { .. }, [Int]) | (Op::NewArray { .. }, [Int, Int]) => {
            result == Some(Reference)
        }
        (Op::Fence(_) | Op::Poll, [])
        | (Op::NullCheck, [Reference])
        | (Op::BoundsCheck, [Int, Int]) => result.is_none(),
        (Op::Split(Split::Join | Split::Product(_)), [Int, Int]) => result == Some(Type::Long),
        (Op::Split(Split::Low | Split::High), [Type::Long])
        | (Op::Split(Split::UnsignedDiv | Split::Shift(_)), [Int, Int]) => result == Some(Int),
        (Op::Guard(_), [] | [Reference]) => result == Some(Int),
        (Op::ZeroCheck, &[a]) => a.is_integer(),
        (Op::Call(_) | Op::Java(_) | Op::Debug(_), _) => true,
        _ => false,
    }
}
