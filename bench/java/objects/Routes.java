package objects;

import harness.Program;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;

/** Searches of a grid, with records as the keys of hash maps, sets, queues and a tree map. */
public final class Routes implements Program {
    record Cell(int row, int column) {
        List<Cell> neighbours() {
            return List.of(new Cell(row - 1, column), new Cell(row + 1, column),
                    new Cell(row, column - 1), new Cell(row, column + 1));
        }
    }

    record Step(Cell cell, int cost) implements Comparable<Step> {
        @Override
        public int compareTo(Step other) {
            return Integer.compare(cost, other.cost);
        }
    }

    private final Map<Cell, Integer> terrain = new HashMap<>();
    private final Cell start = new Cell(0, 0);

    public Routes() {
        Random random = new Random(7);
        for (int row = 0; row < 7; row++) {
            for (int column = 0; column < 7; column++) {
                if (row == 0 || random.nextInt(7) > 0) {
                    terrain.put(new Cell(row, column), 1 + random.nextInt(9));
                }
            }
        }
    }

    private Map<Cell, Integer> cheapest() {
        Map<Cell, Integer> costs = new HashMap<>();
        PriorityQueue<Step> frontier = new PriorityQueue<>();
        frontier.add(new Step(start, 0));
        while (!frontier.isEmpty()) {
            Step step = frontier.poll();
            if (costs.putIfAbsent(step.cell(), step.cost()) != null) {
                continue;
            }
            for (Cell next : step.cell().neighbours()) {
                Integer toll = terrain.get(next);
                if (toll != null && !costs.containsKey(next)) {
                    frontier.add(new Step(next, step.cost() + toll));
                }
            }
        }
        return costs;
    }

    private int lowland() {
        Set<Cell> seen = new HashSet<>();
        Deque<Cell> pending = new ArrayDeque<>();
        pending.add(start);
        while (!pending.isEmpty()) {
            for (Cell next : pending.remove().neighbours()) {
                if (terrain.getOrDefault(next, 9) < 8 && seen.add(next)) {
                    pending.add(next);
                }
            }
        }
        return seen.size();
    }

    @Override
    public long run() {
        TreeMap<Integer, List<Cell>> byCost = new TreeMap<>();
        cheapest().forEach((cell, cost) -> byCost.computeIfAbsent(cost, key -> new ArrayList<>()).add(cell));
        long checksum = lowland();
        for (Map.Entry<Integer, List<Cell>> entry : byCost.tailMap(10).entrySet()) {
            checksum = checksum * 31 + entry.getKey() * entry.getValue().size();
        }
        return checksum;
    }
}
