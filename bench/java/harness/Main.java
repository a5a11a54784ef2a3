package harness;

import java.io.FileOutputStream;
import java.io.PrintStream;

/** Runs one program. The system properties {@code bench.*} say which, and for how long. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) throws Exception {
        String directory = System.getProperty("bench.directory");
        Program program = create(arguments[0]);
        Vm vm = new Vm();
        // The input is then old for every compiler alike, which decides the paths that G1's barriers take.
        System.gc();
        try (PrintStream log = new PrintStream(new FileOutputStream(directory.concat("/log")))) {
            program.drive(new Meter(vm, log, directory));
        }
    }

    /** The name is that of a program's class, or {@code CLASS::METHOD} for a static method that makes one. */
    private static Program create(String name) throws ReflectiveOperationException {
        int colons = name.indexOf("::");
        if (colons < 0) {
            return (Program) Class.forName(name).getConstructor().newInstance();
        }
        return (Program) Class.forName(name.substring(0, colons)).getMethod(name.substring(colons + 2)).invoke(null);
    }
}
