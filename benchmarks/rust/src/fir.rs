use crate::Random;
use core::array::from_fn;

const BLOCK: usize = 256;
const TAPS: usize = 32;

type Block = [i16; BLOCK];

fn saturate(value: i32) -> i16 {
    value.clamp(-32768, 32767) as i16
}

struct LowPass {
    taps: [i16; TAPS],
    window: [i16; TAPS - 1 + BLOCK],
}

impl LowPass {
    fn process(&mut self, input: &Block, out: &mut Block) {
        self.window.copy_within(BLOCK.., 0);
        self.window[TAPS - 1..].copy_from_slice(input);
        for (i, out) in out.iter_mut().enumerate() {
            let mut sum = 1 << 14;
            for (k, &tap) in self.taps.iter().enumerate() {
                sum += i32::from(tap) * i32::from(self.window[i + k]);
            }
            *out = saturate(sum >> 15);
        }
    }
}

struct Biquad {
    factors: [i32; 5],
    history: [i32; 4],
}

impl Biquad {
    fn process(&mut self, samples: &mut Block) {
        let [b0, b1, b2, a1, a2] = self.factors;
        let product = |a: i32, b: i32| i64::from(a) * i64::from(b);
        for sample in samples {
            let (x, [x1, x2, y1, y2]) = (i32::from(*sample), self.history);
            let sum = product(b0, x) + product(b1, x1) + product(b2, x2);
            *sample = saturate(((sum - product(a1, y1) - product(a2, y2)) >> 14) as i32);
            self.history = [x, x1, i32::from(*sample), y1];
        }
    }
}

fn mix(wet: &mut Block, dry: &Block, gain: i32) {
    for (wet, &dry) in wet.iter_mut().zip(dry) {
        *wet = saturate(i32::from(*wet) + ((i32::from(dry) * gain) >> 15));
    }
}

fn level(samples: &Block) -> i64 {
    let (mut power, mut peak) = (0, 0);
    for &sample in samples {
        let sample = i32::from(sample);
        power += i64::from(sample * sample);
        peak = peak.max(sample.abs());
    }
    power + i64::from(peak)
}

pub fn input(seed: i32) -> [Block; 8] {
    let mut random = Random(seed);
    let mut sample = |i| i32::from((i * 768) as i16) + random.next(8000) as i32 - 4000;
    from_fn(|_| from_fn(|i| saturate(sample(i))))
}

pub fn round(input: &[Block], seed: i32) -> i64 {
    let taps = from_fn(|i| (5 * (i + 1) * (TAPS - i)) as i16);
    let mut low_pass = LowPass { taps, window: [0; _] };
    let mut high_pass = Biquad { factors: [15672, -31344, 15672, -31313, 14991], history: [0; 4] };
    let (mut out, mut sum) = ([0; BLOCK], 0_i64);
    for n in 0..64 {
        let block = &input[(seed + n) as usize % input.len()];
        low_pass.process(block, &mut out);
        high_pass.process(&mut out);
        mix(&mut out, block, (seed + n * 500) & 0x7fff);
        sum = sum.wrapping_mul(31).wrapping_add(level(&out));
    }
    sum
}
