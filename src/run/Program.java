package seaway.run;

import java.io.BufferedInputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Compiles an entry, and then runs the user's program once.
 *
 * <p>Beside the files of a {@link Job}, {@code main} names the main class, and {@code load} and {@code initialize} the
 * classes to make ready before compiling.
 */
public final class Program {
    private Program() {}

    public static void main(String[] arguments) throws Throwable {
        Job job = new Job(arguments);
        ClassLoader loader = ClassLoader.getSystemClassLoader();
        shareInput(job.directory.resolve("input"));
        Class<?> mainClass;
        Method main;
        try {
            mainClass = Class.forName(job.read("main")[0], true, loader);
            main = findMain(mainClass);
            makeReady(job.read("load"), false, loader);
            makeReady(job.read("initialize"), true, loader);
            var method = Entry.find(Class.forName(job.holder, false, loader), job.name, job.descriptor);
            if (job.bci != null) {
                Entry.compile(method, job.bci, true);
            }
        } catch (ReflectiveOperationException | LinkageError problem) {
            job.reportError(problem);
            return;
        }
        if (main == null) {
            job.report("usage", mainClass.getName().concat(" has no main method"));
            return;
        }
        // The program may end the JVM whenever it likes.
        job.report("result", "");
        Runtime.getRuntime().addShutdownHook(new Thread("seaway counter") {
            @Override
            public void run() {
                job.counter.command(Counter.DUMP);
            }
        });
        job.counter.command(Counter.ARM);
        job.counter.command(Counter.START_ALL_THREADS);
        try {
            invoke(mainClass, main, job.arguments);
        } catch (InvocationTargetException wrapper) {
            Throwable thrown = wrapper.getCause();
            if (Job.isLoadFailure(thrown)) {
                job.reportError(thrown);
            } else {
                job.report("result", "throws ".concat(thrown.toString()));
            }
            throw thrown;
        }
    }

    private static Method findMain(Class<?> mainClass) {
        for (Class<?>[] parameters : new Class<?>[][] {{String[].class}, {}}) {
            for (Class<?> holder = mainClass; holder != null; holder = holder.getSuperclass()) {
                try {
                    return holder.getDeclaredMethod("main", parameters);
                } catch (NoSuchMethodException absent) {
                    // It may be inherited, or take no arguments.
                }
            }
        }
        return null;
    }

    private static void invoke(Class<?> mainClass, Method main, String[] arguments)
            throws ReflectiveOperationException {
        Object receiver = null;
        if (!Modifier.isStatic(main.getModifiers())) {
            Constructor<?> constructor = mainClass.getDeclaredConstructor();
            constructor.setAccessible(true);
            receiver = constructor.newInstance();
        }
        main.setAccessible(true);
        main.invoke(receiver, main.getParameterCount() == 0 ? new Object[0] : new Object[] {arguments});
    }

    private static void makeReady(String[] classes, boolean initialize, ClassLoader loader) {
        for (String name : classes) {
            try {
                Class.forName(name, initialize, loader);
            } catch (ClassNotFoundException | LinkageError problem) {
                // The program meets this itself, if it needs the class.
            }
        }
    }

    /** The first JVM keeps what the program reads, and the later ones read that. */
    private static void shareInput(Path file) throws IOException {
        if (Files.exists(file)) {
            System.setIn(new BufferedInputStream(new FileInputStream(file.toFile())));
            return;
        }
        InputStream input = System.in;
        OutputStream copy = new FileOutputStream(file.toFile());
        System.setIn(new BufferedInputStream(new InputStream() {
            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
            }

            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                int count = input.read(bytes, offset, length);
                copy.write(bytes, offset, Math.max(count, 0));
                return count;
            }

            @Override
            public int available() throws IOException {
                return input.available();
            }
        }));
    }
}
