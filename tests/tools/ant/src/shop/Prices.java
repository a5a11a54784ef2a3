package shop;

class Prices {
    static long sum(int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            sum += i % 100;
        }
        return sum;
    }

    static int largest(int count) {
        int largest = 0;
        for (int i = 0; i < count; i++) {
            largest = Math.max(largest, i * 7 % 1000);
        }
        return largest;
    }
}
