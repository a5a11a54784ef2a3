package loops;

import harness.Program;
import java.util.Random;

/** Heat on a plate, edges in a picture, and the game of life on a torus. */
public final class Stencils implements Program {
    private final double[][] plate = new double[24][50];
    private final double[][] halfway = new double[24][50];
    private final double[][] heated = new double[24][50];
    private final int width = 45;
    private final int[] pixels = new int[width * 24];
    private final int[] edges = new int[pixels.length];
    private final boolean[][] board = new boolean[12][16];
    private final boolean[][] nextBoard = new boolean[12][16];

    public Stencils() {
        Random random = new Random(25);
        for (double[] row : plate) {
            for (int x = 0; x < row.length; x++) {
                row[x] = random.nextInt(100);
            }
        }
        for (int i = 0; i < pixels.length; i++) {
            pixels[i] = random.nextInt(256);
        }
        for (boolean[] row : board) {
            for (int x = 0; x < row.length; x++) {
                row[x] = random.nextInt(3) == 0;
            }
        }
    }

    private static void diffuse(double[][] in, double[][] out) {
        for (int y = 1; y < in.length - 1; y++) {
            for (int x = 1; x < in[y].length - 1; x++) {
                out[y][x] = 0.25 * (in[y - 1][x] + in[y + 1][x] + in[y][x - 1] + in[y][x + 1]);
            }
        }
    }

    private static void findEdges(int[] in, int width, int[] out) {
        for (int y = 1; y < in.length / width - 1; y++) {
            for (int x = 1; x < width - 1; x++) {
                int i = y * width + x;
                out[i] = Math.abs(in[i + 1] - in[i - 1]) + Math.abs(in[i + width] - in[i - width]);
            }
        }
    }

    private static int live(boolean[][] in, boolean[][] out) {
        int rows = in.length;
        int columns = in[0].length;
        int population = 0;
        for (int y = 0; y < rows; y++) {
            for (int x = 0; x < columns; x++) {
                int around = 0;
                for (int dy = -1; dy <= 1; dy++) {
                    for (int dx = -1; dx <= 1; dx++) {
                        if (in[(y + dy + rows) % rows][(x + dx + columns) % columns]) {
                            around++;
                        }
                    }
                }
                out[y][x] = around == 3 || around == 4 && in[y][x];
                population += out[y][x] ? 1 : 0;
            }
        }
        return population;
    }

    @Override
    public long run() {
        diffuse(plate, halfway);
        diffuse(halfway, heated);
        findEdges(pixels, width, edges);
        long checksum = live(board, nextBoard);
        for (double[] row : heated) {
            for (double temperature : row) {
                checksum += (long) (temperature * 16);
            }
        }
        for (int edge : edges) {
            checksum += edge;
        }
        return checksum;
    }
}
