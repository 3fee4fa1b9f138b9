from viewer import ModelBuilder
from viewer.app.state.name_matching import renumbered


def nodes(*names):
    builder = ModelBuilder()
    for name in names:
        builder.add_node(name)
    return builder.build().nodes


def test_of_equal_names_the_nearest_in_number_stands_in():
    olds = nodes("toe", "gone", "a", "b", "c", "toe")
    news = nodes("added", "toe", "a", "b", "c", "d", "toe", "e", "f", "toe")
    assert renumbered([0, 1, 2, None, 5], olds, news) == {0: 1, 2: 2, 5: 6}
