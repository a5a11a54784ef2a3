package harness;

import java.io.FileOutputStream;
import java.io.PrintStream;

/** Runs one program. The system properties {@code bench.*} say which, and for how long. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) throws Exception {
        String directory = System.getProperty("bench.directory");
        Program program = (Program) Class.forName(arguments[0]).getConstructor().newInstance();
        Vm vm = new Vm();
        // The input is then old for every compiler alike, which decides the paths that G1's barriers take.
        System.gc();
        try (PrintStream log = new PrintStream(new FileOutputStream(directory.concat("/log")))) {
            program.drive(new Meter(vm, log, directory));
        }
    }
}
