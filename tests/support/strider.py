"""A file whose figure travels."""


def write_strider(folder):
    """Hips and a foot, 2 units tall, that go 20 units along X in one second of 10 frames."""
    path = folder / "strider.bvh"
    path.write_text(
        "HIERARCHY\nROOT Hips\n{\nOFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition\n"
        "JOINT Foot\n{\nOFFSET 0 -2 0\nCHANNELS 3 Zrotation Xrotation Yrotation\nEnd Site\n{\nOFFSET 0 0 0.5\n}\n}\n}\n"
        "MOTION\nFrames: 11\nFrame Time: 0.1\n" + "".join(f"{2 * frame} 2 0 0 0 0\n" for frame in range(11))
    )
    return path
