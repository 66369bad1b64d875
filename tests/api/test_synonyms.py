from nlusift import api
from nlusift.data.formats import read_utterances

VERBS = ("fly", "go", "drive", "walk", "ride", "sail")
NLU = "nlu:\n- intent: go\n  examples: |\n" + "".join(f"    - {verb} to [NYC](city)\n" for verb in VERBS)
NLU += "- intent: stop\n  examples: |\n" + "".join(f"    - do not {verb}\n" for verb in VERBS)


def test_a_predicted_slot_has_the_value_that_the_training_files_now_give_it(workspace):
    (workspace / "in.txt").write_text("fly to NYC\n")
    for value in ("New York", "New York City"):
        (workspace / "nlu.yml").write_text(f"{NLU}- synonym: {value}\n  examples: |\n    - nyc\n")
        small = ("model=slot_gated", "model.epochs=15", "model.batch_size=4", "tracking=none")
        api.run("dataset=files", "dataset.train=nlu.yml", *small, f"out=run{len(value)}")
        api.predict(checkpoint=f"run{len(value)}", input="in.txt", out=f"{len(value)}.jsonl")
        (row,) = read_utterances(f"{len(value)}.jsonl")
        assert [slot.extra.get("value") for slot in row.slots] == [value]
