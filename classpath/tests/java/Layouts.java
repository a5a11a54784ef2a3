import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;

/** Prints how the running VM has laid out the classes that a file names. */
public class Layouts {
    private static final long MIRROR_KLASS = 16;
    private static final long LAYOUT_HELPER = 8;
    private static final long SUPER_CHECK_OFFSET = 20;

    // Holes of every size, for subclasses to fill.
    static class Gappy { long a; byte b; }
    static class Filler extends Gappy { byte c; short d; Object e; long f; boolean g; }
    static class Straggler extends Filler { char h; int i; byte j; static byte k; static Object l; static long m; }
    static class Worker extends Thread { byte n; long o; }
    static class Apprentice extends Worker { byte p; int q; }

    public static void main(String[] arguments) throws Exception {
        sun.misc.Unsafe memory = (sun.misc.Unsafe) theUnsafe(sun.misc.Unsafe.class);
        // Only the internal Unsafe takes records, and only this method hides no fields.
        Object unsafe = theUnsafe(Class.forName("jdk.internal.misc.Unsafe"));
        Method instanceOffset = unsafe.getClass().getMethod("objectFieldOffset", Field.class);
        Method staticOffset = unsafe.getClass().getMethod("staticFieldOffset", Field.class);
        Method allFields = Class.class.getDeclaredMethod("getDeclaredFields0", boolean.class);
        allFields.setAccessible(true);

        StringBuilder out = new StringBuilder();
        for (String name : Files.readAllLines(Path.of(arguments[0]))) {
            Class<?> type = Class.forName(name, false, Layouts.class.getClassLoader());
            long klass = memory.getLong(type, MIRROR_KLASS);
            int size = memory.getInt(klass + LAYOUT_HELPER);
            boolean isPlain = size > 0 && (size & 1) == 0;
            out.append(name).append(' ').append(memory.getInt(klass + SUPER_CHECK_OFFSET));
            out.append(' ').append(isPlain ? size : 0);
            for (Field field : (Field[]) allFields.invoke(type, false)) {
                Method offset = Modifier.isStatic(field.getModifiers()) ? staticOffset : instanceOffset;
                out.append(' ').append(field.getName()).append(' ').append(field.getType().descriptorString());
                out.append(' ').append(offset.invoke(unsafe, field));
            }
            out.append('\n');
        }
        System.out.print(out);
    }

    private static Object theUnsafe(Class<?> type) throws ReflectiveOperationException {
        Field field = type.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        return field.get(null);
    }
}
