package fuzz;

/** The type of lambdas. Programs never convert one to Object: its class name differs from run to run. */
public interface Op {
    int on(int x);
}
