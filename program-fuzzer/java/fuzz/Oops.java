package fuzz;

/** An exception that is cheap to throw, because it records no stack trace. */
public final class Oops extends RuntimeException {
    public final int code;

    public Oops(int code) {
        super("oops", null, false, false);
        this.code = code;
    }
}
