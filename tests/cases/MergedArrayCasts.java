// seaway java --only 'MergedArrayCasts::f' -- -Xbatch MergedArrayCasts.java
// Prints: wrong 0
public class MergedArrayCasts {
    static class Base { int number = 1; }
    static class Left extends Base {}
    static class Right extends Base {}

    static Base[] other = {new Base()};

    static Base[] pick(Object[] all, int way) {
        return way == 1 ? (Left[]) all : (Right[]) all;
    }

    static int total(Base[] bases, int rounds) {
        int sum = 0;
        do {
            sum += bases[0].number;
            bases = other;
        } while (--rounds > 0);
        return sum;
    }

    static int f(Object[] all, int way) {
        Object first = all[0];
        if (way == 0) return first instanceof Base ? 1 : 0;
        return total(pick(all, way), 1);
    }

    public static void main(String[] args) {
        Left[] lefts = {new Left()};
        Right[] rights = {new Right()};
        Object[] text = {"text"};
        int wrong = 0;
        for (int i = 0; i < 20_000; i++) {
            total(other, 3);
            f(lefts, 1);
            f(rights, 2);
            f(lefts, 0);
            f(rights, 0);
            if (f(text, 0) != 0) wrong++;
        }
        System.out.println("wrong " + wrong);
    }
}
