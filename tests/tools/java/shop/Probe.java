package shop;

import java.lang.instrument.Instrumentation;

/** Prints what a program can see of its launch, and works. It is a Java agent too. */
public class Probe {
    public static void premain(String options, Instrumentation instrumentation) {
        System.out.println(instrumentation.isRedefineClassesSupported() ? "the agent may redefine" : "the agent may not");
    }

    public static void main(String[] arguments) throws Exception {
        try {
            Class.forName("jdk.internal.misc.Unsafe").getMethod("getUnsafe").invoke(null);
            System.out.println("has Unsafe");
        } catch (IllegalAccessException e) {
            System.out.println("lacks Unsafe");
        }
        System.out.println(Probe.class.getModule().getName());
        System.out.println(System.getProperty("java.home"));
        System.out.println(System.getProperty("from.file"));
        System.out.println(System.getProperty("from.variable"));
        System.out.println(System.getenv("server.port"));
        Work.main(arguments);
    }
}
