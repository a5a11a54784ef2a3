package applications;

import harness.Program;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** The JDK's compiler, from sources in memory to class files in memory. */
public final class Javac implements Program {
    // As for ecj, the language is Java 8, which also spares each iteration the reading of every module descriptor.
    private static final List<String> OPTIONS =
            List.of("-g", "-proc:none", "-source", "8", "-target", "8", "-Xlint:-options");

    private final JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    private final List<JavaFileObject> sources = new ArrayList<>();
    private final JavaFileManager files;
    private long checksum;

    public Javac() throws IOException {
        Sources.read().forEach((name, text) -> sources.add(
                new SimpleJavaFileObject(URI.create("memory:///" + name), JavaFileObject.Kind.SOURCE) {
                    @Override
                    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                        return text;
                    }
                }));
        StandardJavaFileManager standard = compiler.getStandardFileManager(null, null, null);
        standard.setLocation(StandardLocation.CLASS_PATH, List.of());
        files = new ForwardingJavaFileManager<>(standard) {
            @Override
            public JavaFileObject getJavaFileForOutput(
                    Location location, String name, JavaFileObject.Kind kind, FileObject sibling) {
                return classFile(name);
            }
        };
    }

    private JavaFileObject classFile(String name) {
        return new SimpleJavaFileObject(URI.create("memory:///" + name), JavaFileObject.Kind.CLASS) {
            @Override
            public OutputStream openOutputStream() {
                return new ByteArrayOutputStream() {
                    @Override
                    public void close() {
                        checksum += Arrays.hashCode(toByteArray());
                    }
                };
            }
        };
    }

    @Override
    public long run() {
        checksum = 0;
        if (!compiler.getTask(null, files, null, OPTIONS, null, sources).call()) {
            throw new AssertionError("javac found errors");
        }
        return checksum;
    }
}
