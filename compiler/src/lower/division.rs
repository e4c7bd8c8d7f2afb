//! Division by a constant, as a multiplication by its reciprocal in fixed point (Granlund and
//! Montgomery, 1994). That takes more instructions than a division, but far fewer cycles.

use crate::ir::*;
use alloc::vec::Vec;
use ibrik_image::Isa;

/// `floor(x * multiplier / 2^shift)` is `x / divisor`, or one less if `x` is negative.
#[derive(Clone, Copy, Debug)]
struct Reciprocal {
    multiplier: u128,
    shift: u32,
}

impl Reciprocal {
    /// The smallest that serves every `x` from `-limit` to `limit`. The divisor is no power of two.
    fn new(divisor: u64, limit: u64, least_shift: u32) -> Reciprocal {
        let with_shift = |shift: u32| Reciprocal {
            multiplier: (1u128 << shift) / u128::from(divisor) + 1,
            shift,
        };
        // The error, times the largest `x`, must stay below one step of the quotient.
        let is_exact = |it: &Reciprocal| {
            (it.multiplier * u128::from(divisor) - (1 << it.shift)) * u128::from(limit)
                < 1 << it.shift
        };
        (least_shift..127).map(with_shift).find(is_exact).expect("twice the width always serves")
    }
}

/// Rewrites the divisions and remainders of the blocks that `is_hot` accepts. Returns whether there
/// were any.
pub fn multiply_by_reciprocals(
    f: &mut Function,
    isa: Isa,
    is_hot: impl Fn(&BlockData) -> bool,
) -> bool {
    let describe = |(block, index, value): (Block, usize, Value)| {
        let Op::Binary(Binary::Div | Binary::Rem) = f[value].op else { return None };
        let divisor = f.as_integer(f[value].args[1])?;
        let is_wanted = is_hot(&f[block]) && divisor.unsigned_abs().count_ones() > 1;
        // A Cortex-M divides words in 2 to 12 cycles.
        let is_quick = isa.is_thumb() && f.ty(value) == Type::Int;
        (is_wanted && !is_quick).then_some((block, index, divisor))
    };
    let sites: Vec<_> = f.sites().filter_map(describe).collect();
    for &(block, index, divisor) in sites.iter().rev() {
        let Node { op, args, .. } = f[f[block].instructions[index]].clone();
        let (mut b, next) = Builder::replacing(f, block, index);
        let ty = b.f.ty(args[0]);
        let mut result = quotient(&mut b, args[0], divisor.unsigned_abs());
        if divisor < 0 {
            result = b.unary(Unary::Neg, result, ty);
        }
        if op == Op::Binary(Binary::Rem) {
            let multiple = b.binary(Binary::Mul, result, args[1]);
            result = b.binary(Binary::Sub, args[0], multiple);
        }
        b.jump(next, &[result]);
    }
    !sites.is_empty()
}

fn quotient(b: &mut Builder, x: Value, divisor: u64) -> Value {
    let (ty, Fact { low, high, .. }) = (b.f.ty(x), b.f[x].fact);
    let limit = low.unsigned_abs().max(high.unsigned_abs());
    let least_shift = if ty == Type::Long { 64 } else { 0 };
    let Reciprocal { multiplier, shift } = Reciprocal::new(divisor, limit, least_shift);
    let factor = b.f.constant(Const::Long(multiplier as i64));
    let floor = if ty == Type::Long {
        let mut upper = b.binary(Binary::MulHigh, x, factor);
        // Taken as signed, such a multiplier is 2^64 too small.
        if multiplier >> 63 != 0 {
            upper = b.binary(Binary::Add, upper, x);
        }
        b.binary_int(Binary::Shr, upper, shift as i32 - 64)
    } else {
        let wide = b.unary(Unary::Convert, x, Type::Long);
        let product = b.binary(Binary::Mul, wide, factor);
        let op = if low >= 0 { Binary::Ushr } else { Binary::Shr };
        let shifted = b.binary_int(op, product, shift as i32);
        b.unary(Unary::Convert, shifted, Type::Int)
    };
    if low >= 0 {
        return floor;
    }
    let sign = b.binary_int(Binary::Shr, x, ty.bits() as i32 - 1);
    b.binary(Binary::Sub, floor, sign)
}

#[cfg(test)]
mod tests {
    use super::Reciprocal;

    #[test]
    fn reciprocals_are_exact_and_fit_their_registers() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..20_000 {
            let (bits, least_shift) = [(32, 0), (64, 64)][round % 2];
            let divisor = (random.u64(..) >> random.u32(65 - bits..63)).max(3);
            let limit = (1u64 << (bits - 1)) >> [0, random.u32(..bits)][round / 2 % 2];
            if divisor.is_power_of_two() {
                continue;
            }
            let Reciprocal { multiplier, shift } = Reciprocal::new(divisor, limit, least_shift);
            assert!(multiplier < 1 << bits && shift - least_shift < 64, "{divisor}");
            let last = limit - limit % divisor;
            for size in [1, limit, last, last.saturating_sub(1), random.u64(..=limit)] {
                for x in [i128::from(size), -i128::from(size)] {
                    let found = ((x * multiplier as i128) >> shift) + i128::from(x < 0);
                    assert_eq!(found, x / i128::from(divisor), "{x} / {divisor}");
                }
            }
        }
    }
}
