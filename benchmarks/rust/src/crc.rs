use crate::Random;

static TABLE: [u32; 256] = {
    let (mut table, mut index) = ([0; 256], 0);
    while index < table.len() {
        let (mut c, mut bit) = (index as u32, 0);
        while bit < 8 {
            c = c >> 1 ^ (c & 1).wrapping_neg() & 0xedb8_8320;
            bit += 1;
        }
        table[index] = c;
        index += 1;
    }
    table
};

fn crc32(data: &[u8]) -> i32 {
    !data.iter().fold(!0, |crc: u32, &byte| TABLE[usize::from(crc as u8 ^ byte)] ^ crc >> 8) as i32
}

fn crc16(data: &[u8]) -> i32 {
    let mut crc = 0xffff;
    for &byte in data {
        crc ^= i32::from(byte) << 8;
        for _ in 0..8 {
            crc = if crc & 0x8000 != 0 { crc << 1 ^ 0x1021 } else { crc << 1 };
        }
    }
    crc & 0xffff
}

fn internet_sum(data: &[u8]) -> i32 {
    let words = data.as_chunks().0.iter().map(|&pair| i32::from(u16::from_be_bytes(pair)));
    let mut sum: i32 = words.sum();
    while sum > 0xffff {
        sum = (sum & 0xffff) + (sum >> 16);
    }
    !sum & 0xffff
}

fn hash(data: &[u8], key: u64) -> u64 {
    let ((words, rest), mut a, mut b) = (data.as_chunks(), key, !key);
    for &word in words {
        let word = u64::from(u32::from_le_bytes(word));
        a = (a ^ word).rotate_left(23).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        b = b.rotate_right(11).wrapping_add(a ^ a >> 29);
    }
    for &byte in rest {
        b = (b ^ byte as i8 as u64).wrapping_mul(0x100_0000_01b3);
    }
    a ^ b.swap_bytes() ^ u64::from(a.count_ones() ^ b.leading_zeros())
}

pub fn traffic(seed: i32) -> [u8; 8192] {
    let mut random = Random(seed);
    core::array::from_fn(|_| random.next(256) as u8)
}

pub fn round(traffic: &[u8], seed: i32) -> i64 {
    let (mut random, mut sum) = (Random(seed), 0_i64);
    for _ in 0..400 {
        let from = random.next(traffic.len() as u32 - 1024) as usize;
        let packet = &traffic[from..from + 64 + random.next(960) as usize];
        for check in [crc16(&packet[..64]), crc32(packet), internet_sum(packet)] {
            sum = sum.wrapping_mul(31).wrapping_add(check.into());
        }
        sum = hash(packet, sum as u64) as i64;
    }
    sum
}
