//! Each of the verifier's rules about proofs rejects a small graph, and accepts it once one phrase is mended.

use seaway::graph_file::Opt;

use crate::JAVA_BASE;

#[track_caller]
fn check(graph: &str, problem: &str, (wrong, right): (&str, &str)) {
    let verify =
        |graph: &str| Opt::new(&[] as &[String]).run(&JAVA_BASE, &format!("seaway-graph 1\n{graph}"));
    let error = verify(graph).expect_err("the graph is wrong").to_string();
    assert!(error.contains(problem), "{error}");
    assert!(graph.contains(wrong));
    verify(&graph.replace(wrong, right)).unwrap();
}

const ELEMENT: &str = "
    B0
      a = parameter 0 : int[]!
      b = parameter 1 : int[]!
      i = parameter 2 : int
      j = parameter 3 : int
      n = array-length a
      m = array-length b
      v1 = unsigned-less i, n
      g1 = guard v1 else range-check
      v2 = unsigned-less j, n
      g2 = guard v2 else range-check
      v3 = unsigned-less i, m
      g3 = guard v3 else range-check
      v4 = less i, 0
      g4 = guard !v4 else untaken-branch
      v5 = load a[i] in start after g1
      return v5";

#[test]
fn an_element_depends_on_the_check_of_its_own_index_and_array() {
    for dependence in ["start after g2", "start after g3", "start after g4", "start "] {
        let graph = ELEMENT.replace("start after g1", dependence);
        check(&graph, "nothing proves that its index is in range", (dependence, "start after g1"));
    }
}

#[test]
fn an_element_is_loaded_only_from_an_array_of_its_kind() {
    let graph = "
        B0
          a = parameter 0 : java.io.Serializable!
          g1 = anchor
          v2 = load<int[]> a[0] in start after g1
          return v2";
    let problem = "not known to have that field, or those elements";
    check(graph, problem, ("java.io.Serializable!", "int[]!"));
    check(&graph.replace("java.io.Serializable!", "long[]!"), problem, ("long[]!", "int[]!"));
    check(&graph.replace("java.io.Serializable!", "int[]"), "may be null", (": int[]", ": int[]!"));
}

#[test]
fn a_field_is_stored_only_in_its_holder() {
    let graph = "
        slice value = Integer::value
        B0
          o = parameter 0 : Number!
          m1 = store o.value, 7 in start
          return";
    check(graph, "not known to have that field", ("Number!", "Integer!"));
}

#[test]
fn a_division_depends_on_the_test_of_its_own_divisor() {
    let graph = "
        B0
          a = parameter 0 : int
          b = parameter 1 : int
          v1 = equal a, 0
          g1 = guard !v1 else zero-divisor
          v2 = equal b, 0
          g2 = guard !v2 else zero-divisor
          v3 = quotient a, b after g1
          return v3";
    check(graph, "nothing proves that its divisor is not zero", ("after g1", "after g2"));
}

#[test]
fn a_cast_says_no_more_than_its_test() {
    let graph = "
        B0
          o = parameter 0 : Object
          v1 = is<Number!> o
          g1 = guard v1 else class-cast
          v2 = cast o after g1 : Integer!
          return v2";
    check(graph, "its dependence does not prove its bound", ("Integer!", "Number!"));
}

#[test]
fn a_phi_says_no_more_than_each_input() {
    let graph = "
        B0
          a = parameter 0 : Integer[]
          b = parameter 1 : Object[]
          c = parameter 2 : int 0..=1
          if c then B1 else B2
        B1
          goto B3
        B2
          goto B3
        B3
          v1 = phi a, b : Number[]
          return v1";
    check(graph, "its inputs do not justify its type", ("Object[]", "Long[]"));
}

#[test]
fn a_load_says_no_more_than_its_array() {
    let graph = "
        B0
          a = parameter 0 : Object[]!
          g1 = anchor
          v2 = load a[0] in start after g1 : Number
          return v2";
    check(graph, "its inputs do not justify its type", ("Object[]!", "Number[]!"));
}

#[test]
fn a_new_object_is_of_its_own_class() {
    let graph = "
        B0
          v1 = new<StringBuilder> : String!
          return v1";
    check(graph, "its inputs do not justify its type", ("String!", "CharSequence!"));
}

#[test]
fn an_operation_takes_only_the_kinds_that_it_is_defined_for() {
    for (operation, wrong, right) in
        [("and", "float", "int"), ("div", "int", "float"), ("less", "Object", "long")]
    {
        let graph = format!(
            "B0\n a = parameter 0 : {wrong}\n b = parameter 1 : {wrong}\n v = {operation} a, b\n return v"
        );
        check(&graph, "not defined for operands of that kind", (wrong, right));
    }
}
