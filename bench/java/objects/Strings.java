package objects;

import harness.Program;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.StringJoiner;

/** Turns comma-separated lines into a web page, by splitting, concatenation and builders. */
public final class Strings implements Program {
    private final List<String> lines = new ArrayList<>();

    public Strings() {
        Random random = new Random(8);
        String[] goods = {"nuts & bolts", "copper wire", "hinges <brass>", "sandpaper", "wood glue"};
        for (int i = 0; i < 20; i++) {
            lines.add("SKU-" + (1000 + random.nextInt(9000)) + ", " + goods[random.nextInt(goods.length)] + ","
                    + random.nextInt(50_000));
        }
    }

    private static String escape(String text) {
        StringBuilder escaped = new StringBuilder();
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            switch (c) {
                case '<' -> escaped.append("&lt;");
                case '>' -> escaped.append("&gt;");
                case '&' -> escaped.append("&amp;");
                default -> escaped.append(c);
            }
        }
        return escaped.toString();
    }

    private static String capitalise(String text) {
        return Character.toUpperCase(text.charAt(0)) + text.substring(1);
    }

    private static String money(int cents) {
        return new StringBuilder().append('$').append(cents / 100).append('.').append(cents / 10 % 10)
                .append(cents % 10).toString();
    }

    @Override
    public long run() {
        StringBuilder page = new StringBuilder("<table>\n");
        StringJoiner index = new StringJoiner(", ", "[", "]");
        for (String line : lines) {
            String[] fields = line.split(",");
            String id = fields[0].toLowerCase(Locale.ROOT).replace('-', '_');
            String name = escape(capitalise(fields[1].trim()));
            page.append("<tr id=\"" + id + "\"><td>" + name + "</td><td>");
            page.append(money(Integer.parseInt(fields[2]))).append("</td></tr>\n");
            if (name.contains("&amp;") || name.endsWith("wire")) {
                index.add(id);
            }
        }
        return page.append("</table>").append(index).toString().hashCode();
    }
}
