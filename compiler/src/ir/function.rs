//! A function: arrays of instructions and blocks, indexed by ids.

use super::vector::VectorLoop;
use super::{Condition, Const, Fact, Op, Type};
use crate::backend::output::{CallCounts, Position};
use alloc::vec::Vec;
use core::ops::{Index, IndexMut};
use ibrik_runtime_core::{Map, MethodId, id};
use smallvec::SmallVec;

id!(Value, "v");
id!(Block, "b");
id!(
    /// An index into [`Function::positions`].
    PositionId, "@"
);

pub type Args = SmallVec<[Value; 4]>;

#[derive(Clone, Debug)]
pub struct Node {
    pub op: Op,
    pub args: Args,
    /// The type of the result, if there is one.
    pub ty: Option<Type>,
    pub position: PositionId,
    /// What is known of the result where it is defined.
    pub fact: Fact,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Terminator {
    Jump(Block, Args),
    /// To the first target if the condition holds, else to the second.
    Branch(Condition, [Value; 2], [Block; 2]),
    /// The keys ascend. Each case indexes `targets`, which are distinct; the default is the first.
    Switch {
        key: Value,
        cases: Vec<(i32, u32)>,
        targets: Vec<Block>,
    },
    /// To the first target, or to the landing pad if the block's last instruction throws.
    Try([Block; 2]),
    Return(Option<Value>),
    #[default]
    Unreachable,
}

impl Terminator {
    pub fn successors(&self) -> &[Block] {
        match self {
            Terminator::Jump(target, _) => core::slice::from_ref(target),
            Terminator::Branch(_, _, targets) | Terminator::Try(targets) => targets,
            Terminator::Switch { targets, .. } => targets,
            Terminator::Return(_) | Terminator::Unreachable => &[],
        }
    }

    pub fn successors_mut(&mut self) -> &mut [Block] {
        match self {
            Terminator::Jump(target, _) => core::slice::from_mut(target),
            Terminator::Branch(_, _, targets) | Terminator::Try(targets) => targets,
            Terminator::Switch { targets, .. } => targets,
            Terminator::Return(_) | Terminator::Unreachable => &mut [],
        }
    }

    pub fn args(&self) -> &[Value] {
        match self {
            Terminator::Jump(_, args) => args,
            Terminator::Branch(_, args, _) => args,
            Terminator::Switch { key, .. } => core::slice::from_ref(key),
            Terminator::Return(value) => value.as_slice(),
            Terminator::Try(_) | Terminator::Unreachable => &[],
        }
    }

    pub fn args_mut(&mut self) -> &mut [Value] {
        match self {
            Terminator::Jump(_, args) => args,
            Terminator::Branch(_, args, _) => args,
            Terminator::Switch { key, .. } => core::slice::from_mut(key),
            Terminator::Return(value) => value.as_mut_slice(),
            Terminator::Try(_) | Terminator::Unreachable => &mut [],
        }
    }

