package loops;

import harness.Program;
import java.util.Random;

/** Multiplication, transposition and elimination, on arrays of rows and on a flat array. */
public final class Matrices implements Program {
    static final class Flat {
        final int size;
        final float[] cells;

        Flat(int size) {
            this.size = size;
            cells = new float[size * size];
        }

        float get(int row, int column) {
            return cells[row * size + column];
        }

        void set(int row, int column, float value) {
            cells[row * size + column] = value;
        }
    }

    private static final int SIZE = 18;

    private final double[][] a = new double[SIZE][SIZE];
    private final double[][] b = new double[SIZE][SIZE];
    private final double[][] product = new double[SIZE][SIZE];
    private final Flat image = new Flat(40);
    private final Flat turned = new Flat(40);

    public Matrices() {
        Random random = new Random(24);
        for (int i = 0; i < SIZE; i++) {
            for (int j = 0; j < SIZE; j++) {
                a[i][j] = random.nextDouble() + (i == j ? SIZE : 0);
                b[i][j] = random.nextDouble() + (i == j ? SIZE : 0);
            }
        }
        for (int i = 0; i < image.cells.length; i++) {
            image.cells[i] = random.nextFloat();
        }
    }

    private static void multiply(double[][] a, double[][] b, double[][] out) {
        for (int i = 0; i < a.length; i++) {
            for (int j = 0; j < b[0].length; j++) {
                double sum = 0;
                for (int k = 0; k < b.length; k++) {
                    sum += a[i][k] * b[k][j];
                }
                out[i][j] = sum;
            }
        }
    }

    /** Destroys the matrix. Its diagonal dominates, so no pivoting is needed. */
    private static double determinant(double[][] matrix) {
        double determinant = 1;
        for (int p = 0; p < matrix.length; p++) {
            double[] pivot = matrix[p];
            determinant *= pivot[p];
            for (int i = p + 1; i < matrix.length; i++) {
                double[] row = matrix[i];
                double factor = row[p] / pivot[p];
                for (int j = p; j < row.length; j++) {
                    row[j] -= factor * pivot[j];
                }
            }
        }
        return determinant;
    }

    private static void transpose(Flat in, Flat out) {
        for (int row = 0; row < in.size; row++) {
            for (int column = 0; column < in.size; column++) {
                out.set(column, row, in.get(row, column));
            }
        }
    }

    private static float innerProduct(Flat a, Flat b) {
        float sum = 0;
        for (int row = 0; row < a.size; row++) {
            for (int column = 0; column < a.size; column++) {
                sum += a.get(row, column) * b.get(row, column);
            }
        }
        return sum;
    }

    @Override
    public long run() {
        multiply(a, b, product);
        transpose(image, turned);
        return Double.doubleToLongBits(determinant(product)) + Float.floatToIntBits(innerProduct(image, turned));
    }
}
