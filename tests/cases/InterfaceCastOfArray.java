// seaway java --strict --only 'InterfaceCastOfArray::f' -- -Xbatch InterfaceCastOfArray.java
// Prints: 0
// Prints: 0
// Prints: 0
// Prints: 0
import java.io.Serializable;

public class InterfaceCastOfArray {
    @SuppressWarnings("serial")
    static class Stranger implements Serializable { int looksLikeALength = 0x7ffffff0; }

    static Serializable last;

    static int[] ints(Object o, int way) {
        return way == 1 ? (int[]) o : (int[]) o;
    }

    static int use(int[] a, Object o, int i) {
        last = (Serializable) o;
        return a[i];
    }

    static int f(Object o, int[] ways, int i) {
        if (o == null) return 0;
        int sum = 0;
        for (int way : ways) {
            if (way != 0) sum += use(ints(o, way), o, i);
        }
        return sum;
    }

    public static void main(String[] args) {
        int[] data = {1, 2, 3};
        int[] ways = {0, 1, 2, 1, 2, 1};
        Object[] kinds = {"text", 1, 2L, data};
        for (int round = 0; round < 4; round++) {
            for (int i = 0; i < 8_000; i++) {
                use(data, kinds[i & 3], 0);
                f(data, ways, 1);
            }
            System.out.println(f(new Stranger(), new int[6], 0x7fff0000));
        }
    }
}