    pub fn landing_pad(&self) -> Option<Block> {
        match self {
            Terminator::Try([_, pad]) => Some(*pad),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    pub params: Vec<Value>,
    pub instructions: Vec<Value>,
    pub terminator: Terminator,
    /// If a branch or a switch leads here: the share of its runs that did so in the profile.
    pub odds: Option<f32>,
    /// Runs only on the way to an exception, on a slow path, or where the profile never came.
    pub is_cold: bool,
    /// An estimate of how often it runs for each call. This and the depth are set with the layout.
    pub frequency: f32,
    pub loop_depth: u32,
}

/// The part of the profile that a function is compiled for.
#[derive(Clone, Debug)]
pub struct Context {
    /// The calls that lead to it, the outermost first.
    pub callers: Vec<(MethodId, u32)>,
    /// How often it was called, in units of the count that makes code hot.
    pub heat: f32,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub method: MethodId,
    /// These two also hold what is no longer used.
    pub nodes: Vec<Node>,
    pub blocks: Vec<BlockData>,
    /// The reachable blocks, the entry first.
    pub layout: Vec<Block>,
    /// The first is the method's own start.
    pub positions: Vec<Position>,
    pub calls: CallCounts,
    pub vector_loops: Vec<VectorLoop>,
    pub context: Option<Context>,
    floating: Map<Op, Value>,
}

impl Function {
    pub const ENTRY: Block = Block(0);

    /// A function that has only an entry block, without parameters.
    pub fn new(method: MethodId) -> Function {
        Function {
            method,
            nodes: Vec::new(),
            blocks: alloc::vec![BlockData::default()],
            layout: alloc::vec![Function::ENTRY],
            positions: alloc::vec![Position { method, pc: 0, caller: None }],
            calls: CallCounts::default(),
            vector_loops: Vec::new(),
            context: None,
            floating: Map::default(),
        }
    }

    pub fn add_block(&mut self) -> Block {
        self.blocks.push(BlockData::default());
        Block(self.blocks.len() as u32 - 1)
    }

    /// An instruction that is in no block yet.
    pub fn add_node(&mut self, op: Op, args: &[Value], ty: Option<Type>, at: PositionId) -> Value {
        self.nodes.push(Node {
            op,
            args: Args::from_slice(args),
            ty,
            position: at,
            fact: Fact::of(ty),
        });
        Value(self.nodes.len() as u32 - 1)
    }

    pub fn add_param(&mut self, block: Block, ty: Type) -> Value {
        let param = self.add_node(Op::Param, &[], Some(ty), PositionId(0));
        self[block].params.push(param);
        param
    }

    pub fn constant(&mut self, constant: Const) -> Value {
        self.float(Op::Const(constant), constant.ty())
    }

    pub fn thread(&mut self) -> Value {
        self.float(Op::Thread, Type::Int)
    }

    fn float(&mut self, op: Op, ty: Type) -> Value {
        if let Some(&value) = self.floating.get(&op) {
            return value;
        }
        let value = self.add_node(op, &[], Some(ty), PositionId(0));
        self.floating.insert(op, value);
        value
    }

    /// Moves the instructions from `index` on, and the terminator, to a new block.
    pub fn split(&mut self, block: Block, index: usize) -> Block {
        let tail = self.add_block();
        self[tail].instructions = self[block].instructions.split_off(index);
        self[tail].terminator = core::mem::take(&mut self[block].terminator);
        tail
    }

    /// Rewrites every argument in the reachable blocks.
    pub fn map_args(&mut self, map: impl Fn(Value) -> Value) {
        for block in &self.layout {
            let data = &mut self.blocks[block.index()];
            for value in &data.instructions {
                self.nodes[value.index()].args.iter_mut().for_each(|arg| *arg = map(*arg));
            }
            data.terminator.args_mut().iter_mut().for_each(|arg| *arg = map(*arg));
        }
    }

    /// Every instruction of the reachable blocks, with its block and its index there.
    pub fn sites(&self) -> impl DoubleEndedIterator<Item = (Block, usize, Value)> + '_ {
        self.layout.iter().flat_map(|&block| {
            let instructions = self[block].instructions.iter().enumerate();
            instructions.map(move |(index, &value)| (block, index, value))
        })
    }

    /// The frames that a position stands for, the innermost first.
    pub fn frames(&self, position: PositionId) -> impl Iterator<Item = &Position> {
        let caller = |frame: &&Position| frame.caller.map(|index| &self.positions[index as usize]);
        core::iter::successors(Some(&self.positions[position.index()]), caller)
    }

    /// How often each value is an argument.
    pub fn count_uses(&self) -> Vec<u32> {
        let mut counts = alloc::vec![0; self.nodes.len()];
        for &block in &self.layout {
            let data = &self[block];
            let args = data.instructions.iter().flat_map(|&value| &self[value].args[..]);
            args.chain(data.terminator.args()).for_each(|arg| counts[arg.index()] += 1);
        }
        counts
    }

    /// Whether the instruction at `index` goes to a landing pad if it throws.
    pub fn has_landing_pad(&self, block: Block, index: usize) -> bool {
        index + 1 == self[block].instructions.len()
            && self[block].terminator.landing_pad().is_some()
    }

    /// Removes the instructions that `keep` refuses, and their exception edges.
    pub fn retain(&mut self, block: Block, keep: impl Fn(Value) -> bool) {
        let data = &mut self[block];
        if let (Terminator::Try([next, _]), Some(&last)) =
            (&data.terminator, data.instructions.last())
            && !keep(last)
        {
            data.terminator = Terminator::Jump(*next, Args::new());
        }
        data.instructions.retain(|&value| keep(value));
    }

    /// The type of a value that has one.
    pub fn ty(&self, value: Value) -> Type {
        self[value].ty.expect("an instruction without a result is never an argument")
    }

    pub fn as_const(&self, value: Value) -> Option<Const> {
        match self[value].op {
            Op::Const(constant) => Some(constant),
            _ => None,
        }
    }

    /// The value of an `Int` or `Long` constant.
    pub fn as_integer(&self, value: Value) -> Option<i64> {
        match self[value].op {
            Op::Const(Const::Int(int)) => Some(int.into()),
            Op::Const(Const::Long(long)) => Some(long),
            _ => None,
        }
    }
}

impl Index<Value> for Function {
    type Output = Node;

    fn index(&self, value: Value) -> &Node {
        &self.nodes[value.index()]
    }
}

impl IndexMut<Value> for Function {
    fn index_mut(&mut self, value: Value) -> &mut Node {
        &mut self.nodes[value.index()]
    }
}

impl Index<Block> for Function {
    type Output = BlockData;

    fn index(&self, block: Block) -> &BlockData {
        &self.blocks[block.index()]
    }
}

impl IndexMut<Block> for Function {
    fn index_mut(&mut self, block: Block) -> &mut BlockData {
        &mut self.blocks[block.index()]
    }
}
