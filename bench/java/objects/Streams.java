package objects;

import harness.Program;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Queries over a staff list, as stream pipelines. */
public final class Streams implements Program {
    static final class Employee {
        private final String team;
        private final int age;
        private final int salary;
        private final List<String> skills;

        Employee(String team, int age, int salary, List<String> skills) {
            this.team = team;
            this.age = age;
            this.salary = salary;
            this.skills = skills;
        }

        String team() {
            return team;
        }

        int salary() {
            return salary;
        }
    }

    private final List<Employee> staff = new ArrayList<>();

    public Streams() {
        Random random = new Random(4);
        String[] teams = {"sales", "design", "support", "research", "finance"};
        List<String> skills = Arrays.asList("java", "sql", "rust", "excel", "french", "welding");
        for (int i = 0; i < 100; i++) {
            int first = random.nextInt(4);
            staff.add(new Employee(teams[random.nextInt(teams.length)], 20 + random.nextInt(45),
                    30_000 + random.nextInt(70_000), new ArrayList<>(skills.subList(first, first + 2))));
        }
    }

    @Override
    public long run() {
        long seniorPay = staff.stream().filter(e -> e.age >= 40).mapToLong(Employee::salary).sum();
        Map<String, Integer> payByTeam =
                staff.stream().collect(Collectors.groupingBy(Employee::team, Collectors.summingInt(Employee::salary)));
        List<String> wellPaid =
                staff.stream().filter(e -> e.salary > 70_000).map(Employee::team).collect(Collectors.toList());
        long juniorSkills = staff.stream().filter(e -> e.age < 30).flatMap(e -> e.skills.stream()).distinct().count();
        boolean anyRetiring = staff.stream().anyMatch(e -> e.age == 64);
        int squares = IntStream.range(0, staff.size()).filter(i -> i % 3 == 0).map(i -> i * i).sum();
        return seniorPay + 31L * payByTeam.hashCode() + wellPaid.size() + juniorSkills + squares + (anyRetiring ? 1 : 0);
    }
}
