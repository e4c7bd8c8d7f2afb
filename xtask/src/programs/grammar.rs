//! A grammar of small Java methods, aimed at what the optimizer reasons about: counted loops whose
//! indices stray out of bounds, aliases, overflow, handlers, objects that escape seldom or never,
//! locks, calls with several targets, and loops that may run in vectors.
//!
//! Every method ends: loops are counted, and nothing assigns a counter or `n`. The names that a method
//! uses are its parameters, its locals, and the members of `tests/programs/World.java`.

/// In a rule, `#X` stands for the nonterminal `X`. A rule that is listed twice is twice as likely.
pub type Rules = &'static [&'static str];

#[rustfmt::skip]
pub const CONSTANT: Rules = &[
    "0", "1", "2", "3", "4", "5", "7", "8", "15", "16", "31", "32", "33", "63", "127", "128", "255",
    "256", "1000", "32767", "65535", "(-1)", "(-2)", "(-128)", "(-32768)", "2147483646",
    "2147483647", "(-2147483647)", "(-2147483648)",
];
#[rustfmt::skip]
pub const INT_LEAF: Rules = &["#v", "#v", "#v", "#c", "#c", "#k", "n"];
#[rustfmt::skip]
pub const INT: Rules = &[
    "#j", "#j", "#j", "#j", "#j", "(#i + #i)", "(#i + #j)", "(#i - #i)", "(#i * #j)", "(#i & #i)",
    "(#i | #j)", "(#i ^ #i)", "(#i << #j)", "(#i >> #j)", "(#i >>> #j)", "(#i / #q)", "(#i % #q)",
    "#a[#x]", "#a[#x]", "#a[#x]", "#a[#x]", "#a.length", "#o.#f", "#o.#f", "#o.fixed", "total",
    "((Solid) #o).z", "(#b ? #i : #i)", "(#b ? #k : #j)", "((byte) #i)", "((short) #i)",
    "((char) #i)", "((int) #l)", "((int) #d)", "(-#i)", "(~#i)", "#u(#i)", "#u(#i)", "#u(#i)",
    "#t(#i, #j)", "#t(#i, #j)", "new Cell(#i, #j).sum()", "(new int[] {#i, #j})[1]",
    "Long.compare(#l, #l)", "Integer.valueOf(#i).intValue()", "#C", "#H.scale(#j)", "#H.sides()",
];
#[rustfmt::skip]
pub const DIVISOR: Rules = &[
    "(#i | 1)", "#j", "1", "2", "3", "4", "5", "7", "8", "10", "16", "641", "1000", "65521", "2147483647",
    "(-1)", "(-3)", "(-4)", "(-7)", "(-2147483648)",
];
#[rustfmt::skip]
pub const UNARY: Rules = &[
    "Math.abs", "Integer.numberOfLeadingZeros", "Integer.bitCount", "sign", "bump", "risky",
    "p.offset", "q.add", "shape.scale", "Integer.numberOfTrailingZeros", "Integer.reverseBytes",
];
#[rustfmt::skip]
pub const BINARY: Rules =
    &["Math.min", "Math.max", "Integer.compare", "Integer.compareUnsigned", "Integer.rotateLeft"];
#[rustfmt::skip]
pub const INDEX_LEAF: Rules = &["#c", "#c", "0", "3", "#j & 7", "#j & 15"];
#[rustfmt::skip]
pub const INDEX: Rules = &[
    "#c", "#c", "#c", "#c", "#c + 1", "#c - 1", "#c + #c", "#c * 2", "20 - #c", "n - #c", "#c & 7",
    "#c + (n & 3)", "#c >> 1", "#c % 5", "(#j >>> 1) % 5", "#i & 7", "2",
];
#[rustfmt::skip]
pub const LONG_LEAF: Rules = &[
    "l", "m", "((long) #j)", "((long) #j)", "0L", "1L", "(-1L)", "31L", "0xffffffffL", "0x100000000L",
    "Long.MIN_VALUE", "Long.MAX_VALUE",
];
#[rustfmt::skip]
pub const LONG: Rules = &[
    "l", "(#l + #l)", "(#l - #l)", "(#l * #l)", "(#l & #l)", "(#l | #l)", "(#l ^ #l)", "(#l << #j)",
    "(#l >> #j)", "(#l >>> #j)", "(#l / #q)", "(#l % #q)", "(#l / 0x100000000L)", "((long) #i)",
    "((long) #d)", "p.wide", "longs[#x]", "(#l / 1000000007000L)", "(#l % Long.MAX_VALUE)",
    "(#l / Long.MIN_VALUE)", "Math.multiplyHigh(#l, #l)", "Long.reverseBytes(#l)",
    "(#l + (Long.compareUnsigned(#l, #l) < 0 ? 1 : 0))", "((long) Long.numberOfTrailingZeros(#l))",
    "(#l & 0xffL | #l << 8)",
];
#[rustfmt::skip]
pub const DOUBLE_LEAF: Rules =
    &["x", "((double) #j)", "((float) x)", "0.0", "(-0.0)", "0.5", "4.0", "3f", "Double.NaN"];
