"""`nlusift merge`."""

import re
from collections.abc import Sequence
from pathlib import Path

from nlusift.data.formats import Columns, Files, check_writable, expand
from nlusift.errors import UserError
from nlusift.merge.destination import Destination
from nlusift.merge.merging import merge_answers
from nlusift.merge.summary import Merged
from nlusift.outputs import guard
from nlusift.settings import Share, checked

DEFAULT_TEST_SHARE = 0.2
_SAVED_BY_PAGE = re.compile(r"[\w.-]+\.answers\.jsonl")


@checked
def merge(
    *,
    train: Files,
    answers: Files,
    out: Path | None = None,
    in_place: bool = False,
    new_intents: str | Sequence[str] = (),
    test: Path | None = None,
    test_share: Share | None = None,
    columns: Columns | None = None,
) -> Merged:
    """Work people's answers into the training data, and change nothing else in it.

    train=          the training file, or a whole Rasa project or assistant export
    answers=        the review page's saved file, an audit's rows.csv, a labelling tool's export, or any table with
                    texts and intents. A blank intent is no answer; skip or ? skips a row, and remove deletes one
    out=            where the merged file or project goes; a name in another format gets all the rows, converted
    in_place=true   change the training data itself, in place of out=
    new_intents=    names to take as new intents although they look like typos or notes: a,b. With out_of_scope among
                    them, out-of-scope rows are trained on even if the data has no intent for them yet
    test=           a lasting test set, which is created or added to; test_share= of the new rows go there (0.2)
    columns.text=   and .intent=, .slots=: columns without the usual names; Said/text where files differ

    Example: nlusift merge train=data/nlu.yml answers=picks.answers.jsonl in_place=true
    """
    if (out is None) != in_place:
        raise UserError("Give either out=, for a merged copy, or in_place=true, to change the training data itself.")
    if test_share is not None and test is None:
        raise UserError("test_share= needs test=, the file of the test set.")
    if isinstance(answers, str | Path) and _SAVED_BY_PAGE.fullmatch(str(answers)) and not Path(answers).exists():
        raise UserError(
            f"{answers} is not in {Path.cwd()}. The review page saves it where the browser puts downloads: "
            f"give its path, such as answers=~/Downloads/{answers}"
        )
    paths, answer_paths = expand(train), expand(answers)
    _keep_apart(paths, answer_paths, test)
    guard(out, test, *(paths if in_place else ()), inputs=answer_paths)
    if test and not test.exists():
        check_writable(test)
    named = Path(train).expanduser() if isinstance(train, str | Path) else None
    names = new_intents.strip("[]").split(",") if isinstance(new_intents, str) else new_intents
    return merge_answers(
        paths,
        answer_paths,
        Destination.choose(named if named and named.is_dir() else None, paths, out),
        columns or Columns(),
        new_intents=[name.strip() for name in names if name.strip()],
        test=test,
        test_share=0.0 if test is None else DEFAULT_TEST_SHARE if test_share is None else test_share,
    )


def _keep_apart(train: Sequence[Path], answers: Sequence[Path], test: Path | None) -> None:
    trained = {path.resolve() for path in train}
    if both := next((path for path in answers if path.resolve() in trained), None):
        raise UserError(f"{both} is among the training files as well as the answers. Move it out, and merge again.")
    if test and test.resolve() in trained:
        raise UserError(f"{test} is among the training files, so it cannot be the test set. Keep it elsewhere.")
