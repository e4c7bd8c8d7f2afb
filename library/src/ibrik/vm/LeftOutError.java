package ibrik.vm;

/**
 * The program needs something that exists, but that the build left out of the image.
 *
 * <p>It is neither an exception nor a {@code LinkageError}: libraries take those to mean that the
 * thing does not exist, and carry on without it.
 */
public final class LeftOutError extends Error {
    private static final long serialVersionUID = 1;

    public LeftOutError(String what, String option) {
        super(what + " was left out of the image; build with " + option);
    }
}
