"""The picture of a network shows every link and membership, or says what it leaves out."""

import networkx as nx
import numpy as np
import pytest
from matplotlib.figure import Figure

from ibp_lecture.classroom import plot_network

BOW_TIE = nx.Graph(["ab", "bc", "ca", "cd", "de", "ec"])


def drawn(*arguments, **options):
    ax = Figure().subplots()
    plot_network(ax, *arguments, **options)
    return ax


def legend_of(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_each_outline_holds_its_members_and_a_shared_node_is_cut_in_two():
    ax = drawn(BOW_TIE, {"left": "abc", "right": "cde"})
    links, slices = ax.collections
    assert (len(links.get_segments()), len(slices.get_paths())) == (6, 6)
    inside = [patch.get_path().contains_points(ax.lines[0].get_xydata()) for patch in ax.patches]
    assert np.array_equal(inside, [[1, 1, 1, 0, 0], [0, 0, 1, 1, 1]])
    assert legend_of(ax) == ["left (3)", "right (3)"]


def test_columns_are_named_by_members_and_a_member_picks_its_own():
    Z = [[1, 0], [1, 0], [1, 1], [0, 1], [0, 1]]
    assert legend_of(drawn(BOW_TIE, Z)) == ["a, b (3)", "c, d (3)"]
    ax = drawn(BOW_TIE, Z, member="e")
    assert legend_of(ax) == ["c, d (3)"] and ax.texts[0].get_text() == "e"


def test_groups_with_the_same_leaders_get_different_names():
    graph = nx.Graph(["ab", "ac", "bc", "ad", "bd", "ae", "be", "af", "bf"])
    Z = [[1, 1], [1, 1], [1, 0], [1, 0], [0, 1], [0, 1]]
    assert legend_of(drawn(graph, Z)) == ["a, b (4)", "e, f (4)"]


def test_groups_left_out_are_counted():
    ax = drawn(nx.path_graph(10), np.triu(np.ones((10, 10))))
    assert ax.get_legend().get_title().get_text() == "The 7 largest of 10 groups"
    assert [int(name.split("(")[1][:-1]) for name in legend_of(ax)] == [4, 5, 6, 7, 8, 9, 10]


@pytest.mark.parametrize("graph", [nx.empty_graph(1), nx.empty_graph(4), nx.Graph(["ab", "cd"])])
def test_a_graph_in_pieces_has_a_place_for_each_node(graph):
    places = drawn(graph, np.zeros((len(graph), 0))).lines[0].get_xydata()
    assert np.isfinite(places).all() and len(np.unique(places.round(1), axis=0)) == len(graph)


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="no node 'z'"):
        drawn(BOW_TIE, {"left": "abz"})
    with pytest.raises(ValueError, match="each of 5 nodes, got 4"):
        drawn(BOW_TIE, np.ones((4, 1)))
    with pytest.raises(ValueError, match="1 to 499 nodes"):
        drawn(nx.empty_graph(500))


def test_a_network_is_centred_unless_it_may_need_a_legend():
    def offset(*groups):
        ax = Figure().add_subplot()
        plot_network(ax, nx.cycle_graph(8), *groups)
        x = ax.lines[0].get_xdata()
        return (x.min() + x.max()) / 2 - np.mean(ax.get_xlim())

    assert offset() == pytest.approx(0, abs=0.01)
    assert offset({}) == offset({"a": [0, 1]}) < -1
