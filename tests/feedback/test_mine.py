import json
import random
from datetime import UTC, datetime

import polars as pl
import pytest

from nlusift import api
from nlusift.cli.main import main
from nlusift.errors import UserError
from nlusift.feedback import spill

NINE = 1_709_283_600  # 2024-03-01 09:00:00 UTC


def turn(dialogue, second, text, intent, **fields):
    row = {"dialogue_id": dialogue, "time": NINE + second, "text": text, "asr_confidence": 0.9, "intent": intent}
    return row | {"interrupted": False} | fields


def rephrased(dialogue, text="play some jazz", intent="music", **fields):
    failed = turn(dialogue, 0, " ".join([*text.split()[:-1], "um"]), "wrong", interrupted=True)
    return [failed, turn(dialogue, 8, text, intent, **fields)]


def save(path, turns):
    path.write_text("".join(json.dumps(row) + "\n" for row in turns), encoding="utf-8")
    return path


@pytest.fixture
def mined(tmp_path):
    def run(logs, **settings):
        logs = save(tmp_path / "logs.jsonl", logs) if isinstance(logs, list) else logs
        api.mine(logs=logs, out=tmp_path / "out" / "pool.jsonl", **settings)
        rows = map(json.loads, (tmp_path / "out" / "pool.jsonl").read_text(encoding="utf-8").splitlines())
        return [(row["text"], row["intent"]) for row in rows]

    return run


JAZZ = [("play some jazz", "music")]
EVERY_CASE = [
    *rephrased("kept"),
    *rephrased("kept again"),
    *rephrased("complained", "call my mother", interrupted=True),
    *rephrased("unsure", "dim the lights", asr_confidence=0.3),
    *rephrased("no hypothesis", "open the pod bay", None),
    *[row for n in range(6) for row in rephrased(f"frequent {n}", "what time is it")],
    *rephrased("torn 1", "book a table", "food"),
    *rephrased("torn 2", "book a table", "furniture"),
    turn("alone", 0, "will it rain", "weather"),
]


def test_each_step_reports_the_rows_that_it_kept(tmp_path):
    result = api.mine(logs=save(tmp_path / "logs.jsonl", EVERY_CASE), out=tmp_path / "pool.csv")
    assert list(result.steps.values()) == [27, 27, 13, 12, 11, 10, 4, 2, 1]
    assert pl.read_csv(tmp_path / "pool.csv").select("text", "support").rows() == [("play some jazz", 2)]


@pytest.mark.parametrize(
    "second_turn",
    [
        turn("d", 8, "will it rain", "weather"),
        turn("d", 61, "play some jazz", "music"),
        turn("other", 8, "play some jazz", "music"),
        turn("d", 8, "Play some, um!", "wrong"),
    ],
    ids=["another request", "too late", "another dialogue", "the same failure again"],
)
def test_a_turn_after_a_failure_is_not_always_a_served_rephrase(mined, second_turn):
    assert mined([rephrased("d")[0], second_turn]) == []


def test_only_the_last_of_several_tries_is_served(mined):
    tries = ["play jazz", "play jazz music", "play some jazz"]
    assert mined([turn("d", 5 * n, text, "music") for n, text in enumerate(tries)]) == JAZZ


def test_text_without_spaces_can_be_rephrased(mined):
    logs = [turn("d", 0, "放爵士乐", "wrong"), turn("d", 5, "播放爵士音乐", "music")]
    assert mined(logs) == [("播放爵士音乐", "music")]


def test_the_majority_settles_a_label_and_rephrases_outrank_single_turns(mined):
    singles = [turn(f"s{n}", 0, "play some jazz", "news") for n in range(2)] + [turn("s", 0, "NA", "007")]
    logs = [*rephrased("a"), *rephrased("b"), *rephrased("c", intent="news"), *singles]
    assert mined(logs, single_turns=True) == [("NA", "007"), *JAZZ]


def test_order_overlap_file_format_and_spilling_change_nothing(mined, tmp_path, monkeypatch):
    monkeypatch.setattr(spill, "BUFFERED_ROWS", 5)
    monkeypatch.setattr(spill, "PARTS", 4)
    rows = random.Random(0).sample(EVERY_CASE, len(EVERY_CASE))
    (folder := tmp_path / "week").mkdir()
    save(folder / "a.jsonl", rows[:12])
    pl.DataFrame(rows[8:20]).write_csv(folder / "b.csv", separator=";")
    pl.DataFrame(rows[15:]).with_columns(pl.from_epoch("time")).write_parquet(folder / "c.parquet")
    assert mined(folder) == JAZZ


@pytest.mark.parametrize("suffix", [".jsonl", ".parquet", ".csv"])
def test_the_hypothesis_keeps_its_domain_and_slots(tmp_path, suffix):
    slots = [{"type": "genre", "start": 10, "end": 14}]
    frame = pl.DataFrame(rephrased("d", domain="media", slots=json.dumps(slots) if suffix == ".csv" else slots))
    logs = tmp_path / f"logs{suffix}"
    {".jsonl": frame.write_ndjson, ".parquet": frame.write_parquet, ".csv": frame.write_csv}[suffix](logs)
    api.mine(logs=logs, out=tmp_path / "pool.jsonl")
    row = json.loads((tmp_path / "pool.jsonl").read_text())
    assert (row["domain"], row["slots"]) == ("media", slots)


