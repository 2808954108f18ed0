import os
import stat
from pathlib import Path

import pytest

from infolens import InputError
from infolens.core.files import guarding_inputs, replacing, write_text


def test_a_failed_write_leaves_the_old_file_and_no_scratch(tmp_path):
    path = tmp_path / "report.html"
    path.write_text("old")

    def write_half():
        with replacing(path) as scratch:
            scratch.write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_half()
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def check_output(*paths):
    with guarding_inputs(*paths):
        pass


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InputError, match=r"no folder .*absent"):
        check_output(tmp_path / "absent" / "out.csv")


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_a_link_is_written_through(link, tmp_path):
    real, other = tmp_path / "real", tmp_path / "other.html"
    real.write_text("old and longer")
    link(other, real)
    write_text("new", other)
    assert other.samefile(real)
    assert real.read_text() == "new"
    assert set(tmp_path.iterdir()) == {real, other}


def test_a_dangling_link_gets_its_file(tmp_path):
    (tmp_path / "link").symlink_to("real")
    check_output(tmp_path / "link")
    write_text("new", tmp_path / "link")
    assert (tmp_path / "real").read_text() == "new"


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_file_keeps_its_mode_and_its_scratch_is_private(mode, tmp_path):
    path = tmp_path / ("long" * 63)
    path.touch()
    path.chmod(mode)
    with replacing(path) as scratch:
        scratch.write_text("new")
        assert stat.S_IMODE(scratch.stat().st_mode) == 0o600
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("new", mode)


@pytest.mark.skipif(os.name == "nt", reason="needs a named pipe")
def test_a_pipe_gets_the_content_and_stays_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.csv")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_text("new", pipe)
        assert reader.read() == "new"
    assert pipe.is_fifo()


@pytest.mark.skipif(not Path("/dev/fd").exists(), reason="needs /dev/fd")
def test_a_stream_that_leads_to_a_file_stays_attached_to_it(tmp_path):
    with (tmp_path / "redirected").open("w+") as stream:
        write_text("new", f"/dev/fd/{stream.fileno()}")
        assert stream.read() == "new"


def test_a_read_only_file_is_refused_before_the_work(tmp_path, monkeypatch):
    (tmp_path / "kept.html").touch()
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # Modes do not bind root.
    with pytest.raises(InputError, match="read-only"):
        check_output(tmp_path / "kept.html")
