//! Priorities, deadlocks, exhaustion, and cores that race through call sites.

use crate::sandbox::{Outcome, Sandbox, boards};
use std::fmt::Write;
use std::fs::File;

#[test]
fn threads_keep_the_schedulers_promises() {
    let mut input = vec![0; 128 << 10];
    fastrand::Rng::with_seed(2).fill(&mut input);
    let step = |hash: i32, &byte: &u8| hash.wrapping_mul(31).wrapping_add((byte as i8).into());
    let digest = format!("{} {}\n", input.len(), input.iter().fold(0, step));

    for board in boards() {
        let sandbox = Sandbox::new();
        sandbox.write("Scheduling.java", include_str!("Scheduling.java"));
        sandbox.run(&format!("build --board {board} -o it.elf Scheduling.java")).succeeded();
        sandbox.run("run it.elf inversion").printed("low\nhigh\nmiddle\nlow again\n");
        sandbox.run("run it.elf exhaustion").printed("threads: true\nstack\n");
        sandbox.run("run --count it.elf long-sleep").printed("3600000\n");
        sandbox
            .run("run --count --heap 2M it.elf long-services")
            .printed("0 wrong; met a copy halfway: true\n");

        let report = sandbox.run("run it.elf deadlock").succeeded().stderr;
        for fact in ["deadlock", "lock a java.lang.StringBuilder", "held by \"philosopher 1\""] {
            assert!(report.contains(fact), "no {fact:?} in: {report}");
        }

        sandbox.write("input", &input);
        let mut reader = sandbox.ibrik("run --heap 1M it.elf slow-reader");
        Outcome::of(reader.stdin(File::open(sandbox.path("input")).unwrap())).printed(&digest);
    }
}

const METHODS: usize = 50;
const SITES_PER_METHOD: usize = 40;

/// Four threads meet before each method, then take its fresh sites with a class each.
fn racing_program() -> String {
    let mut source = String::from("class Race { interface Source { int id(); }\n");
    for id in 0..4 {
        let body = format!("public int id() {{ return {id}; }}");
        writeln!(source, "static class R{id} implements Source {{ {body} }}").unwrap();
    }
    let mut calls = String::new();
    for method in 0..METHODS {
        let sites = "if (s.id() != me) wrong++;".repeat(SITES_PER_METHOD);
        let body =
            format!("int wrong = 0; for (int i = 0; i < 20; i++) {{ {sites} }} return wrong;");
        writeln!(source, "static int m{method}(Source s, int me) {{ {body} }}").unwrap();
        writeln!(calls, "meet({method}, me); wrong[me] += m{method}(sources[me], me);").unwrap();
    }
    source + &format!(
        "static final java.util.concurrent.atomic.AtomicInteger MET = new java.util.concurrent.atomic.AtomicInteger();
        static void meet(int round, int me) {{
            MET.incrementAndGet();
            while (MET.get() < 4 * (round + 1)) Thread.yield();
            if (round % 4 == me) System.gc();
        }}
        public static void main(String[] args) throws Exception {{
            Source[] sources = {{new R0(), new R1(), new R2(), new R3()}};
            int[] wrong = new int[4];
            Thread[] threads = new Thread[4];
            for (int t = 0; t < 4; t++) {{
                int me = t;
                (threads[t] = new Thread(() -> {{ {calls} }})).start();
            }}
            for (Thread thread : threads) thread.join();
            System.out.println(wrong[0] + wrong[1] + wrong[2] + wrong[3]);
        }} }}"
    )
}

#[test]
fn four_cores_racing_through_fresh_call_sites_never_reach_a_wrong_target() {
    let sandbox = Sandbox::new();
    sandbox.write("Race.java", racing_program());
    sandbox.run("run --cores 4 --stats stats.json Race.java").printed("0\n");
    let transitions = sandbox.json("stats.json")["ic_megamorphic"].as_u64().unwrap();
    assert!(transitions >= (METHODS * SITES_PER_METHOD) as u64, "{transitions}");
}
