// seaway java --strict --only 'IndexOfInEmptyString::f' -- -Xbatch IndexOfInEmptyString.java
// Prints: -1 -1
public class IndexOfInEmptyString {
    static int f(String s, int c, int from) {
        return s.indexOf(c, from);
    }

    public static void main(String[] args) {
        for (int i = 0; i < 20_000; i++) f("text", 'x', i % 3 - 1);
        System.out.println(f("", 0, -1) + " " + f("", 1, -1));
    }
}
