package live;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntBinaryOperator;

/** A plain program with a few hot methods, for tests in which the compiler goes wrong. */
public class Victim {
    static int scramble(int x) {
        return x * 1103515245 + 12345;
    }

    static int choose(int x, int y) {
        return (x & 0x1000) == 0 ? x : y;
    }

    static int blend(int x, int y) {
        int[] parts = new int[8];
        for (int i = 0; i < 24; i++) {
            parts[(x >>> i) & 7] += y / (i + 1) + parts[(y >>> i) & 7] * (x ^ i);
            parts[(y >>> i) & 7] ^= x % (i + 3) - parts[(x >>> 3) & 7];
        }
        return parts[x & 7];
    }

    static int repeat(IntBinaryOperator step) {
        int sum = 0;
        for (int i = 0, x = 1; i < 30_000; i++) {
            x = scramble(x);
            sum += step.applyAsInt(x, i);
        }
        return sum;
    }

    /** Creates the file that its argument names, if any, when it is done. */
    public static void main(String[] arguments) throws Exception {
        System.out.println(repeat(Victim::choose));
        System.out.println(repeat(Victim::blend));
        if (arguments.length > 0) {
            Files.createFile(Path.of(arguments[0]));
        }
    }
}
