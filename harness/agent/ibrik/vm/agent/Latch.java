package ibrik.vm.agent;

/** A wait of the agent's own, which leaves the thread's interrupt and its permit as they are. */
class Latch extends Timeline.Alarm {
    private boolean isOpen;

    @Override
    protected final synchronized void ring() {
        isOpen = true;
        notifyAll();
    }

    final synchronized void await() {
        boolean wasInterrupted = false;
        while (!isOpen) {
            try {
                wait();
            } catch (InterruptedException interrupt) {
                wasInterrupted = true;
            }
        }
        if (wasInterrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
