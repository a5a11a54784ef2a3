package fuzz;

public interface Shape {
    int area(int x);

    default int twice(int x) {
        return area(x) * 2;
    }
}
