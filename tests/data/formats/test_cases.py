"""A small input in each layout that teams have, with the rows that its own tool means."""

import shutil
from pathlib import Path

import pytest

CASES = Path(__file__).parent / "cases"
INTENTS = [("play some jazz", "play_music"), ("wake me at six", "set_alarm")]
BOTH = [(*INTENTS[0], "genre=jazz"), (*INTENTS[1], "time=six")]
SLOTS = [(text, None, slot) for text, _, slot in BOTH]

EXPECTED = {
    "clinc_pairs": INTENTS,
    "clu_project": BOTH,
    "conll_number_token": [("table for 4 at 7", None, "party=4", "time=7"), ("room 12", None, "room=12")],
    "dialogflow_agent": BOTH,
    "doccano_intent_slots": BOTH,
    "doccano_label_list": INTENTS,
    "doccano_spans": SLOTS[:1],
    "excel_cp1251": [("включи джаз", "музыка"), ("разбуди меня в шесть", "будильник")],
    "fasttext_txt": INTENTS,
    "hwu_scenario_intent": [
        ("any alarms for monday", "alarm_query", "date=monday"),
        ("will it rain on friday", "weather_query", "date=friday"),
    ],
    "kaggle_patterns": INTENTS,
    "labelstudio_csv_spans": SLOTS,
    "labelstudio_json": INTENTS,
    "lex_bot": INTENTS,
    "luis_app": BOTH,
    "nlupp_multi": [("play some jazz", "play#music", "genre=jazz")],
    "rasa_markdown": BOTH,
    "rasa_md_project": BOTH,
    "rasa_quoted_type": [BOTH[0], ("play some soul", "play_music", "genre=soul")],
    "smp_slot_dict": BOTH,
    "token_tag_txt": BOTH,
    "tokens_ner_tags": BOTH,
    "top_brackets": [("play some jazz", "PLAY_MUSIC", "GENRE=jazz")],
    "utf16_offsets": [("🎷 play jazz for me", "play_music", "genre=jazz")],
    "watson_no_header": INTENTS,
    "watson_skill": INTENTS,
}


@pytest.mark.parametrize("case", sorted(path.name for path in CASES.iterdir()))
def test_an_export_is_read_with_no_setting_from_a_file_a_folder_or_a_zip(tmp_path, seen, case):
    (path,) = (CASES / case).iterdir()
    packed = shutil.make_archive(tmp_path / "export", "zip", CASES / case)
    assert seen(path) == seen(CASES / case) == seen(packed) == EXPECTED[case]
