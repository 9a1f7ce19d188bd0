import asyncio
import os
import stat

from danraku.daemon.spool import Spool, free_segments, read_copies


def readable(folder):
    mails = []
    for segment in free_segments(folder):
        with segment:
            mails += read_copies(segment)
    return mails


async def synced(spool, *mails):
    copies = [spool.add(mail) for mail in mails]
    await asyncio.gather(*(copy.synced for copy in copies))
    return copies


def write(folder, *mails):
    async def scenario():
        spool = Spool(folder, lambda: None)
        for copy in await synced(spool, *mails):
            spool.confirm(copy)
        spool.hand_over()

    asyncio.run(scenario())


def test_a_copy_is_not_readable_before_its_verdict_and_a_wiped_one_never(tmp_path):
    async def scenario():
        spool = Spool(tmp_path, lambda: None)
        first, refused, last = await synced(spool, b"first", b"refused mail", b"last")
        spool.confirm(first)
        spool.confirm(last)
        spool.hand_over()
        assert readable(tmp_path) == []
        await spool.wipe(refused)

    asyncio.run(scenario())
    assert readable(tmp_path) == [b"first", b"last"]
    assert all(b"refused" not in file.read_bytes() for file in tmp_path.iterdir())


def test_mails_that_arrive_together_share_one_sync(tmp_path, monkeypatch):
    synced_files, fsync = [], os.fsync
    monkeypatch.setattr(
        os, "fsync", lambda file: (synced_files.append(stat.S_ISREG(os.fstat(file).st_mode)), fsync(file))
    )
    write(tmp_path, *(b"mail %d" % number for number in range(50)))
    assert synced_files == [False, True]
    assert len(readable(tmp_path)) == 50


def test_a_segment_cut_off_anywhere_gives_only_whole_mails(tmp_path):
    write(tmp_path, b"one", b"two")
    (file,) = tmp_path.iterdir()
    seen = []
    for size in range(file.stat().st_size, -1, -1):
        os.truncate(file, size)
        seen.append(tuple(readable(tmp_path)))
    assert list(dict.fromkeys(seen)) == [(b"one", b"two"), (b"one",), ()]


def test_the_spool_is_private(tmp_path):
    write(tmp_path / "spool", b"mail")
    assert [each.stat().st_mode & 0o077 for each in tmp_path.rglob("*")] == [0, 0]
