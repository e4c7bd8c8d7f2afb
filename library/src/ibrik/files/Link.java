package ibrik.files;

import ibrik.vm.Utf8;

/** A symbolic link. */
public final class Link extends Node {
    private static final int MODE = 0120777;

    public final String target;

    Link(String target, long time) {
        super(MODE, time);
        this.target = target;
    }

    @Override
    public long size() {
        return Utf8.encode(target, false).length;
    }
}
