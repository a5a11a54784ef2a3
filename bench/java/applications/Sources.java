package applications;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** What javac and ecj compile: some of the benchmark's own programs, which keep to Java 8 for ecj's sake. */
final class Sources {
    private static final String[] FILES = {
        "harness/Program.java",
        "objects/Exceptions.java",
        "objects/Interpreter.java",
        "objects/Iterators.java",
        "objects/Json.java",
        "objects/Streams.java",
        "loops/Sorting.java",
    };

    private Sources() {}

    /** The text of each file, by its name. */
    static Map<String, String> read() throws IOException {
        Map<String, String> sources = new LinkedHashMap<>();
        for (String file : FILES) {
            sources.put(file, Files.readString(Path.of(System.getProperty("bench.sources"), file)));
        }
        return sources;
    }
}
