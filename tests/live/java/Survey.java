package live;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * With no argument, and under C2, prints each intrinsic that C2 supports as its class, name and descriptor.
 * Given a file of such lines, it has a caller of each compiled. That of line 7 is {@code Probe7::call}.
 */
public final class Survey {
    private static final int TOP_TIER = 4;

    private Survey() {}

    public static void main(String[] arguments) throws Exception {
        if (arguments.length == 0) {
            list();
            return;
        }
        Field trusted = Lookup.class.getDeclaredField("IMPL_LOOKUP");
        trusted.setAccessible(true);
        List<String> lines = Files.readAllLines(Path.of(arguments[0]));
        for (int line = 0; line < lines.size(); line++) {
            String[] words = lines.get(line).split(" ");
            Executable callee = find(words[0], words[1], words[2]);
            Lookup lookup = ((Lookup) trusted.get(null)).in(callee.getDeclaringClass());
            // A class that is not initialised would make the call a trap.
            lookup.ensureInitialized(callee.getDeclaringClass());
            // A nestmate may call private methods.
            Lookup probe = lookup.defineHiddenClass(probe(line, callee), true, Lookup.ClassOption.NESTMATE);
            Vm.compile(probe.lookupClass(), "call");
        }
    }

    /** By reflection, since javac does not show JVMCI's packages. */
    private static void list() throws ReflectiveOperationException {
        Object runtime = Class.forName("jdk.vm.ci.hotspot.HotSpotJVMCIRuntime").getMethod("runtime").invoke(null);
        Object store = runtime.getClass().getMethod("getConfigStore").invoke(runtime);
        for (Object intrinsic : (List<?>) store.getClass().getMethod("getIntrinsics").invoke(store)) {
            String holder = text(intrinsic, "declaringClass").replace('/', '.');
            String name = text(intrinsic, "name");
            String descriptor = text(intrinsic, "descriptor");
            Executable method = find(holder, name, descriptor);
            if (method != null && Vm.BOX.isIntrinsicAvailable0(method, null, TOP_TIER)) {
                System.out.println(String.join(" ", holder, name, descriptor));
            }
        }
    }

    private static String text(Object object, String field) throws ReflectiveOperationException {
        return (String) object.getClass().getField(field).get(object);
    }

    /** Null if this JDK has no such method, or if it is a method handle's, which takes any descriptor. */
    private static Executable find(String holder, String name, String descriptor) {
        try {
            Class<?> type = Class.forName(holder, false, ClassLoader.getSystemClassLoader());
            for (Executable method : name.equals("<init>") ? type.getDeclaredConstructors() : type.getDeclaredMethods()) {
                if (nameOf(method).equals(name) && typeOf(method).toMethodDescriptorString().equals(descriptor)) {
                    return method;
                }
            }
            return null;
        } catch (ClassNotFoundException absent) {
            return null;
        }
    }

    private static String nameOf(Executable method) {
        return method instanceof Constructor ? "<init>" : method.getName();
    }

    private static MethodType typeOf(Executable method) {
        return MethodType.methodType(method instanceof Method it ? it.getReturnType() : void.class, method.getParameterTypes());
    }

    /** A class whose one method passes its arguments to the callee, and returns the result. */
    private static byte[] probe(int number, Executable callee) throws IOException {
        final int iload = 21, ireturn = 172, invokevirtual = 182, invokespecial = 183, invokestatic = 184;
        Class<?> holder = callee.getDeclaringClass();
        boolean isStatic = Modifier.isStatic(callee.getModifiers());
        MethodType type = isStatic ? typeOf(callee) : typeOf(callee).insertParameterTypes(0, holder);

        Pool pool = new Pool();
        int self = pool.type(holder.getPackageName() + ".Probe" + number);
        int parent = pool.type("java.lang.Object");
        int[] names = {pool.text("call"), pool.text(type.toMethodDescriptorString()), pool.text("Code")};
        int target = pool.method(holder.getName(), nameOf(callee), typeOf(callee).toMethodDescriptorString());

        var code = new ByteArrayOutputStream();
        int slots = 0;
        for (Class<?> parameter : type.parameterList()) {
            code.write(iload + variant(parameter));
            code.write(slots);
            slots += parameter == long.class || parameter == double.class ? 2 : 1;
        }
        // A probe extends Object, and so can call its methods with no dispatch.
        code.write(isStatic ? invokestatic : holder == Object.class ? invokespecial : invokevirtual);
        code.write(shorts(target));
        code.write(ireturn + variant(type.returnType()));

        var file = new ByteArrayOutputStream();
        file.write(shorts(0xcafe, 0xbabe, 0, 61, pool.entries.size() + 1));
        pool.entries.forEach(file::writeBytes);
        file.write(shorts(Modifier.FINAL, self, parent, 0, 0, 1));
        file.write(shorts(Modifier.STATIC, names[0], names[1], 1));
        file.write(shorts(names[2], 0, code.size() + 12, slots + 2, slots, 0, code.size()));
        code.writeTo(file);
        file.write(shorts(0, 0, 0));
        return file.toByteArray();
    }

    /** How far the load or return for a type is from that for an int. */
    private static int variant(Class<?> type) {
        Class<?> kind = type.isPrimitive() ? type : Object.class;
        return List.of(long.class, float.class, double.class, Object.class, void.class).indexOf(kind) + 1;
    }

    private static byte[] shorts(int... values) throws IOException {
        var bytes = new ByteArrayOutputStream();
        for (int value : values) {
            new DataOutputStream(bytes).writeShort(value);
        }
        return bytes.toByteArray();
    }

    /** A constant pool. Each method adds an entry, and gives its index. */
    private static final class Pool {
        private static final int TEXT = 1, CLASS = 7, METHOD = 10, NAME_AND_TYPE = 12;

        final List<byte[]> entries = new ArrayList<>();

        int text(String text) throws IOException {
            var bytes = new ByteArrayOutputStream();
            new DataOutputStream(bytes).writeUTF(text);
            return add(TEXT, bytes.toByteArray());
        }

        int type(String name) throws IOException {
            return add(CLASS, shorts(text(name.replace('.', '/'))));
        }

        int method(String holder, String name, String descriptor) throws IOException {
            return add(METHOD, shorts(type(holder), add(NAME_AND_TYPE, shorts(text(name), text(descriptor)))));
        }

        private int add(int tag, byte[] content) {
            var entry = new ByteArrayOutputStream();
            entry.write(tag);
            entry.writeBytes(content);
            entries.add(entry.toByteArray());
            return entries.size();
        }
    }
}
