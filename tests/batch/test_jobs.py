import random
import zipfile
from pathlib import Path, PurePosixPath

from viewer.batch import Job, find_jobs, output_names


def names(*given):
    return output_names([Job(Path("pack.zip"), name, name) for name in given])


def test_folders_and_archives_are_taken_apart(tmp_path):
    for name in ("a.OBJ", "notes.txt", "server.key", "sub é/b.glb", ".hidden/c.glb", "out/d.glb"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("v 0 0 0")
    with zipfile.ZipFile(tmp_path / "pack.zip", "w") as pack:
        pack.writestr("models/e.obj", "v 0 0 0")
    (tmp_path / "cut.zip").write_bytes((tmp_path / "pack.zip").read_bytes()[:40])
    jobs = find_jobs([tmp_path, tmp_path / "a.OBJ"], skip=[tmp_path / "out"])
    assert [(job.name, job.entry) for job in jobs] == [
        ("a.OBJ", None), ("cut", None), ("pack/models/e.obj", "models/e.obj"), ("sub é/b.glb", None)
    ]  # fmt: skip


def test_names_drop_the_extension_unless_it_tells_two_apart():
    assert names("a/run.fbx", "b.obj", "B.glb", "b.obj") == ["a/run", "b.obj", "B.glb", "b.obj-2"]


def test_names_suit_every_file_system():
    assert names("../up.obj", "C:\\nul.obj", "what?.obj") == ["_/up", "C_/_nul", "what_"]


def test_any_names_stay_inside_and_apart():
    chance = random.Random(1)
    pieces = ["a", "A", "..", "/", "\\", ".obj", " ", ":", "-2", "é" * 150]
    written = names(*("".join(chance.choices(pieces, k=chance.randrange(6))) for _ in range(500)))
    assert len({name.casefold() for name in written}) == 500
    for path in map(PurePosixPath, written):
        assert not path.is_absolute()
        assert all(part != ".." and len(part.encode()) < 240 for part in path.parts)
