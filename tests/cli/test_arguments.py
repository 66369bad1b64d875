import pytest

from nlusift import api
from nlusift.cli.main import main


@pytest.mark.parametrize("command", api.COMMANDS)
def test_every_commands_help_has_an_example(command, capsys):
    assert main([command, "--help"]) == 0
    assert f"nlusift {command}" in capsys.readouterr().out.partition("Example")[2]


@pytest.mark.parametrize(
    ("words", "sentence"),
    [
        ("predcit", "There is no command predcit; did you mean predict?"),
        ("predict chekpoint=a input=b out=c", "There is no setting chekpoint; did you mean checkpoint?"),
        ("convert input=b", "out= is required."),
        ("predict checkpoint=a checkpoint=b", "checkpoint is given twice; give it once."),
        ("predict a", "Cannot read a: settings are written key=value, and --help lists them."),
        (
            "predict checkpoint=a input=b out=c runtime.threads=0",
            "runtime.threads=0 is not allowed: input should be greater than 0.",
        ),
    ],
)
def test_a_mistake_gets_one_sentence(words, sentence, capsys):
    assert main(words.split()) == 2
    assert capsys.readouterr().err == sentence + "\n"