#[rustfmt::skip]
pub const DOUBLE: Rules = &[
    "x", "(#d + #d)", "(#d - #d)", "(#d * #d)", "(#d / #d)", "((float) #l)",
    "Math.floor(#d)", "Math.ceil(#d)", "Math.rint(#d)", "Math.min(#d, #d)",
];
#[rustfmt::skip]
pub const TEST_LEAF: Rules = &["f", "!f", "(#j #r #j)", "(#j #r #j)"];
#[rustfmt::skip]
pub const TEST: Rules = &[
    "(#i #r #j)", "(#i #r #j)", "(#i #r #i)", "(#j #r #j)", "(#l #r #l)", "(#d #r #d)", "!(#d #r #d)",
    "(#o == null)", "(#o != null)", "(#o == q)", "(#o instanceof Solid)", "(#o instanceof Shape)", "f",
    "flags[#x]", "isOdd(#i)", "(#b && #b)", "(#b || #b)", "(#b ^ #b)",
];
#[rustfmt::skip]
pub const SIMPLE_STATEMENT: Rules = &[
    "#v = #i;", "#v += #i;", "#v ^= #i;", "#v -= #i;", "u[#x] = #i;", "#a[#x] += #i;", "#a[#x] ^= #i;",
    "#o.x = #i;", "#o.#f += #i;", "l = #l;", "m ^= #l;", "p.wide += #l;", "x = #d;", "f = #b;",
    "flags[#x] = #b;", "total += #i;", "#w", "#w", "if (#b) #e",
];
#[rustfmt::skip]
pub const REFERENCE_STATEMENT: Rules = &[
    "r = #o;", "r = new Cell(#i, #j);", "q = new Solid(#i);", "#o.next = #o;", "shared = #o;", "u = v;",
    "System.arraycopy(#a, #x, u, #x, #j & 7);", "java.util.Arrays.fill(bytes, #j & 3, #x, (byte) #j);",
    "v = p.row;", "p.row = v;", "cells[#x] = #o;", "r = cells[#x];",
];
#[rustfmt::skip]
pub const STATEMENT: Rules = &[
    "#s", "#s", "#s", "#s", "#L", "#L", "#L", "#L", "if (#b) #B", "if (#b) #B else #B",
    "try #B catch (#E e#N) { #s }", "try #B catch (#E e#N) { #s } finally { c++; }",
    "switch (#i & 7) { case 0: #s case 1: #B break; case 3: case 4: #s break; default: #s }",
    "synchronized (q) #B",
    "#M", "#M", "#M", "#Y", "#Y", "#Y", "#Y",
];
/// `$` is the counter.
#[rustfmt::skip]
pub const LOOP: Rules = &[
    "int $ = #y; $ < #z; $ += #p",
    "int $ = #y; $ < #z; $ += #p",
    "int $ = 0; $ < #z; $++",
    "int $ = #y; $ + 1 <= #z; $ += #p",
    "int $ = #z - 1; $ >= #y; $ -= #p",
    "int $ = #z; $ > #y; $ -= #p",
    "int $ = 0; $ != n; $++",
    "int $ = Integer.MAX_VALUE - n; $ > 0; $ += #p",
    "int $ = Integer.MIN_VALUE + n; $ < 0; $ -= #p",
    "int $ = 0, $end = n; $ < $end; $++, $end--",
];

