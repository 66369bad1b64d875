import pytest

from nlusift.errors import UserError

TOKENS = ["from", "new", "york", "#", "4", "now"]
ROW = ("from new york # 4 now", None, "city=new york", "gate=#", "gate=4")
SCHEMES = {
    "BIO": "O B-city I-city B-gate B-gate O",
    "IOB1": "O I-city I-city I-gate B-gate O",
    "IOE2": "O I-city E-city E-gate E-gate O",
    "BIOES": "O B-city E-city S-gate S-gate O",
    "BILOU": "O B-city L-city U-gate U-gate O",
    "BMES": "O M-city E-city S-gate S-gate O",
    "underscores": "O B_city I_city B_gate B_gate O",
    "suffixes": "O city-B city-I gate-B gate-B O",
}
COLUMNS = {
    "two": "{token} {tag}",
    "tabs": "{token}\t{tag}",
    "CoNLL-2003": "{token} NN B-NP {tag}",
    "Label Studio": "{token} -X- _ {tag}",
    "numbered": "{number}\t{token}\t{tag}",
    "tag first": "{tag}\t{token}",
}


def conll(tags, line):
    pairs = enumerate(zip(TOKENS, tags.split(), strict=True), 1)
    return "".join(line.format(number=number, token=token, tag=tag) + "\n" for number, (token, tag) in pairs)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_every_tag_scheme_gives_the_same_slots(save, seen, scheme):
    assert seen(save("a.conll", conll(SCHEMES[scheme], COLUMNS["two"]))) == [ROW]


@pytest.mark.parametrize("name", ["a.conll", "a.txt", "a.tsv", "eng.testa"])
@pytest.mark.parametrize("layout", COLUMNS)
def test_no_token_is_changed_or_dropped_whatever_the_columns(save, seen, name, layout):
    block = conll(SCHEMES["BIO"], COLUMNS[layout])
    assert seen(save(name, f"-DOCSTART- -X- O\n\n{block}\n{block}")) == [ROW, ROW]


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("1 CD O\n2 CD B-n\n\nroom NN O\n", [("1 2", None, "n=2"), ("room", None)]),
        ("#tag S-topic\n#a:b O\n", [("#tag #a:b", None, "topic=#tag")]),
        ("to O\nNew York B-city\nnow O\n", [("to New York now", None, "city=New York")]),
        ("to O\nNew\xa0York B-city\n", [("to New\xa0York", None, "city=New\xa0York")]),
        ("to O\nnew city\nyork city\n", [("to new york", None, "city=new york")]),
        ("去 O\n  O\n京 B-city\n", [("去 京", None, "city=京")]),
        ("fly\nto O\nrome B-city\n\nstop\nstop O\n", [("to rome", "fly", "city=rome"), ("stop", "stop")]),
    ],
)
def test_awkward_tokens_stay_whole(save, seen, content, rows):
    assert seen(save("a.conll", content)) == rows


def test_a_token_that_lost_its_tag_is_not_an_intent(save, seen):
    with pytest.raises(UserError, match='line 6: "c" has no tag'):
        seen(save("a.conll", "a O\n\nb O\n\nb O\nc\n"))


@pytest.mark.parametrize(
    ("name", "line", "row"),
    [
        ("a.train", "__label__play __label__music play jazz", ("play jazz", "play#music")),
        ("a.txt", "play jazz __label__play", ("play jazz", "play")),
        ("a.iob", "BOS play jazz EOS\tO O B-genre play", ("play jazz", "play", "genre=jazz")),
        ("a.txt", "at:O 7:30:B-time <=> wake", ("at 7:30", "wake", "time=7:30")),
        ("a.txt", "play some jazz\tplay_music", ("play some jazz", "play_music")),
    ],
)
def test_a_line_may_have_its_labels_in_it(save, seen, name, line, row):
    assert seen(save(name, f"{line}\n{line}\n")) == [row, row]


def test_plain_lines_that_end_like_tags_stay_plain(save, seen):
    lines = ["my blood type is O", "play the B-52s", "hello", "plan B"]
    assert seen(save("a.txt", "\n".join(lines))) == [(line, None) for line in lines]
