package libraries;

import harness.Program;
import org.mozilla.javascript.Context;
import org.mozilla.javascript.Function;
import org.mozilla.javascript.Scriptable;

/** JavaScript, which Rhino translates to classes: objects, closures, arrays and strings. */
public final class Rhino implements Program {
    private static final String SCRIPT = """
            function Item(name, price) { this.name = name; this.price = price; }
            Item.prototype.gross = function (rate) { return Math.round(this.price * (1 + rate)); };
            function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
            function main() {
                var items = [], byName = {}, label = '';
                for (var i = 0; i < 20; i++) items.push(new Item('item' + i % 7, 13 * i % 50));
                var dear = items.filter(function (it) { return it.price > 10; });
                dear.forEach(function (it) { byName[it.name] = (byName[it.name] || 0) + it.gross(0.2); });
                for (var name in byName) label += name.toUpperCase() + byName[name];
                return label.length + fib(9);
            }
            """;

    private final Context context = Context.enter();
    private final Scriptable scope = context.initStandardObjects();
    private final Function main;

    public Rhino() {
        context.evaluateString(scope, SCRIPT, "shop.js", 1, null);
        main = (Function) scope.get("main", scope);
    }

    @Override
    public long run() {
        return ((Number) main.call(context, scope, scope, new Object[0])).longValue();
    }
}
