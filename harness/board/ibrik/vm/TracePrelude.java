package ibrik.vm;

import ibrik.vm.agent.Tracer;

/** What a build with {@code --trace hal} runs before {@code main}. */
final class TracePrelude {
    private TracePrelude() {}

    static void prepare() {
        Tracer.install();
    }
}
