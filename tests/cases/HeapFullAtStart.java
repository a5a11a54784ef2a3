// seaway java -- -Xmx64m -XX:+DisplayVMOutputToStderr -Xlog:nmethod+install:file=installed.log -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,HeapFullAtStart::later HeapFullAtStart.java
// Prints: recovered
// JDK 17 itself reports a request that it has no room to pass on, as docs/faults.md says. That is no output of the program.
import java.nio.file.Files;
import java.nio.file.Path;

public class HeapFullAtStart {
    static Object[] hold;

    static int hot(int s) { return s * 31 + 1; }

    static int later(int s) { return s * 37 + 1; }

    public static void main(String[] args) throws Exception {
        int s = 0;
        Thread.sleep(1);
        for (int i = 0; i < 300_000; i++) s = hot(s); // Asks for the first top-tier compilation.
        for (int n = 1 << 16; n >= 1; n /= 4) {
            try {
                for (;;) { Object[] o = new Object[n]; o[0] = hold; hold = o; }
            } catch (OutOfMemoryError e) {
                // Smaller arrays fill what is left.
            }
        }
        Thread.sleep(3000); // The heap stays full for a while.
        hold = null;
        System.out.println("recovered");

        // Now that there is room, the top tier must work.
        for (boolean isInstalled = false; !isInstalled; Thread.sleep(100)) {
            isInstalled = Files.readString(Path.of("installed.log")).contains("(4) HeapFullAtStart.later");
            for (int i = 0; i < 5_000; i++) s = later(s);
        }
    }
}
