package live;

import java.lang.reflect.Method;

/** Failures that only the VM can raise, again and again. Each method is compiled anew whenever it loses its code. */
public class Recurring {
    static class Broken {
        static int value = Integer.parseInt("x");
    }

    static int field(boolean fails) {
        return fails ? Broken.value : 1;
    }

    static int caller(boolean fails) {
        return field(fails) + 1;
    }

    static int instance(boolean fails) {
        return fails ? new Broken().hashCode() : 1;
    }

    static int fling(boolean fails) {
        RuntimeException nothing = null;
        if (fails) {
            throw nothing;
        }
        return 1;
    }

    static int allocate(boolean fails) {
        return new long[fails ? Integer.MAX_VALUE : 1].hashCode() & 0;
    }

    public static void main(String[] arguments) throws Exception {
        for (String name : new String[] {"caller", "field", "instance", "fling", "allocate"}) {
            Method method = Vm.method(Recurring.class, name);
            int failures = 0;
            Object last = null;
            for (int i = 0; i < 400; i++) {
                Vm.compile(method);
                try {
                    method.invoke(null, i % 2 == 1);
                } catch (ReflectiveOperationException e) {
                    failures++;
                    last = Cases.describe(e.getCause()).toString().split(" invoke")[0];
                }
            }
            System.out.println(name + " " + failures + " " + last);
        }
    }
}