def test_columns_can_be_named_even_inside_objects(tmp_path, capsys):
    logs = [
        {"Session ID": 7, "at": 1, "asr": {"best": "play some um", "p": 0.9}, "nlu": {"intent": "x"}, "stop": 1},
        {"Session ID": 7, "at": 9, "asr": {"best": "play some jazz", "p": 0.9}, "nlu": {"intent": "music"}},
    ]
    names = ["time=at", "text=asr.best", "asr_confidence=asr.p", "interrupted=stop"]
    files = [f"logs={save(tmp_path / 'logs.jsonl', logs)}", f"out={tmp_path / 'pool.jsonl'}"]
    assert main(["mine", *files, *(f"columns.{name}" for name in names)]) == 0
    assert "Wrote 1 model-labelled" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("pattern", "time_format"),
    [
        ("%Y-%m-%dT%H:%M:%SZ", None),
        ("%Y-%m-%d %H:%M:%S.%f+00:00", None),
        ("%Y-%m-%d %H:%M:%S,%f", None),
        ("%Y-%m-%d %H:%M:%S +0000", None),
        ("%Y/%m/%d %H:%M:%S UTC", None),
        ("%d.%m.%Y %H:%M:%S", None),
        ("%a, %d %b %Y %H:%M:%S GMT", None),
        ("%b %d, %Y %I:%M:%S %p", None),
        ("%d/%m/%Y %H:%M:%S", "%d/%m/%Y %H:%M:%S"),
    ],
)
def test_times_are_read_as_people_export_them(mined, pattern, time_format):
    logs = [*rephrased("d"), rephrased("late", "call my mother")[0], turn("late", 61, "call my mother", "call")]
    logs = [row | {"time": datetime.fromtimestamp(row["time"], UTC).strftime(pattern)} for row in logs]
    assert mined(logs, time_format=time_format) == JAZZ


@pytest.mark.parametrize(
    ("first", "second", "time_format"),
    [
        (NINE * 1000, NINE * 1000 + 8000, None),
        (NINE * 10**9, (NINE + 8) * 10**9, None),
        ("2024-03-31T01:59:58+01:00", "2024-03-31T03:00:06+02:00", None),
        ("1/31/2024 11:59:58 PM", "2/1/2024 12:00:06 AM", None),
        ("31/01/2024 23:59:58", "01/02/2024 00:00:06", None),
        (45352.375, 45352.3751, "excel"),
    ],
)
def test_gaps_are_right_across_units_zones_and_midnight(mined, first, second, time_format):
    logs = [row | {"time": time} for row, time in zip(rephrased("d"), (first, second), strict=True)]
    assert mined(logs, time_format=time_format, window=10) == JAZZ
    assert mined(logs, time_format=time_format, window=7) == []


@pytest.mark.parametrize(("yes", "no"), [("TRUE", "FALSE"), ("Yes", "no"), (1, 0), ("1.0", ""), ("x", None)])
def test_flags_are_read_as_people_export_them(mined, yes, no):
    logs = [*rephrased("a", interrupted=no, asr_confidence="90 %"), *rephrased("b", "call my mother", interrupted=yes)]
    assert mined(logs) == JAZZ


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"interrupted": "maybe"}, "line 2: interrupted 'maybe' cannot be read"),
        ({"asr_confidence": 87}, "line 2: asr_confidence '87.0' cannot be read"),
        ({"time": "teatime"}, "line 2: time 'teatime' cannot be read"),
        ({"time": "01/02/2024 10:00:00"}, "line 2: time '01/02/2024 10:00:00' may have the day or the month first"),
        ({"dialogue_id": " "}, "line 2: dialogue_id .*is empty"),
        ({"slots": [{"type": "genre", "start": 10, "end": 99}]}, "line 2: the slot genre runs from 10 to 99"),
        ({"time": NINE}, "their order is unknown"),
    ],
)
def test_a_bad_value_gets_its_place_and_nothing_is_written(mined, tmp_path, fault, message):
    with pytest.raises(UserError, match=message):
        mined(rephrased("d", **fault))
    assert not (tmp_path / "out" / "pool.jsonl").exists()


@pytest.mark.parametrize(
    ("column", "message"),
    [("interrupted", "drew a complaint"), ("asr_confidence", "min_confidence=0"), ("intent", "columns.intent=")],
)
def test_a_missing_column_does_not_switch_its_filter_off(mined, column, message):
    with pytest.raises(UserError, match=message):
        mined([{name: value for name, value in row.items() if name != column} for row in rephrased("d")])


def test_turn_numbers_order_turns_that_share_a_time(mined):
    failed, served = (row | {"time": "2024-03-01 09:00"} for row in rephrased("d"))
    assert mined([served | {"turn": 10}, failed | {"turn": 9}]) == JAZZ


def test_the_logs_are_never_overwritten(tmp_path):
    logs = save(tmp_path / "logs.jsonl", rephrased("d"))
    with pytest.raises(UserError, match="also an input"):
        api.mine(logs=logs, out=logs)
