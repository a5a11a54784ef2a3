package seaway.run;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * What one JVM is asked to do.
 *
 * <p>The JVM's arguments are a directory, the bci to compile ({@code -1} for the normal entry, or {@code none}), and
 * whether to count instructions. The file {@code call} in the directory holds the class, name, descriptor and
 * arguments, divided by NULs. The file {@code result} gets a line that says {@code result}, {@code usage} or
 * {@code error}, and then the text.
 */
final class Job {
    final Path directory;
    /** Null if the JVM only interprets. */
    final Integer bci;
    final Counter counter;
    final String holder;
    final String name;
    final String descriptor;
    final String[] arguments;

    Job(String[] commandLine) throws IOException {
        directory = Path.of(commandLine[0]);
        bci = commandLine[1].equals("none") ? null : Integer.valueOf(commandLine[1]);
        counter = new Counter(Boolean.parseBoolean(commandLine[2]));
        String[] call = read("call");
        holder = call[0];
        name = call[1];
        descriptor = call[2];
        arguments = Arrays.copyOfRange(call, 3, call.length);
    }

    String[] read(String file) throws IOException {
        return Files.readString(directory.resolve(file)).split("\0", -1);
    }

    void report(String kind, String text) throws IOException {
        Files.write(directory.resolve("result"), kind.concat("\n").concat(text).getBytes(StandardCharsets.UTF_8));
    }

    void reportError(Throwable problem) throws IOException {
        Throwable cause = problem.getCause();
        if (cause instanceof ClassNotFoundException || problem instanceof ClassNotFoundException) {
            report("error", problem + "; add what holds that class to --class-path");
        } else {
            report("error", problem + (cause == null ? "" : ", from " + cause));
        }
    }

    /** Whether a class could not be had, which says nothing of the method. */
    static boolean isLoadFailure(Throwable thrown) {
        return thrown instanceof NoClassDefFoundError || thrown instanceof ExceptionInInitializerError;
    }
}
