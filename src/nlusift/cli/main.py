"""`nlusift COMMAND key=value ...`: call the API function of that name, and print what it returns."""

import inspect
import logging
import sys
from collections.abc import Sequence
from importlib.metadata import version

from nlusift import api
from nlusift.cli.arguments import parse
from nlusift.errors import UserError


def main(argv: Sequence[str] | None = None) -> int:
    logger = logging.getLogger("nlusift")
    handler = logging.StreamHandler()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        return _dispatch(list(sys.argv[1:] if argv is None else argv))
    except UserError as error:
        print(error, file=sys.stderr)
        return 2
    except OSError as error:
        print(f"{error.filename}: {error.strerror}." if error.filename else error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
    finally:
        logger.removeHandler(handler)


def _dispatch(argv: list[str]) -> int:
    if not argv or argv[0] in ("-h", "--help", "help"):
        print(_overview())
        return 0
    if argv[0] == "--version":
        print(version("nlusift"))
        return 0
    if "-sc" in argv or "--shell-completion" in argv:
        from nlusift.cli.completion import shell_completion

        print(shell_completion(argv))
        return 0
    name, *words = argv
    if name not in api.COMMANDS:
        from nlusift.settings import suggest

        raise UserError(f"There is no command {name}; {suggest(name, api.COMMANDS)}")
    command = getattr(api, name)
    if "-h" in words or "--help" in words:
        print(inspect.getdoc(command))
        return 0

    args, kwargs = parse(command, words)
    result = command(*args, **kwargs)
    if hasattr(result, "__rich__"):
        from rich.console import Console

        Console(markup=False, emoji=False, highlight=False).print(result)  # users' text stays text
    else:
        print(result)
    return int(getattr(result, "failed", False))


def _overview() -> str:
    commands = "\n".join(f"  {name:<11}{job}" for name, job in api.COMMANDS.items())
    return (
        f"usage: nlusift COMMAND key=value ...\n\n{commands}\n\n"
        "Example: nlusift reproduce demo\n`nlusift COMMAND --help` gives a command's settings and an example."
    )
