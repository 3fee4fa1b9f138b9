import json
import random
from dataclasses import replace
from pathlib import Path

import pytest

from viewer.scene import notes
from viewer.scene.description import CameraDescription
from viewer.scene.notes import Note, NotesError, Review, Verdict

KEPT = Path(__file__).with_name("version-1.rigscope-notes")
CAMERA = CameraDescription(90, 5.5, (0, 1, 0), 3, orthographic=True)
REVIEW = Review(
    (
        Note("a1", "hero", "walk", 12, "The foot slides"),
        Note("b2", "hero", "走る", -3, "<b>肘</b> 100%s\nسريع", 20, "Lead", "arm#2", CAMERA),
        Note("c3", "hero", None, 0, "The rest pose leans"),
    ),
    (Verdict("hero", "walk", "redo", "Lead", "d4"), Verdict("hero", "走る", "approved")),
)


def test_version_1_is_read_and_written():
    assert notes.read(KEPT) == REVIEW
    assert json.loads(notes.dumps(REVIEW)) == json.loads(KEPT.read_bytes())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_notepad_saved_reads_the_same(encoding):
    assert notes.loads(KEPT.read_text("utf-8").replace("\n", "\r\n").encode(encoding)) == REVIEW


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "version 2 needs a later rigscope"),
        ('"rigscope-notes"', '"other"', "not a notes file"),
        ('"frame": 12,', '"frame": 12', "line 5, column"),
        ('"frame": 12', '"frame": true', r"notes\[0\].frame must be a whole number"),
        ('"last": 20', '"last": -4', r"notes\[1\].last must be a whole number from -3"),
        ('"yaw": 90', '"yaw": NaN', r"notes\[1\].camera.yaw must be a finite number"),
        ("[0, 1, 0]", "[0, 1]", r"notes\[1\].camera.target must be three numbers"),
        ('"distance": 3', '"distance": 1e308', r"notes\[1\].camera.distance must be a finite number, within"),
        ('"distance": 3', '"distance": 1e-320', r"notes\[1\].camera.distance must be above 0"),
        ('"distance": 3', '"distance": 0', r"notes\[1\].camera.distance must be above 0"),
        ('"approved"', '"fine"', r"verdicts\[1\].status must be"),
    ],
)
def test_a_bad_file_names_the_place(tmp_path, old, new, message):
    path = tmp_path / "bad.rigscope-notes"
    path.write_text(KEPT.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(NotesError, match=f"^bad.rigscope-notes: {message}"):
        notes.read(path)


def test_taking_a_file_in_again_leaves_what_was_done_since():
    taken = Review().merged(REVIEW)
    worked = taken.without_note("a1").with_note(replace(REVIEW.notes[1], text="Done"))
    worked = notes.loads(notes.dumps(worked.with_verdict("hero", "walk", None)))
    assert worked.merged(REVIEW) == worked
    again = Review(verdicts=(replace(REVIEW.verdicts[0], id="the next round"),))
    assert worked.merged(again).verdict("hero", "walk").status == "redo"


def test_an_overruled_verdict_is_kept_as_a_note():
    merged = Review().with_verdict("hero", "walk", "approved").merged(REVIEW)
    assert merged.verdict("hero", "walk").status == "redo"
    assert merged.notes_on("hero", "walk")[0].text == "Was marked approved, until a review marked it to redo."


def test_merging_loses_no_note_and_is_the_same_done_twice():
    rng = random.Random(1)

    def some():
        written = (Note(id, "m", rng.choice("xy"), 0, rng.choice("pq")) for id in rng.sample("abcde", 3))
        return Review(tuple(written)).with_verdict("m", "x", rng.choice(["approved", "redo", None]))

    for _ in range(100):
        own, other = some(), some()
        merged = own.merged(other)
        assert merged.merged(other) == merged
        assert set(own.notes) <= set(merged.notes)
        assert {(n.clip, n.text) for n in other.notes} <= {(n.clip, n.text) for n in merged.notes}
        assert len({note.id for note in merged.notes}) == len(merged.notes)
