from tests.support.quake import write
from viewer.model import Report
from viewer.resources.archives import neverwinter
from viewer.resources.resolver import Resolver


def test_subfolders_of_development_come_after_it_and_before_override(tmp_path):
    files = {
        "Development/a.mdl": "top",
        "Development/orcs/a.mdl": "below",
        "Development/orcs/chief/B.mdl": "deep",
        "Development/.git/c.mdl": "hidden",
        "override/b.mdl": "override",
        "override/old/d.mdl": "shelved",
    }
    write(tmp_path, files)
    resolver = Resolver(neverwinter.game_places(tmp_path, None), Report())
    found = [resolver.find(name, [".mdl"]) for name in "abcd"]
    assert [file and file.read() for file in found] == [b"top", b"deep", None, None]
