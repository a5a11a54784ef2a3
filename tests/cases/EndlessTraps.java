// seaway java --stats --only 'EndlessTraps::f*' -- -Xbatch -XX:CompileCommand=quiet '-XX:CompileCommand=dontinline,EndlessTraps::f*' EndlessTraps.java
// Prints: 85000
public class EndlessTraps {
    static class Broken { static int value = Integer.parseInt("x"); }

    static int field(boolean odd) {
        try { return odd ? Broken.value : 1; } catch (LinkageError e) { return 2; }
    }

    static int fling(RuntimeException e) {
        try { throw e; } catch (RuntimeException caught) { return caught == e ? 1 : 2; }
    }

    public static void main(String[] args) {
        RuntimeException ready = new RuntimeException();
        long sum = 0;
        for (int i = 0; i < 40_000; i++) sum += field(i % 16 == 0);
        for (int i = 0; i < 40_000; i++) sum += fling(i % 16 == 0 ? null : ready);
        System.out.println(sum);
    }
}
