package seaway.run;

import java.lang.reflect.Array;
import java.util.StringJoiner;

/** Turns text into arguments, and results into text that is the same in every JVM. */
final class Values {
    /** An array can hold itself. */
    private static final int MAX_DEPTH = 8;

    static final class BadArgument extends Exception {
        private static final long serialVersionUID = 1;

        BadArgument(String message) {
            super(message);
        }
    }

    private Values() {}

    static Object parse(String text, Class<?> type) throws BadArgument {
        if (!type.isPrimitive() && text.equals("null")) {
            return null;
        } else if (type.isPrimitive()) {
            return primitive(text, type);
        } else if (type == String.class) {
            return text;
        } else if (type == Object.class) {
            return new Object();
        } else if (type.isArray() && !type.getComponentType().isArray()) {
            String[] elements = text.isEmpty() ? new String[0] : text.split(",", -1);
            Object array = Array.newInstance(type.getComponentType(), elements.length);
            for (int i = 0; i < elements.length; i++) {
                Array.set(array, i, parse(elements[i], type.getComponentType()));
            }
            return array;
        }
        throw new BadArgument("the only " + type.getTypeName() + " that can be given is null; to pass another, "
                + "let a program make the call, with --main");
    }

    private static Object primitive(String text, Class<?> type) throws BadArgument {
        String word = text.strip();
        try {
            Object value = switch (type.getName()) {
                case "boolean" -> word.equals("true") || word.equals("false") ? Boolean.valueOf(word) : null;
                case "char" -> text.length() == 1 ? Character.valueOf(text.charAt(0)) : null;
                case "byte" -> Byte.decode(word);
                case "short" -> Short.decode(word);
                case "int" -> Integer.decode(word);
                case "long" -> Long.decode(word);
                case "float" -> Float.valueOf(word);
                default -> Double.valueOf(word);
            };
            if (value == null) {
                throw new NumberFormatException();
            }
            return value;
        } catch (NumberFormatException malformed) {
            throw new BadArgument("'" + text + "' is not a value of type " + type.getName());
        }
    }

    static String describe(Object value) {
        return describe(value, 0);
    }

    private static String describe(Object value, int depth) {
        if (value != null && value.getClass().isArray()) {
            if (depth == MAX_DEPTH) {
                return "[...]";
            }
            StringJoiner elements = new StringJoiner(", ", "[", "]");
            for (int i = 0; i < Array.getLength(value); i++) {
                elements.add(describe(Array.get(value, i), depth + 1));
            }
            return elements.toString();
        }
        String text = String.valueOf(value);
        if (value == null) {
            return text;
        }
        // An identity hash differs from one JVM to the next.
        String name = value.getClass().getName();
        String byIdentity = name.concat("@").concat(Integer.toHexString(System.identityHashCode(value)));
        return byIdentity.equals(text) ? "an instance of ".concat(name) : text;
    }
}
