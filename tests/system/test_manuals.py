"""The man pages and the shell completion keep in step with the commands."""
import re

import pytest
from harness import ROOT, require

COMMANDS = ["pomp", "pomp-cc", "pomp-c++", "pomp-fc", "dpomp", "opari-lite"]


def listed(help_text, heading):
    section = re.search(rf"(?ms)^{heading}:\n(.*?)(^$|\Z)", help_text)
    return re.findall(r"(?m)^  (\w+) ", section[1]) if section else []


def options(help_text):
    return set(re.findall(r"(?m)^  (?:-\w, )?(--[a-z-]+)", help_text))


def helps(work, command):
    """The help of a command and of each of its subcommands, by the words that ask for it."""
    text = work.run(command, "--help").stdout
    return {(command,): text} | {(command, name): work.run(command, name, "--help").stdout
                                 for name in listed(text, "Commands")}


def manual(work, command):
    require("man")
    shown = work.run("man", "--warnings", "--no-hyphenation", "--no-justification", "-M", work.prefix / "share/man",
                     command, env={"MANWIDTH": "200", "LC_ALL": "C"})
    assert shown.stderr == ""
    return shown.stdout


def complete(work, *words):
    script = ('. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); complete -p "$1" >/dev/null && '
              '_pomp_complete "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" && echo "${COMPREPLY[@]}"')
    file = work.prefix / "share/bash-completion/completions" / words[0]
    return work.run("bash", "-c", script, file, *words).stdout.split()


def test_no_command_is_forgotten(prefix):
    assert sorted(path.name for path in (prefix / "bin").iterdir()) == sorted(COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_manual_has_the_options_and_the_version_of_its_command(work, command):
    page = manual(work, command)
    texts = helps(work, command).values()
    described = re.findall(r"(?m)^ {7}(-.*?)(?:  |$)", page)
    assert set(re.findall(r"--[a-z-]+", " ".join(described))) == set().union(*map(options, texts))
    for text in texts:
        for name in listed(text, "Commands") + listed(text, "Formats"):
            assert re.search(rf"(?m)^ +(pomp )?{name}\b", page), name
    version = re.search(rf"(?m)^{re.escape(command)} (\S+)$", work.run(command, "--version").stdout)[1]
    assert f"pomp {version}" in page


def test_the_main_manual_has_every_setting_and_level(work):
    page = manual(work, "pomp")
    settings = re.findall(r"(?m)^POMP_SETTING\((\w+)", (ROOT / "pomp/settings.def").read_text())
    assert set(re.findall(r"\bPOMP_([A-Z_]+)\b", page)) == set(settings)
    for group, levels in re.findall(r'POMP_GROUP\(\w+, "(\w+)", \d, (.*)\)', (ROOT / "pomp/levels.def").read_text()):
        assert re.search(rf"(?m)^ +{group} +" + levels.replace('"', "") + "$", page), group


@pytest.mark.parametrize("command", COMMANDS)
def test_completion_offers_what_the_help_lists(work, command):
    for words, text in helps(work, command).items():
        assert {word.rstrip("=") for word in complete(work, *words, "--")} == options(text) | {"--help", "--version"}
        assert set(complete(work, *words, "")) >= set(listed(text, "Commands"))
        assert set(complete(work, *words, "--format", "=")) >= set(listed(text, "Formats"))


def test_completion_of_values(work):
    assert complete(work, "pomp", "rep") == ["report"]
    assert complete(work, "pomp", "report", "--format", "=", "js") == ["json"]
    assert complete(work, "pomp-cc", "-O2", "--pomp-backend", "=", "t") == ["trace"]
    assert complete(work, "dpomp", "./") == []