/// Objects that live for one statement, or that get away from it on some path.
#[rustfmt::skip]
pub const OBJECT_STATEMENT: Rules = &[
    "{ Cell t = new Cell(#i, #j); if (#b) t.x += #i; else t.b = (byte) #i; \
     for (int k = 0; k < (n & 3); k++) t.y += t.x; a += t.sum() + t.b; }",
    "{ Cell t = new Cell(#i, #j); t.y ^= #i; if (#b) #W = t; t.x++; shared.y += 3; #v += t.sum(); }",
    "{ Cell t = #b ? new Cell(#j, #j) : new Solid(#i); t.x += #j; #v += t.offset(#j); }",
    "{ Cell t = new Cell(#j, 1), w = new Solid(#j); t.next = w; if (#b) w = t; w.x += #i; \
     #v += t.x * 3 + t.next.x + (w == t ? 1 : 0); }",
    "{ Cell t = new Cell(#j, #j); for (int k = 0; k < (n & 7); k++) t = new Cell(t.y + k, t.x ^ #j); \
     #v += t.sum(); }",
    "{ Cell t = new Cell(#j, #j); try { t.x = #i; t.y = risky(#i); } \
     catch (#E e#N) { #W = t; } #v += t.sum(); }",
    "{ Cell t = new Cell(#i, 2); synchronized (t) { t.add(#i); if (#b) #W = t; \
     #v += Thread.holdsLock(t) ? t.add(1) : 99; } }",
    "synchronized (#o) { synchronized (q) { #s } q.add(#j); }",
    "{ int[] t = new int[3]; t[0] = #i; t[#j & 3] += #j; if (#b) p.row = t; #v += t[0] - t[2]; }",
    "{ Integer t = (int) #i; Object w = #b ? t : (Object) (long) #j; #v += w.hashCode() + (w.equals(t) ? 1 : 0); }",
    "{ Integer t = 0; for (int k = 0; k < (n & 7); k++) t += #j; #v ^= t; }",
    "{ int t = #i; Shape w = k -> k * t + total; #v += (#b ? w : shape).scale(#j); }",
    "for (Shape t : java.util.List.of(shape, #H, #H)) #v += t.scale(#j);",
    "{ Object t = #O; if (t instanceof Shape w) #v += w.scale(#j); else #v += ((Cell) t).offset(#j); }",
    "{ Object t = #O; #v += ((Shape) t).scale(#j) + ((Shape) t).sides(); if (#b) #v += ((Solid) t).z; }",
];
#[rustfmt::skip]
pub const SHAPE: Rules = &["shape", "shapes[#j & 7]", "shapes[#c & 7]", "shapes[n & 1]", "new Ring()"];
#[rustfmt::skip]
pub const TEXT: Rules = &[
    "text", "text", "texts[#j & 7]", "texts[#c & 7]", "\"ab\"", "(text + #j)", "text.substring(#j & 7)",
    "new StringBuilder(text).append((char) ('a' + (#j & 511))).toString()",
];
#[rustfmt::skip]
pub const LIBRARY_CALL: Rules = &[
    "#T.length()", "#T.charAt(#x)", "#T.hashCode()", "#T.indexOf('a' + (#j & 3), #j)", "#T.indexOf(#T)",
    "#T.compareTo(#T)", "(#T.equals(#T) ? 1 : 0)", "java.util.Arrays.mismatch(u, v)",
    "java.util.Arrays.hashCode(#a)", "java.nio.ByteBuffer.wrap(bytes).getInt(#x)",
];

