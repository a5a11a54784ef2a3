package libraries;

import harness.Program;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Gson writes objects as JSON and reads them back, by reflection. */
public final class Gson implements Program {
    private enum Status { OPEN, PAID }

    private static final class Line {
        String article;
        int count;
        double price;
    }

    private static final class Order {
        long id = 1234567890123L;
        Status status = Status.PAID;
        List<Line> lines = new ArrayList<>();
        Map<String, String> notes = new TreeMap<>();
        int[] shelves = {4, 8, 15, 16, 23, 42};
    }

    private final com.google.gson.Gson gson = new com.google.gson.Gson();
    private final Order order = new Order();

    public Gson() {
        for (int i = 0; i < 6; i++) {
            Line line = new Line();
            line.article = "article \"" + i + "\"";
            line.count = 3 * i;
            line.price = 1.25 * i;
            order.lines.add(line);
            order.notes.put("note" + i % 3, "leave it at the door");
        }
    }

    @Override
    public long run() {
        String json = gson.toJson(order);
        Order copy = gson.fromJson(json, Order.class);
        return json.length() + copy.id + copy.lines.get(5).count + copy.notes.size();
    }
}
