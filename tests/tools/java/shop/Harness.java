package shop;

import java.io.File;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;

/** Forks as JMH does, with this JVM's own options. Each argument is a program to fork, or "own" for that of java.home. */
public class Harness {
    public static void main(String[] arguments) throws Exception {
        for (String java : arguments) {
            List<String> command = new ArrayList<>();
            command.add(java.equals("own") ? System.getProperty("java.home").concat("/bin/java") : java);
            command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
            command.addAll(List.of("-cp", System.getProperty("java.class.path"), "shop.Work"));
            int status = new ProcessBuilder(command).directory(new File("/")).inheritIO().start().waitFor();
            if (status != 0) {
                System.exit(status);
            }
        }
    }
}
