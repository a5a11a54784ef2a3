// seaway java --strict --only 'OutOfMemoryBesideVirtualObject::grow' -- -Xbatch -Xmx16m -XX:+UseSerialGC OutOfMemoryBesideVirtualObject.java
// Prints: caught true, finally ran 1
// Prints: caught true, finally ran 1
// Prints: caught true, finally ran 1
//
// The counter never escapes, but is live while another allocation fails. The VM would have no room to rebuild it.
public class OutOfMemoryBesideVirtualObject {
    static final class Counter {
        int value;
    }

    static Object[] head;
    static int finallies;

    static boolean grow(int n) {
        try {
            for (int i = 0; i < n; i++) {
                Counter counter = new Counter();
                finallies = 0;
                Object[] link = new Object[(i & 1) + 1];
                link[0] = head;
                head = link;
                i += counter.value;
            }
            return false;
        } catch (OutOfMemoryError e) {
            head = null;
            return true;
        } finally {
            finallies++;
        }
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < 30_000; i++) {
            grow(5);
            head = null;
        }
        for (int i = 0; i < 3; i++) {
            finallies = 0;
            System.out.println("caught " + grow(1 << 30) + ", finally ran " + finallies);
        }
    }
}
