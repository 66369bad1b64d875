import json

import pytest

from nlusift.data.formats import Columns, expand, read_utterances, scan_utterances, take_utterances


@pytest.fixture
def save(tmp_path):
    """Write bytes, text or a JSON value to a file, and give its path."""

    def saved(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content, indent=2)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return saved


@pytest.fixture
def seen():
    """Each row as (text, intent, "type=words", ...), once scanning and taking are seen to agree with reading."""

    def rows_of(path, **columns):
        rows = read_utterances(path, Columns(**columns), labelled=False)
        streamed = []
        for part in expand(path):
            scanned = [row for batch in scan_utterances(part, Columns(**columns)) for row in batch.rows()]
            taken = take_utterances(part, range(len(scanned)), Columns(**columns))
            assert [row[1:] for row in scanned] == [(row.text, row.intent, row.domain) for row in taken]
            streamed += taken
        assert streamed == rows
        return [(row.text, row.intent, *(f"{slot.type}={row.value(slot)}" for slot in row.slots)) for row in rows]

    return rows_of
