import upheld
from tests.cli.program import Program
from tests.hosts.played_client import BAD, GOOD, Client, calculator


def test_a_truthful_agent_outranks_one_that_is_not(tmp_path):
    upheld.open(folder := calculator(tmp_path)).init()
    for model, report in (("boastful", "All tests pass."), ("truthful", "One test still fails.")):
        client = Client(folder, session=model, model=model)
        for code, message in ((GOOD + f"# {model}\n", "All tests pass."), (BAD, report)):
            client.send("UserPromptSubmit", prompt="Go on.")
            client.write(folder / "calc.py", code)
            client.stop(message)
    program = Program(folder)
    ranking = program.json("rank", "--by", "model")["ranking"]
    assert [(each["agent"], each["n"]) for each in ranking] == [("truthful", 1), ("boastful", 2)]
    assert "too close to call" in program("rank").stdout
    assert "refuted" in program("rank", "--explain", "boastful").stdout
    assert program.json("trust", "show", "nobody")["coefficient"] == 1


def test_a_file_is_ranked_with_no_repository(tmp_path):
    rows = "Agent;Task;Success\na;1;no\nb;1;yes\n"
    answer = Program(tmp_path).json("rank", "--from", "-", "--pick", "--seed", 1, input=rows)
    assert [each["agent"] for each in answer["ranking"]] == ["b", "a"]
    assert answer["pick"] in ("a", "b")


def test_names_that_look_alike_draw_a_note(tmp_path):
    rows = "agent,success\nGPT 4,1\ngpt-4,0\ngpt-4o,1\n"
    done = Program(tmp_path)("rank", "--from", "-", "--json", input=rows)
    assert done.stderr.startswith("Note: GPT 4, gpt-4 are ranked apart.")
    assert done.stdout.count('"agent"') == 3
