from dataclasses import dataclass
from pathlib import Path

from pydantic import PositiveInt

from nlusift.data.formats import Columns, Files, expand, read_utterances
from nlusift.data.labels import LabelAligner
from nlusift.errors import UserError
from nlusift.feedback import simulator
from nlusift.feedback.audit import Audit, audit
from nlusift.feedback.logs import WRITABLE, write_log
from nlusift.feedback.mining import mine
from nlusift.feedback.settings import MiningSettings, UserRates
from nlusift.models.labels import Labels
from nlusift.models.protocol import Model
from nlusift.outputs import guard
from nlusift.settings import checked

_COLUMNS, _RATES = Columns(), UserRates()


@dataclass(frozen=True)
class SimulateResult:
    out: Path
    dialogues: int
    turns: int
    mining: Audit

    def __str__(self) -> str:
        shares = {
            "are true rephrases": self.mining.rephrase_precision,
            "have the right intent": self.mining.intent_precision,
            "are right in every label (precision)": self.mining.precision,
            "of the rephrases that were truly served are among them (recall)": self.mining.recall,
        }
        return (
            f"Wrote {self.turns:,} simulated turns in {self.dialogues:,} dialogues to {self.out}.\n"
            f"With its defaults, `nlusift mine` finds {self.mining.mined:,} utterances there."
        ) + "".join(f"\n{share:>8.1%} {what}" for what, share in shares.items() if share is not None)


@checked
def simulate(
    *,
    checkpoint: Path | Model,
    input: Files,
    out: Path,
    truth: Path | None = None,
    dialogues: PositiveInt | None = None,
    arm: str = "control",
    seed: int = 0,
    rates: UserRates = _RATES,
    columns: Columns = _COLUMNS,
) -> SimulateResult:
    """Write the logs of simulated users who ask a real model for labelled utterances, and react to its errors.

    checkpoint=DIR    the model that answers
    input=FILES       labelled utterances that the model was not trained on (columns.text= and so on name columns)
    out=FILE          the logs: .jsonl, .csv, .tsv or .parquet
    truth=FILE        also write what really happened in each turn; keep it apart from the logs
    dialogues=        how many; by default three for each input row
    arm=control       the arm's name in the logs. Different arms get different users
    seed=0
    rates.NAME=       misheard=0.1, overlook=0.2, interrupt=0.6, rephrase=0.7, false_alarm=0.02, follow_up=0.2

    Example: nlusift simulate checkpoint=outputs/base input=unused.jsonl out=logs.jsonl rates.overlook=0.4
    """
    for path in filter(None, (out, truth)):
        if path.suffix not in WRITABLE:
            raise UserError(f"Cannot write {path}. End its name in {', '.join(WRITABLE)}.")
    guard(out, truth, inputs=expand(input))
    rows = read_utterances(input, columns)
    if isinstance(checkpoint, Path):
        from nlusift.models.checkpoint import load

        checkpoint = load(checkpoint)
    if isinstance(checkpoint, Model):
        labels = Labels.of_model(checkpoint)
        rows = list(map(LabelAligner(intents=labels.intents, domains=labels.domains), rows))
    traffic = simulator.simulate(checkpoint, rows, rates, seed=seed, arm=arm, dialogues=dialogues)
    write_log(traffic.logs, out)
    if truth:
        write_log(traffic.truth, truth)
    mining = audit(mine([out], MiningSettings()), traffic.truth)
    return SimulateResult(out, traffic.logs["dialogue_id"].n_unique(), len(traffic.logs), mining)
