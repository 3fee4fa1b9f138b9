import os
import time

import pytest
from PIL import Image

from viewer.catalog import cache as caching
from viewer.catalog.cache import Cache
from viewer.catalog.cards import Card, Order, Result
from viewer.catalog.making import make
from viewer.resources.dependencies import FileDependencies
from viewer.resources.listings import TICK_SECONDS


@pytest.fixture
def made(tmp_path):
    """A model with one texture that is there and one that is not."""
    (tmp_path / "a.obj").write_text("mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl m\nf 1 2 3\nusemtl n\nf 1 3 2\n")
    (tmp_path / "a.mtl").write_text("newmtl m\nmap_Kd skin.png\nnewmtl n\nmap_Kd gone.png\n")
    Image.new("RGB", (2, 2), "red").save(tmp_path / "skin.png")
    cache, order = Cache(tmp_path / "cache"), Order("card", tmp_path / "a.obj")
    result = make(order, cache)
    assert result.png and cache.get(order) == result
    return cache, order


@pytest.mark.parametrize("name", ["a.obj", "a.mtl", "skin.png", "gone.png", "GONE.jpg"])
def test_a_change_to_what_was_read_or_sought_is_a_miss(tmp_path, made, name):
    cache, order = made
    with (tmp_path / name).open("ab") as file:
        file.write(b"\n")
    assert cache.get(order) is None


def test_a_rewrite_that_keeps_size_and_date_is_a_miss(made):
    cache, order = made
    before = order.path.stat()
    time.sleep(TICK_SECONDS)
    order.path.write_text(order.path.read_text().replace("v 1", "v 2"))
    os.utime(order.path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert cache.get(order) is None


def test_another_file_beside_it_is_no_change(tmp_path, made):
    cache, order = made
    (tmp_path / "screenshot.png").touch()
    assert cache.get(order)


def test_another_version_or_a_damaged_entry_is_a_miss(made, monkeypatch):
    cache, order = made
    with monkeypatch.context() as patch:
        patch.setattr(caching, "VERSION", caching.VERSION + 1)
        assert cache.get(order) is None
    (entry,) = cache.folder.iterdir()
    entry.write_bytes(entry.read_bytes()[:-9])
    assert cache.get(order) is None


def test_two_windows_stay_within_the_bound_and_keep_what_is_used(tmp_path):
    windows = [Cache(tmp_path, most_bytes=64_000) for _ in range(2)]
    orders = [Order("card", tmp_path / str(number)) for number in range(200)]
    for number, order in enumerate(orders):
        windows[number % 2].put(order, Result(Card(), bytes(600)), FileDependencies())
        assert windows[1].get(orders[0])
        assert sum(path.stat().st_size for path in windows[0].folder.iterdir()) <= 64_000
    assert windows[0].get(orders[-1]) and not windows[0].get(orders[1])


def test_a_cache_that_cannot_be_written_costs_nothing(tmp_path, made):
    _, order = made
    assert make(order, Cache(order.path)).card.triangles == 2
