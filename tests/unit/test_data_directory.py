import os

import pytest
from pydantic import SecretStr

from termsieve.errors import InputError
from termsieve_coordinator.directory import Directory, read_record, write_record
from termsieve_coordinator.sessions import Sessions


def test_a_newer_directory_is_refused_by_name(tmp_path):
    (tmp_path / "termsieve.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match=r"termsieve\.json has format 2.*Upgrade"):
        Directory(tmp_path)


def test_a_folder_of_other_files_is_not_taken_over(tmp_path):
    (tmp_path / "scratch").mkdir()
    (tmp_path / "scratch/notes.txt").write_text("mine")
    with pytest.raises(InputError, match="not a termsieve data directory"):
        Directory(tmp_path)
    assert (tmp_path / "scratch/notes.txt").exists()


def test_what_a_crash_left_unpublished_is_cleared(tmp_path):
    write_record(tmp_path / "termsieve.json", {})
    (tmp_path / "scratch/half").mkdir(parents=True)
    assert list(Directory(tmp_path).scratch.iterdir()) == []


def test_a_write_that_fails_leaves_the_old_record(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    write_record(path := tmp_path / "job.json", {"state": "queued"})
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        write_record(path, {"state": "succeeded"})
    assert read_record(path) == {"state": "queued"}


def test_a_session_outlives_a_restart_but_not_a_new_token(tmp_path):
    cookie = Sessions(tmp_path, None).open()
    assert cookie not in (tmp_path / "sessions.json").read_text()
    assert Sessions(tmp_path, None).is_open(cookie)
    assert not Sessions(tmp_path, SecretStr("another")).is_open(cookie)


def test_an_empty_token_opens_nothing(tmp_path):
    (tmp_path / "token").write_text("\n")
    with pytest.raises(InputError, match="token"):
        Sessions(tmp_path, None)
