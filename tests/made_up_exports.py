"""One small assistant as each platform exports it: `play` with a genre, and `stop`."""

import json

ES = {
    "agent.json": {"language": "en", "supportedLanguages": ["de"]},
    "package.json": {"version": "1.0.0"},
    "entities/genre.json": {"name": "genre"},
    "entities/genre_entries_en.json": [{"value": "jazz", "synonyms": ["jazz", "swing"]}],
    "intents/music_play.json": {
        "name": "music/play",
        "responses": [{"parameters": [{"name": "genre", "dataType": "@genre"}], "messages": [{"speech": "Sure"}]}],
    },
    "intents/music_play_usersays_en.json": [
        {
            "data": [
                {"text": "🎷 "},
                {"text": "play", "meta": "@sys.ignore"},
                {"text": " jazz", "meta": "@genre", "alias": "genre"},
            ]
        }
    ],
    "intents/music_play_usersays_de.json": [{"data": [{"text": "spiel was"}]}],
    "intents/stop.json": {"name": "stop", "responses": [{}]},
    "intents/stop_usersays_en.json": [{"data": [{"text": "that's enough"}]}],
    "intents/Other.json": {"name": "Other", "fallbackIntent": True},
}
CX = {
    "agent.json": {"defaultLanguageCode": "en"},
    "entityTypes/genre/entities/en.json": {"entities": [{"value": "jazz", "synonyms": ["swing"]}]},
    "testCases/a.json": {"testCaseConversationTurns": [{"userInput": {"input": {"text": {"text": "held out"}}}}]},
    "intents/music%2Fplay/music%2Fplay.json": {
        "displayName": "music/play",
        "parameters": [{"id": "genre", "entityType": "@genre"}],
    },
    "intents/music%2Fplay/trainingPhrases/en.json": {
        "trainingPhrases": [{"parts": [{"text": "🎷 play "}, {"text": "jazz", "parameterId": "genre"}]}]
    },
    "intents/music%2Fplay/trainingPhrases/de.json": {"trainingPhrases": [{"parts": [{"text": "spiel was"}]}]},
    "intents/stop/stop.json": {"displayName": "stop"},
    "intents/stop/trainingPhrases/en.json": {"trainingPhrases": [{"parts": [{"text": "that's enough"}]}]},
    "intents/Other/Other.json": {"displayName": "Other", "isFallback": True},
}
EN = "Bot/BotLocales/en_US"
LEX_V2 = {
    "Manifest.json": {"metadata": {"fileFormat": "LexJson"}},
    "Bot/Bot.json": {"name": "Bot"},
    f"{EN}/Intents/play/Intent.json": {"name": "play", "sampleUtterances": [{"utterance": "🎷 play {genre}"}]},
    f"{EN}/Intents/play/Slots/genre/Slot.json": {"name": "genre", "slotTypeName": "Genres"},
    f"{EN}/Intents/stop/Intent.json": {"name": "stop", "sampleUtterances": [{"utterance": "that's enough"}]},
    f"{EN}/Intents/FallbackIntent/Intent.json": {"name": "FallbackIntent", "sampleUtterances": None},
    f"{EN}/SlotTypes/Genres/SlotType.json": {
        "name": "Genres",
        "slotTypeValues": [{"sampleValue": {"value": "jazz"}, "synonyms": [{"value": "swing"}]}],
    },
    "Bot/BotLocales/de_DE/Intents/play/Intent.json": {"name": "play", "sampleUtterances": [{"utterance": "spiel was"}]},
}
LEX_V1 = {
    "metadata": {"importType": "LEX"},
    "resource": {
        "name": "Bot",
        "intents": [
            {
                "name": "play",
                "sampleUtterances": ["🎷 play {genre}"],
                "slots": [{"name": "genre", "slotType": "Genres", "sampleUtterances": ["I like {genre}"]}],
            },
            {"name": "stop", "sampleUtterances": ["that's enough"]},
        ],
        "slotTypes": [{"name": "Genres", "enumerationValues": [{"value": "jazz", "synonyms": ["swing"]}]}],
    },
}
ALEXA = {
    "interactionModel": {
        "languageModel": {
            "intents": [
                {"name": "AMAZON.HelpIntent", "samples": []},
                {"name": "play", "samples": ["🎷 play {genre}"], "slots": [{"name": "genre", "type": "Genres"}]},
                {"name": "stop", "samples": ["that's enough"]},
            ],
            "types": [{"name": "Genres", "values": [{"name": {"value": "jazz", "synonyms": ["swing"]}}]}],
        }
    }
}
WATSON = {
    "intents": [
        {
            "intent": "play",
            "examples": [{"text": "🎷 play jazz", "mentions": [{"entity": "genre", "location": [8, 12]}]}],
        },
        {"intent": "stop", "examples": [{"text": "that's enough"}]},
    ],
    "entities": [{"entity": "genre", "values": [{"value": "jazz", "synonyms": ["swing"]}]}],
    "dialog_nodes": [{"output": {"text": "Sure"}}],
    "counterexamples": [],
}
CLU = {
    "stringIndexType": "Utf16CodeUnit",
    "metadata": {"language": "en-us", "settings": {"confidenceThreshold": 0}},
    "assets": {
        "intents": [{"category": "play"}, {"category": "stop"}],
        "entities": [
            {"category": "genre", "list": {"sublists": [{"listKey": "jazz", "synonyms": [{"values": ["swing"]}]}]}}
        ],
        "utterances": [
            {
                "text": "🎷 play jazz",
                "language": "en-us",
                "intent": "play",
                "entities": [{"category": "genre", "offset": 8, "length": 4}],
            },
            {"text": "spiel was", "language": "de-de", "intent": "play", "entities": []},
            {"text": "that's enough", "intent": "stop", "entities": []},
        ],
    },
}
LUIS = {
    "luis_schema_version": "7.0.0",
    "intents": [{"name": "play"}, {"name": "stop"}],
    "closedLists": [{"name": "genre", "subLists": [{"canonicalForm": "jazz", "list": ["swing"]}]}],
    "patterns": [{"pattern": "put on {genre}", "intent": "play"}],
    "utterances": [
        {"text": "🎷 play jazz", "intent": "play", "entities": [{"entity": "genre", "startPos": 8, "endPos": 11}]},
        {"text": "that's enough", "intent": "stop", "entities": []},
    ],
}
MARKDOWN = """\
<!-- ## intent:old
- not this -->
## intent:play
- 🎷 play [jazz](genre)  <!-- a note -->

## synonym:jazz
- swing

## intent: stop
* that's enough
"""

FOLDERS = {"es": ES, "cx": CX, "lex2": LEX_V2}
FILES = {"lex1.json": LEX_V1, "alexa.json": ALEXA, "watson.json": WATSON, "clu.json": CLU, "luis.json": LUIS}


def export(folder, name, newline="\n"):
    """Write one of the exports, with apostrophes escaped as Dialogflow has them."""
    if name == "nlu.md":
        (folder / name).write_text(MARKDOWN, "utf-8", newline=newline)
        return folder / name
    files = {f"{name}/{inner}": value for inner, value in FOLDERS[name].items()} if name in FOLDERS else FILES
    for inner, value in files.items():
        if inner.startswith(name):
            (folder / inner).parent.mkdir(parents=True, exist_ok=True)
            text = json.dumps(value, indent=2, ensure_ascii=False).replace("'", "\\u0027")
            (folder / inner).write_text(text, "utf-8", newline=newline)
    return folder / name
