"""What differs on macOS and Windows, as far as it can be imitated."""

import errno
import io
import shlex
import sys
from unittest.mock import Mock

import pytest

from infolens import InputError
from infolens.cli import streams
from infolens.core import openmp
from infolens.core.options import shell_join


@pytest.mark.parametrize(
    ("platform", "torch", "imported"),
    [
        ("darwin", True, ["torch", "lightgbm"]),
        ("darwin", None, ["lightgbm"]),
        ("linux", True, ["lightgbm"]),
    ],
)
def test_on_a_mac_lightgbm_follows_pytorch_and_has_one_thread(
    monkeypatch, platform, torch, imported
):
    library = Mock(spec=["LGBM_SetMaxThreads"])
    assert hasattr(openmp.import_lightgbm().basic._LIB, "LGBM_SetMaxThreads")
    importing = Mock(return_value=Mock(basic=Mock(_LIB=library)))
    monkeypatch.setattr(openmp, "import_module", importing)
    monkeypatch.setattr(openmp, "find_spec", lambda _: torch)
    monkeypatch.setattr(sys, "platform", platform)
    openmp.import_lightgbm.__wrapped__()
    assert [call.args[0] for call in importing.call_args_list] == imported
    assert library.LGBM_SetMaxThreads.called == ("torch" in imported)


def test_a_missing_openmp_library_gets_its_install_command(monkeypatch):
    monkeypatch.setattr(openmp, "import_module", Mock(side_effect=OSError("no libomp.dylib")))
    monkeypatch.setattr(openmp, "find_spec", lambda _: None)
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(InputError, match=r"no libomp\.dylib.*brew install libomp"):
        openmp.import_lightgbm.__wrapped__()


@pytest.mark.parametrize(
    ("word", "typed"),
    [
        (r"C:\data\größe.csv", r"C:\data\größe.csv"),
        (r"C:\my data\a.csv", r'"C:\my data\a.csv"'),
        ("C:\\my data\\", r'"C:\my data\\"'),
        ("R&D", '"R&D"'),
        ("a,b", '"a,b"'),
        ('5" disc', '"5"" disc"'),
        ("", '""'),
        ("=total", '"=total"'),
        ("Bob's $k", "'Bob''s $k'"),
    ],
)
def test_a_command_is_quoted_for_the_users_shell(monkeypatch, word, typed):
    monkeypatch.delenv("MSYSTEM", raising=False)
    monkeypatch.delenv("PROMPT", raising=False)
    monkeypatch.setattr(sys, "platform", "win32")
    assert shell_join(["infolens", word]) == f"infolens {typed}"
    monkeypatch.setenv("MSYSTEM", "MINGW64")
    assert shlex.split(shell_join(["infolens", word])) == ["infolens", word]


def test_cmd_and_zsh_get_quotes_of_their_own(monkeypatch):
    monkeypatch.delenv("MSYSTEM", raising=False)
    monkeypatch.setenv("PROMPT", "$P$G")
    for platform, typed in ("win32", '"$k" "=a"'), ("darwin", "'$k' '=a'"):
        monkeypatch.setattr(sys, "platform", platform)
        assert shell_join(["$k", "=a"]) == typed


@pytest.mark.parametrize(("platform", "fails"), [("win32", False), ("linux", True)])
def test_windows_word_for_a_closed_pipe_is_no_error(monkeypatch, platform, fails):
    file, exit_with = Mock(error=OSError(errno.EINVAL, "Invalid argument")), Mock()
    monkeypatch.setattr(streams, "_forgiving", lambda _: (io.StringIO(), file))
    monkeypatch.setattr(streams, "sys", Mock(platform=platform, exit=exit_with))
    with streams.forgiving_streams():
        pass
    assert exit_with.called == fails
