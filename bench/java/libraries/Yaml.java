package libraries;

import harness.Program;
import java.util.Map;

/** SnakeYAML loads a configuration and dumps it. */
public final class Yaml implements Program {
    private static final String DOCUMENT = """
            # The harbour's services
            web:
              image: "harbour:1.4"
              ports: [80, 443]
              debug: false
            jobs:
              - name: tides
                every: 10.5
            """;

    private final org.yaml.snakeyaml.Yaml yaml = new org.yaml.snakeyaml.Yaml();

    @Override
    public long run() {
        Map<String, Object> services = yaml.load(DOCUMENT);
        return services.hashCode() + yaml.dump(services).length();
    }
}
