package libraries;

import harness.Program;
import org.jsoup.nodes.Document;

/** jsoup parses a page, queries it and writes it out. */
public final class Jsoup implements Program {
    private static final String PAGE = """
            <!doctype html><title>Tides &amp; currents</title>
            <nav><a href="/">Home</a> <a href="/tides" class="here">Tides</a></nav>
            <h1 id=top>Today</h1><p>High water is at <b>06:12</b> and <i>18:40.
            <table><tr><td class=port>Dover<td>6.1 m<tr><td class=port>Calais<td>6.9 m</table>
            <!-- forecast --><ul><li>Wind &lt; 4<li>Good visibility</ul>
            """;

    @Override
    public long run() {
        Document document = org.jsoup.Jsoup.parse(PAGE);
        return document.select("td.port, a[href]").text().hashCode() + document.outerHtml().length();
    }
}
