package modern;

import harness.Program;
import java.util.Random;

/** Pattern switches over sealed types, with record patterns and guards. */
public final class Patterns implements Program {
    sealed interface Term {}

    record Literal(int value) implements Term {}

    record Variable(int index) implements Term {}

    record Negation(Term operand) implements Term {}

    record Sum(Term left, Term right) implements Term {}

    record Product(Term left, Term right) implements Term {}

    enum Unit { GRAM, METRE, SECOND }

    private final Random random = new Random(11);
    private final Term formula = grow(9);
    private final Object[] cells = new Object[200];

    public Patterns() {
        for (int i = 0; i < cells.length; i++) {
            cells[i] = switch (random.nextInt(6)) {
                case 0 -> random.nextInt(1000);
                case 1 -> random.nextLong();
                case 2 -> "cell".repeat(random.nextInt(3));
                case 3 -> Unit.values()[random.nextInt(3)];
                case 4 -> new int[random.nextInt(4)];
                default -> null;
            };
        }
    }

    private Term grow(int depth) {
        if (depth == 0) {
            return random.nextBoolean() ? new Literal(random.nextInt(4)) : new Variable(random.nextInt(3));
        }
        return switch (random.nextInt(5)) {
            case 0 -> new Negation(grow(depth - 1));
            case 1, 2 -> new Sum(grow(depth - 1), grow(depth - 1));
            default -> new Product(grow(depth - 1), grow(depth - 1));
        };
    }

    private static Term simplify(Term term) {
        return switch (term) {
            case Negation(Negation(Term inner)) -> simplify(inner);
            case Negation(Literal(int value)) -> new Literal(-value);
            case Negation(Term operand) -> new Negation(simplify(operand));
            case Sum(Literal(int left), Literal(int right)) -> new Literal(left + right);
            case Sum(Term left, Term right) -> new Sum(simplify(left), simplify(right));
            case Product(Literal(int one), Term right) when one == 1 -> simplify(right);
            case Product(Term left, Term right) -> new Product(simplify(left), simplify(right));
            case Literal _, Variable _ -> term;
        };
    }

    private static long evaluate(Term term) {
        return switch (term) {
            case Literal(int value) -> value;
            case Variable(int index) -> 3 + 2 * index;
            case Negation(Term operand) -> -evaluate(operand);
            case Sum(Term left, Term right) -> evaluate(left) + evaluate(right);
            case Product(Term left, Term right) -> evaluate(left) * evaluate(right);
        };
    }

    private static long weigh(Object cell) {
        return switch (cell) {
            case null -> 0;
            case Integer small when small < 100 -> 1;
            case Number number -> number.longValue();
            case CharSequence text -> text.length();
            case Unit.GRAM -> 7;
            case Unit other -> other.ordinal();
            case int[] values -> values.length;
            default -> -1;
        };
    }

    @Override
    public long run() {
        long sum = evaluate(simplify(formula));
        for (Object cell : cells) {
            sum = sum * 31 + weigh(cell);
        }
        return sum;
    }
}
