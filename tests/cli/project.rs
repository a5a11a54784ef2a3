//! The page of the docs that takes a Maven project through the three uses.

use super::*;

#[test]
fn the_commands_of_the_page_work_on_a_project_of_two_modules() {
    let page = fs::read_to_string("docs/your-project.md").unwrap();
    let script: String =
        page.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    let directory = TempDir::new().unwrap();
    let project = directory.path().join("my shop");
    assert!(Command::new("cp").args(["-r", "tests/project"]).arg(&project).status().unwrap().success());
    let seaway = Path::new(env!("CARGO_BIN_EXE_seaway")).parent().unwrap();
    let path = format!("{}:{}:{}", text(&project), text(seaway), std::env::var("PATH").unwrap());

    let output = Command::new("bash")
        .args(["-euc", &script])
        .current_dir(&project)
        .env("PATH", path)
        .output()
        .unwrap();
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success() && !stderr.contains("warning"), "{stdout}{stderr}");
    for part in [
        "line 14: for (int i = 0; i < items.length; i++) {",
        "com.example.core.Item::price dispatched",
        "org.acme.money.Money::times inlined",
        "\n1475100\n",
        "\n147510000\n",
        "compiled from recordings",
        "2 entries: 2 alike",
    ] {
        assert_has(&stdout, part);
    }
    let hottest = stdout.lines().skip_while(|line| !line.ends_with("code bytes  method")).nth(1).unwrap();
    assert!(hottest.ends_with("com.example.core.Cart::total()J"), "{stdout}");
    assert_has(&stderr, "entered com.example.core.Cart::total()J at bci 4 by on-stack replacement");
    assert_has(&stderr, "monitor 0: that of the synchronized method");
    assert!(project.join("total.html").is_file());
}
