package plug;

class Neighbor {
    static int twice() { return 2 * Definer.shared; }
}
