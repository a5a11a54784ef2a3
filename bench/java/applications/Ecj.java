package applications;

import harness.Program;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.eclipse.jdt.core.compiler.CharOperation;
import org.eclipse.jdt.internal.compiler.ClassFile;
import org.eclipse.jdt.internal.compiler.CompilationResult;
import org.eclipse.jdt.internal.compiler.Compiler;
import org.eclipse.jdt.internal.compiler.DefaultErrorHandlingPolicies;
import org.eclipse.jdt.internal.compiler.batch.CompilationUnit;
import org.eclipse.jdt.internal.compiler.classfmt.ClassFileConstants;
import org.eclipse.jdt.internal.compiler.classfmt.ClassFileReader;
import org.eclipse.jdt.internal.compiler.classfmt.ClassFormatException;
import org.eclipse.jdt.internal.compiler.env.ICompilationUnit;
import org.eclipse.jdt.internal.compiler.env.INameEnvironment;
import org.eclipse.jdt.internal.compiler.env.NameEnvironmentAnswer;
import org.eclipse.jdt.internal.compiler.impl.CompilerOptions;
import org.eclipse.jdt.internal.compiler.problem.DefaultProblemFactory;

/** The Eclipse compiler, on one thread, from sources in memory to class files in memory. */
public final class Ecj implements Program {
    /** The classes of java.base. Each is read once, and parsed in every iteration. */
    private static final class Library implements INameEnvironment {
        private final Set<String> packages = new HashSet<>(Set.of("java"));
        private final Map<String, byte[]> files = new HashMap<>();

        Library() {
            Object.class.getModule().getPackages().forEach(name -> packages.add(name.replace('.', '/')));
        }

        private static String path(char[][] qualifier, char[] name) {
            return new String(CharOperation.concatWith(qualifier, name, '/'));
        }

        private static byte[] read(String path) {
            try (InputStream in = Object.class.getModule().getResourceAsStream(path + ".class")) {
                return in == null ? new byte[0] : in.readAllBytes();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        private NameEnvironmentAnswer find(String path) {
            byte[] bytes = files.computeIfAbsent(path, Library::read);
            try {
                return bytes.length == 0
                        ? null
                        : new NameEnvironmentAnswer(new ClassFileReader(bytes, path.toCharArray()), null);
            } catch (ClassFormatException e) {
                throw new IllegalStateException("ecj cannot read " + path, e);
            }
        }

        @Override
        public NameEnvironmentAnswer findType(char[][] name) {
            return find(new String(CharOperation.concatWith(name, '/')));
        }

        @Override
        public NameEnvironmentAnswer findType(char[] name, char[][] qualifier) {
            return find(path(qualifier, name));
        }

        @Override
        public boolean isPackage(char[][] qualifier, char[] name) {
            return packages.contains(path(qualifier, name));
        }

        @Override
        public void cleanup() {
            files.clear();
        }
    }

    private final Map<String, String> sources = Sources.read();
    private final Library library = new Library();
    private final DefaultProblemFactory problems = new DefaultProblemFactory();
    private long checksum;

    public Ecj() throws IOException {}

    private void accept(CompilationResult result) {
        if (result.hasErrors()) {
            throw new AssertionError("ecj found errors: " + Arrays.toString(result.getErrors()));
        }
        for (ClassFile file : result.getClassFiles()) {
            checksum += Arrays.hashCode(file.getBytes());
        }
    }

    @Override
    public long run() {
        checksum = 0;
        CompilerOptions options = new CompilerOptions();
        options.complianceLevel = options.originalComplianceLevel = ClassFileConstants.JDK1_8;
        options.sourceLevel = options.originalSourceLevel = ClassFileConstants.JDK1_8;
        options.targetJDK = ClassFileConstants.JDK1_8;
        options.inlineJsrBytecode = true;
        options.produceDebugAttributes |= ClassFileConstants.ATTR_VARS;
        Compiler compiler = new Compiler(
                library, DefaultErrorHandlingPolicies.proceedWithAllProblems(), options, this::accept, problems);
        compiler.useSingleThread = true;
        compiler.compile(sources.entrySet().stream()
                .map(source -> new CompilationUnit(source.getValue().toCharArray(), source.getKey(), "UTF-8"))
                .toArray(ICompilationUnit[]::new));
        return checksum;
    }
}
