from viewer.formats.nwn.ascii import parse

SKIN = """newmodel a
node skin a
  verts 3
    0 0 0 # first
    # a remark
    1 0 0
    0 1 0
  weights 3
    # a remark
    hip 1 # first

    knee 0.5
endnode
donemodel a
"""


def test_among_weights_a_blank_line_is_a_row_and_a_comment_is_none():
    assert parse(SKIN.encode()).nodes[0].mesh.skin.weights[:, 0].tolist() == [1, 0, 0.5]
