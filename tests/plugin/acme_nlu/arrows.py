from nlusift.data.formats.base import Format
from nlusift.data.utterance import Utterance


class Arrows(Format):
    """A line is `text -> intent`."""

    name = "arrows"
    suffixes = (".arrows",)

    def read(self, path, columns):
        for number, line in enumerate(path.read_text().splitlines(), 1):
            text, _, intent = line.partition(" -> ")
            yield number, Utterance(text, intent or None)

    def write(self, rows, path):
        path.write_text("".join(f"{row.text} -> {row.intent or ''}\n" for row in rows))
