from viewer.model import Caption, ModelBuilder


def clip_with(*captions):
    builder = ModelBuilder()
    builder.add_node("root")
    builder.add_clip("walk", [], duration=2, captions=captions)
    return builder.build().clips[0]


def test_the_latest_caption_that_has_begun_is_in_force():
    clip = clip_with(Caption(1, "second"), Caption(0, "first"), Caption(0, "armed", variant=1))
    assert [clip.caption_at(time).title for time in (0, 0.99, 1, 2)] == ["first", "first", "second", "second"]
    assert [clip.caption_at(1.5, variant).title for variant in (0, 1)] == ["second", "armed"]
    assert clip_with().caption_at(0) is None


def test_the_default_variant_takes_the_captions_of_the_first():
    assert clip_with(Caption(0, "b", variant=1), Caption(0, "a", variant=0)).caption_at(0).title == "a"
