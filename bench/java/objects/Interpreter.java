package objects;

import harness.Program;

/** A tree interpreter for a small dynamically typed language, running a loop and a recursive function. */
public final class Interpreter implements Program {
    static final class Frame {
        final Object[] slots;

        Frame(int size) {
            slots = new Object[size];
        }
    }

    abstract static class Node {
        abstract Object evaluate(Frame frame);

        long number(Frame frame) {
            Object value = evaluate(frame);
            if (value instanceof Long) {
                return (Long) value;
            }
            throw new IllegalStateException("not a number: " + value);
        }

        boolean holds(Frame frame) {
            return Boolean.TRUE.equals(evaluate(frame));
        }
    }

    static final class Literal extends Node {
        private final Object value;

        Literal(long value) {
            this.value = value;
        }

        @Override
        Object evaluate(Frame frame) {
            return value;
        }
    }

    static final class Variable extends Node {
        private final int slot;

        Variable(int slot) {
            this.slot = slot;
        }

        @Override
        Object evaluate(Frame frame) {
            return frame.slots[slot];
        }
    }

    static final class Assignment extends Node {
        private final Variable target;
        private final Node value;

        Assignment(Variable target, Node value) {
            this.target = target;
            this.value = value;
        }

        @Override
        Object evaluate(Frame frame) {
            return frame.slots[target.slot] = value.evaluate(frame);
        }
    }

    enum Operator { PLUS, MINUS, TIMES, REMAINDER, LESS }

    static final class Binary extends Node {
        private final Node left;
        private final Operator operator;
        private final Node right;

        Binary(Node left, Operator operator, Node right) {
            this.left = left;
            this.operator = operator;
            this.right = right;
        }

        @Override
        Object evaluate(Frame frame) {
            long a = left.number(frame);
            long b = right.number(frame);
            switch (operator) {
                case PLUS: return Math.addExact(a, b);
                case MINUS: return Math.subtractExact(a, b);
                case TIMES: return Math.multiplyExact(a, b);
                case REMAINDER: return a % b;
                default: return a < b;
            }
        }
    }

    static final class Conditional extends Node {
        private final Node condition;
        private final Node then;
        private final Node otherwise;

        Conditional(Node condition, Node then, Node otherwise) {
            this.condition = condition;
            this.then = then;
            this.otherwise = otherwise;
        }

        @Override
        Object evaluate(Frame frame) {
            return condition.holds(frame) ? then.evaluate(frame) : otherwise.evaluate(frame);
        }
    }

    static final class Loop extends Node {
        private final Node condition;
        private final Node body;

        Loop(Node condition, Node body) {
            this.condition = condition;
            this.body = body;
        }

        @Override
        Object evaluate(Frame frame) {
            while (condition.holds(frame)) {
                body.evaluate(frame);
            }
            return null;
        }
    }

    static final class Block extends Node {
        private final Node[] statements;

        Block(Node... statements) {
            this.statements = statements;
        }

        @Override
        Object evaluate(Frame frame) {
            Object last = null;
            for (Node statement : statements) {
                last = statement.evaluate(frame);
            }
            return last;
        }
    }

    static final class Function {
        Node body;
    }

    static final class Call extends Node {
        private final Function function;
        private final Node[] arguments;

        Call(Function function, Node... arguments) {
            this.function = function;
            this.arguments = arguments;
        }

        @Override
        Object evaluate(Frame frame) {
            Frame callee = new Frame(arguments.length);
            for (int i = 0; i < arguments.length; i++) {
                callee.slots[i] = arguments[i].evaluate(frame);
            }
            return function.body.evaluate(callee);
        }
    }

    private final Node script;

    public Interpreter() {
        Variable n = new Variable(0);
        Variable hash = new Variable(1);
        Function fibonacci = new Function();
        fibonacci.body = new Conditional(new Binary(n, Operator.LESS, new Literal(2)), n, new Binary(
                new Call(fibonacci, new Binary(n, Operator.MINUS, new Literal(1))), Operator.PLUS,
                new Call(fibonacci, new Binary(n, Operator.MINUS, new Literal(2)))));
        Node mixed = new Binary(new Binary(hash, Operator.TIMES, new Literal(31)), Operator.PLUS, n);
        script = new Block(
                new Assignment(n, new Literal(0)),
                new Assignment(hash, new Call(fibonacci, new Literal(8))),
                new Loop(new Binary(n, Operator.LESS, new Literal(40)), new Block(
                        new Assignment(hash, new Binary(mixed, Operator.REMAINDER, new Literal(1_000_003))),
                        new Assignment(n, new Binary(n, Operator.PLUS, new Literal(1))))),
                hash);
    }

    @Override
    public long run() {
        return script.number(new Frame(2));
    }
}
