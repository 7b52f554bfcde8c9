use super::*;

/// Each task as `name <- needs: line; line`.
fn summary(file_name: &str, text: &str) -> Vec<String> {
    let show = |task: Task| {
        format!("{} <- {}: {}", task.name, task.needs.join(","), task.lines.join("; "))
    };
    let tasks: Vec<_> = list(file_name, text).into_iter().map(show).collect();
    let from_crlf = list(file_name, &text.replace('\n', "\r\n")).into_iter().map(show);
    assert_eq!(tasks, from_crlf.collect::<Vec<_>>(), "CRLF changes the reading");
    tasks
}

#[test]
fn manifests_keep_their_order() {
    let text = r#"{"scripts": {"b": "one", "a": ["two", "@b"], "c": 3}}"#;
    assert_eq!(summary("composer.json", text), ["b <- : one", "a <- : two; @b", "c <- : "]);
    let text = "{ // tasks\n\"tasks\": {\"t\": {\"command\": \"x\", \"dependencies\": [\"u\"]},}}";
    assert_eq!(summary("deno.jsonc", text), ["t <- u: x"]);
    assert!(list("package.json", "{\"scripts\": ").is_empty());
}

#[test]
fn make_expands_variables_and_functions() {
    let text = "SRC := a.c \\\n  b.c # sources\nOBJ = $(SRC:.c=.o) $(LATE)\nLATE ?= x\nLATE += y\n\
        ifeq ($(LATE),x y)\nOUT = dist\nelse\nOUT = src\nendif\n\
        define wipe\n@echo $(1)\n-$(RM) -r $(addprefix $(OUT)/,$(1))\nendef\n\
        .PHONY: clean\nclean: tidy | order\n\t$(call wipe,$(OBJ))\n\n\t@echo $$HOME $@ $<\n\
        tidy: OUT = tmp\ntidy: ; rm $(foreach n,1 2,$(OUT)/$n)\n";
    let clean = "clean <- tidy,order: echo a.o b.o x y; \
        rm -f -r dist/a.o dist/b.o dist/x dist/y; echo $HOME clean tidy";
    assert_eq!(summary("Makefile", text), [clean, "tidy <- : rm tmp/1 tmp/2"]);
}

#[test]
fn make_ends_on_text_that_explodes() {
    let doubling: String = (1..60).map(|n| format!("V{n} = $(V{0})$(V{0})\n", n - 1)).collect();
    let text = format!("V0 = ab\n{doubling}A = $(A) $(A)\nt:\n\techo $(V59)\nu:\n\techo $(A)\n");
    assert_eq!(list("Makefile", &text).len(), 2);
}

#[test]
fn just_fills_in_parameters_and_expressions() {
    let text = "set shell := [\"bash\", \"-c\"]\nout := 'build' / env('NOPE', \"debug\")\n\
        alias c := clean\n\n# Tidy up\n[group('a')]\n@clean dir=out *more: (note \"x\") && note\n  \
        @rm -r {{ dir }} \\\n    {{ if more == '' { 'none' } else { more } }}\n\n  -echo {{{{x}}\n\
        [windows]\nnote:\n  del x\n[unix]\nnote word='':\n  #!/bin/sh\n  echo {{word}}\n";
    let clean = "clean <- note x: rm -r build/debug    none; echo {{x}}";
    assert_eq!(summary("Justfile", text), [clean, "note <- : #!/bin/sh\necho "]);
}

#[test]
fn mise_tasks_come_in_every_shape() {
    let text = "[vars]\nout = 'dist'\n[tasks]\na = 'one'\nb = ['two', 'three']\n\
        [tasks.'c:d']\ndepends = ['a']\nrun = ['rm {{ vars.out }}', { task = 'b' }]\n";
    let expected = ["a <- : one", "b <- : two; three", "c:d <- a: rm dist; mise run b"];
    assert_eq!(summary(".mise.toml", text), expected);
}
