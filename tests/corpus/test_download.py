import hashlib
import io
import json
import os
import sys
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import unquote

import pytest
from filelock import FileLock

from poetry_core import InputError
from poetry_core.corpus import download, routes

NAME = "poet.tang.0.json"
CONTENT = json.dumps(
    [{"title": "寒江獨釣", "paragraphs": ["千山鳥飛絕，萬徑人蹤滅。", "孤舟蓑笠翁，獨釣寒江雪。"]}]
).encode()
ON_GITHUB = f"/github/全唐诗/{NAME}"
needs_a_shell = pytest.mark.skipif(sys.platform == "win32", reason="npm's stand-in is a script")


class Site(BaseHTTPRequestHandler):
    """Gives each path's answers in turn: bytes, an error's status, or None to break off."""

    def do_GET(self):
        answers = self.server.answers.get(unquote(self.path))
        answer = answers.pop(0) if answers else 404
        if isinstance(answer, int):
            return self.send_error(answer)
        self.send_response(200)
        self.send_header("Content-Length", str(len(answer or CONTENT)))
        self.end_headers()
        return self.wfile.write(answer or CONTENT[:9])


@pytest.fixture
def site(tmp_path, monkeypatch):
    server = HTTPServer(("127.0.0.1", 0), Site)
    server.answers, server.url = {}, f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setattr(download, "GITHUB", f"{server.url}/github/")
    monkeypatch.setattr(download, "registry", lambda: {NAME: hashlib.sha256(CONTENT).hexdigest()})
    monkeypatch.setattr(routes, "PAUSES", (0, 0))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("TUIQIAO_MIRROR", raising=False)
    download.folder().mkdir(parents=True)
    yield server
    server.shutdown()
    server.server_close()


def packed(kind):
    file = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(f"project/全唐诗/{NAME}", CONTENT)
    else:
        with tarfile.open(fileobj=file, mode="w" if kind == "tar" else "w:gz") as archive:
            member = tarfile.TarInfo(f"package/dist/{NAME}")
            member.size = len(CONTENT)
            archive.addfile(member, io.BytesIO(CONTENT))
    return file.getvalue()


def install_npm(folder, script):
    (folder / "packed").write_bytes(packed("tgz"))
    (folder / "npm").write_text(f"#!/bin/sh\nPATH=/bin:/usr/bin\nHERE='{folder}'\n{script}\n")
    (folder / "npm").chmod(0o755)


def cancel(share, what):
    raise download.Cancelled


def test_github_is_used_without_npm_and_then_cached(site):
    site.answers[ON_GITHUB] = [CONTENT]
    told = []
    (poem,) = download.get("tang", lambda share, what: told.append(what.en))
    assert (poem.lines[0], poem.title, poem.era, poem.typed) == (
        "千山鸟飞绝",
        "寒江独钓",
        "tang",
        (),
    )
    assert told == ["Downloading 0.0 / 25.6 MB", "Cleaning"]
    assert download.get("tang") == [poem]


def test_a_busy_server_and_a_broken_transfer_are_retried(site):
    site.answers[ON_GITHUB] = [503, None, CONTENT]
    assert len(download.get("tang")) == 1


def test_a_changed_file_is_refused(site):
    site.answers[ON_GITHUB] = [CONTENT + b" "]
    with pytest.raises(InputError, match="hash"):
        download.get("tang")
    assert not download.is_at_hand("tang")


@pytest.mark.parametrize(
    ("mirror", "answers"),
    [
        ("/m", {f"/m/全唐诗/{NAME}": [CONTENT]}),
        ("/all.zip", {"/all.zip": [packed("zip")]}),
        ("/m/", {f"/m/全唐诗/{NAME}": [b"a login page"], ON_GITHUB: [CONTENT]}),
    ],
)
def test_a_mirror_is_tried_first(site, monkeypatch, mirror, answers):
    site.answers = answers
    monkeypatch.setenv("TUIQIAO_MIRROR", site.url + mirror)
    assert len(download.get("tang")) == 1 and not any(answers.values())


@pytest.mark.parametrize("kind", ["zip", "tar", "tgz"])
def test_an_archive_can_be_brought_by_hand_as_the_message_says(site, kind):
    with pytest.raises(InputError, match=r"GitHub: HTTP 404.*another machine") as refusal:
        download.get("tang")
    assert str(download.folder()) in str(refusal.value)
    (download.folder() / "a half.zip").write_bytes(packed("zip")[:50])
    (download.folder() / f"poems.{kind}").write_bytes(packed(kind))
    assert len(download.get("tang")) == 1


def test_a_visitor_learns_nothing_of_the_server(site):
    with pytest.raises(InputError, match="Try again later") as refusal:
        download.fetch("tang", mirror=site.url)
    for message in refusal.value.text:
        assert not any(word in message for word in ("/", "127.0", "put it", "放入"))


@needs_a_shell
@pytest.mark.parametrize("printed", ['[{"filename": "c.tgz"}]', '{"chinese-poetry": {}}', "c.tgz"])
def test_npm_is_used_whatever_it_prints(site, tmp_path, printed):
    install_npm(tmp_path, f"cp \"$HERE/packed\" c.tgz; echo '{printed}'")
    assert len(download.get("tang")) == 1


@needs_a_shell
@pytest.mark.parametrize("script", ["exit 1", "echo rubbish > c.tgz", "exec sleep 60"])
def test_github_follows_when_npm_fails_or_hangs(site, tmp_path, monkeypatch, script):
    install_npm(tmp_path, script)
    monkeypatch.setattr(routes, "NPM_PATIENCE", 0.3)
    site.answers[ON_GITHUB] = [CONTENT]
    assert len(download.get("tang")) == 1


@needs_a_shell
def test_npm_shows_its_progress_and_is_ended_by_cancelling(site, tmp_path):
    install_npm(tmp_path, 'echo $$ > "$HERE/pid"; head -c 2000000 /dev/zero > part; exec sleep 60')

    def cancel_midway(share, what):
        if what.en == "Downloading 2.0 / 85.5 MB":
            raise download.Cancelled

    with pytest.raises(download.Cancelled):
        download.fetch("tang", cancel_midway)
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


def test_a_cancelled_download_tries_nothing_more_and_can_be_begun_again(site):
    site.answers = {f"/全唐诗/{NAME}": [CONTENT], ON_GITHUB: [CONTENT]}
    with FileLock(download.folder() / "download.lock"), pytest.raises(download.Cancelled):
        download.fetch("tang", cancel)
    with pytest.raises(download.Cancelled):
        download.fetch("tang", cancel, mirror=site.url)
    assert site.answers[ON_GITHUB] and len(download.get("tang")) == 1
