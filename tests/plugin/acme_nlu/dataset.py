from nlusift.data.corpus import Corpus, DatasetSettings
from nlusift.data.utterance import Utterance

NAMES = ["al", "bea", "cyril", "dolores", "ed", "fay", "gustavo", "hal", "ida", "josephine", "kit", "lou"]


def rows(names):
    openings = {"hello": "greet", "goodbye": "leave", "thanks": "thank"}
    return [Utterance(f"{word} {name}", intent) for name in names for word, intent in openings.items()]


class Greetings(DatasetSettings):
    def load(self):
        return Corpus(rows(NAMES[:8]), rows(NAMES[8:10]), {"test": rows(NAMES[10:])})
