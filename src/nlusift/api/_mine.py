from dataclasses import dataclass
from pathlib import Path

from pydantic import PositiveFloat, PositiveInt

from nlusift.atomic import atomic
from nlusift.data.formats import Files, check_writable, expand, write_utterances
from nlusift.data.formats.records import json_text, record_of
from nlusift.feedback import mining
from nlusift.feedback.settings import LogColumns, MiningSettings
from nlusift.outputs import guard
from nlusift.settings import Share, checked

_DEFAULT = MiningSettings()


@dataclass(frozen=True)
class MineResult:
    out: Path
    rows: int
    steps: dict[str, int]

    def __str__(self) -> str:
        steps = "".join(f"{count:>12,}  {step}\n" for step, count in self.steps.items())
        return f"{steps}Wrote {self.rows:,} model-labelled utterances to {self.out}."


@checked
def mine(
    *,
    logs: Files,
    out: Path,
    columns: LogColumns = _DEFAULT.columns,
    min_confidence: Share = _DEFAULT.min_confidence,
    max_count: PositiveInt = _DEFAULT.max_count,
    single_turns: bool = _DEFAULT.single_turns,
    window: PositiveFloat = _DEFAULT.window,
    min_similarity: Share = _DEFAULT.min_similarity,
    time_format: str | None = None,
) -> MineResult:
    """Find rephrases of failed turns that were then served without complaint, and write them as a labelled pool.

    logs=FILES           a turn a row, in any order: JSONL, CSV, TSV, Parquet or xlsx; a file, folder, pattern or list
    out=FILE             the utterances, with the logged hypothesis as their label
    columns.ROLE=NAME    where a column has another name. Needed: dialogue_id, time, text, asr_confidence, intent, and
                         one or more of interrupted, unhandled, negative_feedback. Optional: domain, slots, turn
    min_confidence=0.7   the least ASR confidence; 0 for logs without one
    max_count=5          keep utterances that occur in at most this many dialogues
    single_turns=false   true also takes turns that rephrase nothing: more rows, on weaker evidence
    window=60            a rephrase follows within this many seconds,
    min_similarity=0.5   and shares this much of the two turns' words
    time_format=         seconds, excel, or a pattern like '%d/%m/%Y %H:%M:%S', if times can be read in two ways

    Example: nlusift mine logs='logs/*.parquet' columns.dialogue_id=session out=pool.jsonl
    """
    paths = expand(logs)
    guard(out, inputs=paths)
    check_writable(out)
    settings = MiningSettings(
        columns=columns,
        min_confidence=min_confidence,
        max_count=max_count,
        single_turns=single_turns,
        window=window,
        min_similarity=min_similarity,
        time_format=time_format,
    )
    mined = mining.mine(paths, settings)
    if out.suffix == ".jsonl":
        # JSONL loses nothing, so millions of rows can stream out without being read back for a check.
        with atomic(out) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            file.writelines(json_text(record_of(row)) + "\n" for row in mined.utterances())
    else:
        write_utterances(mined.utterances(), out)
    return MineResult(out, len(mined.rows), mined.steps)
