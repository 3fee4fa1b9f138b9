from viewer.resources import bundled


def test_a_wheel_has_the_folder_inside_the_package_and_a_checkout_beside_it(tmp_path, monkeypatch):
    (tmp_path / "viewer/shaders").mkdir(parents=True)
    monkeypatch.setattr(bundled, "_PACKAGE", tmp_path / "viewer")
    assert bundled.bundled("shaders") == tmp_path / "viewer/shaders"
    assert bundled.bundled("assets") == tmp_path / "assets"


def test_the_sample_is_bundled():
    assert list(bundled.bundled("assets").glob("*.glb"))