/// Loops over the arrays of `World.Rows`. Their counter is `k`.
#[rustfmt::skip]
pub const ROW_LOOP: Rules = &[
    "for (#K) { #V }", "for (#K) { #V }", "for (#K) { #V #V }", "for (#K) { #R }", "for (#K) { #R }",
    "for (#K) { #V #R }", "for (#K) { if (#g #r #g) break; #V }",
    "try { for (#K) { #V #V } } catch (#E e#N) { c++; }",
    "{ int k = #y; for (; k < z.size; k++) { if (#g #r #g || #g == 77) break; #V } c += k; }",
    "{ int k = 0; while (k < z.size && (#g | 1) != 77 + (b & 1)) k++; c += k; }",
    "{ int k = 0; do { #V } while (++k < z.size); c += k; }",
];
#[rustfmt::skip]
pub const ROW_RANGE: Rules = &[
    "int k = 0; k < z.size; k++", "int k = 0; k < z.size; k++", "int k = 1; k < z.size; k++",
    "int k = 1; k < z.size; k++", "int k = #y; k < z.ints.length; k++", "int k = 1; k <= n; k++",
    "int k = 0; k != z.size; k++", "int k = 1, left = n; left > 0 && k < z.size; k++, left--",
];
#[rustfmt::skip]
pub const ROW_INDEX: Rules = &[
    "k", "k", "k", "k", "k", "k", "k + 1", "k - 1", "k + 2", "k + 15", "k + 16", "k + 63", "k + 64",
    "k + (n & 31)",
];
#[rustfmt::skip]
pub const ROW_STORE: Rules = &[
    "z.ints[#X] = #g;", "z.others[#X] += #g;", "z.ints[#X] ^= #g;", "z.bytes[#X] = (byte) #G;",
    "z.octets[#X] += #G;", "z.bytes[#X] = (byte) #g;", "z.shorts[#X] = (short) #g;",
    "z.chars[#X] = (char) #G;", "z.flags[#X] = #g #r #g;", "z.longs[#X] = #h;", "z.longs[#X] += #h;",
    "z.floats[#X] = #F;", "z.floats[#X] += #F;", "z.doubles[#X] = #D;", "z.doubles[#X] *= #D;",
];
#[rustfmt::skip]
pub const ROW_REDUCTION: Rules = &[
    "a += #g;", "a -= #g;", "a ^= #g;", "a |= #g;", "a &= #g;", "a = a * 31 + #g;", "a = #g + a * -3;",
    "a = (a + #g) * 5;", "a = Math.max(a, #g);", "a = Math.min(#g, a);", "if (#g #r #g) a++;",
    "{ int t = #g; if (t > a) a = t; }", "{ int t = #g; if (t #r #j) a += t; else a ^= 1; }",
    "a = #g - a;", "m += #h;", "m ^= #h;", "m += #g;", "m = Math.max(m, #h);", "x += #D;",
];
#[rustfmt::skip]
pub const BYTE_LANES_LEAF: Rules = &[
    "z.bytes[#X]", "z.octets[#X]", "(z.bytes[#X] & 255)", "(z.octets[#X] & 255)", "b", "((byte) b)", "#k",
];
#[rustfmt::skip]
pub const BYTE_LANES: Rules = &[
    "#G", "(#G #J #G)", "(#G #J #G)", "(#G #Z (#k & 7))", "(~#G)", "Math.abs(#G)", "Math.min(#G, #G)",
    "(#G #r #G ? #G : #G)",
];
#[rustfmt::skip]
pub const INT_LANES_LEAF: Rules = &[
    "z.ints[#X]", "z.ints[#X]", "z.others[#X]", "z.others[#X]", "z.shorts[#X]", "z.chars[#X]",
    "(z.shorts[#X] & 65535)", "#G", "#G", "z.others[n & 7]",
];
#[rustfmt::skip]
pub const INT_LANES: Rules = &[
    "#g", "#g", "(#g #J #g)", "(#g #J #g)", "(#g #J #g)", "(#g #Z #k)", "(#g #Z b)", "(-#g)", "(~#g)",
    "((byte) #g)", "((char) #g)", "((short) #g)", "((int) #h)", "((int) #F)", "Math.abs(#g)",
    "Math.max(#g, #g)", "(#g #r #g ? #g : #g)", "(Integer.compareUnsigned(#g, #g) < 0 ? 1 : #g)",
    "Float.floatToRawIntBits((float) #g)", "clamp(#g)",
];
#[rustfmt::skip]
pub const LONG_LANES: Rules = &[
    "#h", "(#h #J #h)", "(#h #J #h)", "(#h #Z #k)", "(#h #Z b)", "((long) #g)", "((long) #D)", "Math.abs(#h)",
    "(#h #r #h ? #h : #h)",
];
#[rustfmt::skip]
pub const FLOAT_LANES: Rules = &[
    "#F", "(#F #P #F)", "(#F #P #F)", "((float) #g)", "(-#F)", "Math.abs(#F)", "Math.max(#F, #F)",
    "(#F #r #F ? #F : #F)",
];
#[rustfmt::skip]
pub const DOUBLE_LANES: Rules = &[
    "#D", "(#D #P #D)", "(#D #P #D)", "((double) #g)", "((double) #h)", "((double) #F)", "Math.sqrt(#D)",
    "Math.floor(#D)", "Math.rint(#D)", "Math.min(#D, #D)", "(!(#D #r #D) ? #D : #D)",
];
