// seaway java --only 'OutOfMemorySkipsHandlers::*' -- -Xbatch -Xmx16m -XX:+UseSerialGC OutOfMemorySkipsHandlers.java
// Prints: caught true, finally ran 1
// Prints: caught true, finally ran 1
// Prints: caught true, finally ran 1
public class OutOfMemorySkipsHandlers {
    static final class Node { int v; Node next; }
    static Node head;
    static int finallies;
    static boolean grow(int n) {
        try {
            for (int i = 0; i < n; i++) { Node p = new Node(); p.v = i; p.next = head; head = p; }
            return false;
        } catch (OutOfMemoryError e) { head = null; return true; }
        finally { finallies++; }
    }
    public static void main(String[] z) {
        new OutOfMemoryError();
        for (int i = 0; i < 30000; i++) { grow(5); head = null; }
        for (int i = 0; i < 3; i++) {
            finallies = 0;
            try { boolean c = grow(1 << 30); System.out.print("caught " + c); }
            catch (OutOfMemoryError e) { head = null; System.out.print("HANDLER SKIPPED: " + e.getMessage()); }
            System.out.println(", finally ran " + finallies);
        }
    }
}
