import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Folds formulas of sealed records, compiles them to enum instructions and runs them in a switch. */
public class Main {
    enum Op { PUSH, LOAD, STORE, ADD, SUB, MUL, REM, MAX, NEGATE, DUP, JUMP_IF_POSITIVE, HALT }

    record Instruction(Op op, int operand) {}

    sealed interface Formula permits Constant, Variable, Negation, Binary {}

    record Constant(int value) implements Formula {}

    record Variable(int slot) implements Formula {}

    record Negation(Formula of) implements Formula {}

    record Binary(Op op, Formula left, Formula right) implements Formula {}

    static Op operator(String symbol) {
        return switch (symbol) {
            case "+" -> Op.ADD;
            case "-" -> Op.SUB;
            case "*" -> Op.MUL;
            case "mod" -> Op.REM;
            case "max" -> Op.MAX;
            default -> throw new IllegalArgumentException(symbol);
        };
    }

    static final String[] SYMBOLS = {"+", "-", "*", "+", "mod", "max"};

    Formula formula(int depth) {
        if (depth == 0) return next(2) == 0 ? new Constant(1 + next(4)) : new Variable(next(4));
        if (next(8) == 0) return new Negation(formula(depth - 1));
        return new Binary(operator(SYMBOLS[next(SYMBOLS.length)]), formula(depth - 1), formula(depth - 1));
    }

    static int apply(Op op, int a, int b) {
        return switch (op) {
            case ADD -> a + b;
            case SUB -> a - b;
            case MUL -> a * b;
            case REM -> b == 0 ? a : Math.floorMod(a, b);
            case MAX -> Math.max(a, b);
            default -> throw new IllegalStateException(op.name());
        };
    }

    /** Folds constants, and shares the formulas that are equal. */
    static Formula fold(Formula formula, Map<Formula, Formula> shared) {
        if (formula instanceof Binary binary) {
            Formula left = fold(binary.left(), shared), right = fold(binary.right(), shared);
            formula = left instanceof Constant a && right instanceof Constant b
                    ? new Constant(apply(binary.op(), a.value(), b.value()))
                    : new Binary(binary.op(), left, right);
        } else if (formula instanceof Negation negation) {
            formula = new Negation(fold(negation.of(), shared));
        }
        // An enum's hash differs from run to run, so only the leaves are looked up.
        return formula instanceof Constant || formula instanceof Variable
                ? shared.computeIfAbsent(formula, leaf -> leaf)
                : formula;
    }

    static void compile(Formula formula, List<Instruction> code) {
        if (formula instanceof Constant constant) {
            code.add(new Instruction(Op.PUSH, constant.value()));
        } else if (formula instanceof Variable variable) {
            code.add(new Instruction(Op.LOAD, variable.slot()));
        } else if (formula instanceof Negation negation) {
            compile(negation.of(), code);
            code.add(new Instruction(Op.NEGATE, 0));
        } else if (formula instanceof Binary binary) {
            compile(binary.left(), code);
            compile(binary.right(), code);
            code.add(new Instruction(binary.op(), 0));
        }
    }

    final int[] stack = new int[32];
    int depth;

    void push(int value) {
        stack[depth++] = value;
    }

    int pop() {
        return stack[--depth];
    }

    void execute(Instruction[] code, int[] variables) {
        depth = 0;
        for (int pc = 0; ; ) {
            Instruction instruction = code[pc++];
            switch (instruction.op()) {
                case PUSH -> push(instruction.operand());
                case LOAD -> push(variables[instruction.operand()]);
                case STORE -> variables[instruction.operand()] = pop();
                case NEGATE -> push(-pop());
                case DUP -> push(stack[depth - 1]);
                case JUMP_IF_POSITIVE -> {
                    if (pop() > 0) pc = instruction.operand();
                }
                case HALT -> {
                    return;
                }
                default -> {
                    int right = pop();
                    push(apply(instruction.op(), pop(), right));
                }
            }
        }
    }

    long round(int seed) {
        state = seed;
        Map<Op, Integer> census = new EnumMap<>(Op.class);
        Map<Formula, Formula> shared = new HashMap<>();
        long sum = 0;
        for (int program = 0; program < 20; program++) {
            List<Instruction> code = new ArrayList<>();
            for (int slot = 1; slot < 4; slot++) {
                compile(fold(formula(4), shared), code);
                code.add(new Instruction(Op.STORE, slot));
            }
            compile(new Binary(Op.SUB, new Variable(0), new Constant(1)), code);
            code.addAll(List.of(new Instruction(Op.DUP, 0), new Instruction(Op.STORE, 0),
                    new Instruction(Op.JUMP_IF_POSITIVE, 0), new Instruction(Op.HALT, 0)));
            for (Instruction instruction : code) census.merge(instruction.op(), 1, Integer::sum);
            int[] variables = {20, next(100), next(100), next(100)};
            execute(code.toArray(Instruction[]::new), variables);
            sum = sum * 31 + Arrays.hashCode(variables);
        }
        for (int count : census.values()) sum = sum * 31 + count;
        return sum + shared.size();
    }

    int state = seed;

    /** A pseudo-random number from 0 up to, but not including, the bound. */
    int next(int bound) {
        state = state * 1664525 + 1013904223;
        return (state >>> 8) % bound;
    }

    /** Volatile, so that no compiler can work a round out in advance. */
    static volatile int seed = 0x1b21c;

    /** Main [warmups] [rounds]: prints the checksum and the median time of one round. */
    public static void main(String[] args) {
        int warmups = args.length > 0 ? Integer.parseInt(args[0]) : 2;
        long[] times = new long[args.length > 1 ? Integer.parseInt(args[1]) : 5];
        Main bench = new Main();
        long checksum = 0;
        for (int i = -warmups; i < times.length; i++) {
            long start = System.nanoTime();
            long result = bench.round(seed);
            times[Math.max(i, 0)] = System.nanoTime() - start;
            if (i > -warmups && result != checksum) throw new AssertionError("rounds disagree");
            checksum = result;
        }
        Arrays.sort(times);
        long median = times[times.length / 2];
        System.out.println("Machine checksum=" + Long.toHexString(checksum) + " ns=" + median);
    }
}
