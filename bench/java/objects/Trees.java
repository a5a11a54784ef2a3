package objects;

import harness.Program;
import java.util.Random;

/** A persistent balanced tree: recursion, and allocation that does escape. */
public final class Trees implements Program {
    record Tree<K extends Comparable<K>>(Tree<K> left, K key, Tree<K> right, int height) {
        static int height(Tree<?> tree) {
            return tree == null ? 0 : tree.height;
        }

        static <K extends Comparable<K>> Tree<K> of(Tree<K> left, K key, Tree<K> right) {
            return new Tree<>(left, key, right, 1 + Math.max(height(left), height(right)));
        }

        static <K extends Comparable<K>> Tree<K> insert(Tree<K> tree, K key) {
            if (tree == null) {
                return of(null, key, null);
            }
            int order = key.compareTo(tree.key);
            if (order == 0) {
                return tree;
            }
            Tree<K> grown = order < 0
                    ? of(insert(tree.left, key), tree.key, tree.right)
                    : of(tree.left, tree.key, insert(tree.right, key));
            return grown.balanced();
        }

        static <K extends Comparable<K>> boolean contains(Tree<K> tree, K key) {
            while (tree != null) {
                int order = key.compareTo(tree.key);
                if (order == 0) {
                    return true;
                }
                tree = order < 0 ? tree.left : tree.right;
            }
            return false;
        }

        private int lean() {
            return height(left) - height(right);
        }

        private Tree<K> rotatedLeft() {
            return of(of(left, key, right.left), right.key, right.right);
        }

        private Tree<K> rotatedRight() {
            return of(left.left, left.key, of(left.right, key, right));
        }

        private Tree<K> balanced() {
            if (lean() > 1) {
                return (left.lean() < 0 ? of(left.rotatedLeft(), key, right) : this).rotatedRight();
            }
            if (lean() < -1) {
                return (right.lean() > 0 ? of(left, key, right.rotatedRight()) : this).rotatedLeft();
            }
            return this;
        }
    }

    private final int[] keys = new Random(13).ints(100, 0, 1000).toArray();

    private static long pathLengths(Tree<Integer> tree, int depth) {
        if (tree == null) {
            return 0;
        }
        return pathLengths(tree.left(), depth + 1) + (long) depth * tree.key() + pathLengths(tree.right(), depth + 1);
    }

    @Override
    public long run() {
        Tree<Integer> tree = null;
        for (int key : keys) {
            tree = Tree.insert(tree, key);
        }
        int adjacent = 0;
        for (int key : keys) {
            if (Tree.contains(tree, key + 1)) {
                adjacent++;
            }
        }
        return pathLengths(tree, 1) * 31 + adjacent;
    }
}
