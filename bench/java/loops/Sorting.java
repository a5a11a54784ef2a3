package loops;

import harness.Program;
import java.util.Arrays;
import java.util.Random;

/** Quicksort, merge sort, radix sort and binary search, and the library's sort. */
public final class Sorting implements Program {
    private final int[] input = new Random(26).ints(160, 0, 1 << 16).toArray();

    private static void insertionSort(int[] values, int low, int high) {
        for (int i = low + 1; i <= high; i++) {
            int value = values[i];
            int j = i - 1;
            while (j >= low && values[j] > value) {
                values[j + 1] = values[j];
                j--;
            }
            values[j + 1] = value;
        }
    }

    private static void quicksort(int[] values, int low, int high) {
        if (high - low < 12) {
            insertionSort(values, low, high);
            return;
        }
        int pivot = values[(low + high) >>> 1];
        int i = low;
        int j = high;
        while (i <= j) {
            while (values[i] < pivot) {
                i++;
            }
            while (values[j] > pivot) {
                j--;
            }
            if (i <= j) {
                int swapped = values[i];
                values[i++] = values[j];
                values[j--] = swapped;
            }
        }
        quicksort(values, low, j);
        quicksort(values, i, high);
    }

    private static int[] mergeSort(int[] values) {
        int[] from = values.clone();
        int[] to = new int[values.length];
        for (int width = 1; width < values.length; width *= 2) {
            for (int low = 0; low < values.length; low += 2 * width) {
                int middle = Math.min(low + width, values.length);
                int high = Math.min(middle + width, values.length);
                for (int i = low, j = middle, k = low; k < high; k++) {
                    to[k] = j >= high || i < middle && from[i] <= from[j] ? from[i++] : from[j++];
                }
            }
            int[] merged = to;
            to = from;
            from = merged;
        }
        return from;
    }

    private static int[] radixSort(int[] values) {
        for (int shift = 0; shift < 16; shift += 8) {
            int[] starts = new int[257];
            for (int value : values) {
                starts[(value >> shift & 0xff) + 1]++;
            }
            for (int digit = 1; digit < starts.length; digit++) {
                starts[digit] += starts[digit - 1];
            }
            int[] sorted = new int[values.length];
            for (int value : values) {
                sorted[starts[value >> shift & 0xff]++] = value;
            }
            values = sorted;
        }
        return values;
    }

    @Override
    public long run() {
        int[] quick = input.clone();
        quicksort(quick, 0, quick.length - 1);
        int[] library = input.clone();
        Arrays.sort(library);
        if (!Arrays.equals(library, quick) || !Arrays.equals(library, mergeSort(input))
                || !Arrays.equals(library, radixSort(input))) {
            throw new AssertionError("the sorts disagree");
        }
        long checksum = 0;
        for (int value : input) {
            checksum = checksum * 31 + Arrays.binarySearch(library, value);
        }
        return checksum;
    }
}
