import pytest

from insight_agents.planner.members import find_members
from tests.planner.shop import CATALOGUE, STORE, Members, ask, catalogue_of, said


def found(text, dimension=None, *, sure=True):
    matches = find_members(text, CATALOGUE, STORE, dimension)
    return [match.name for match in matches if match.sure == sure]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("HARBOUR lantern", "Harbour Lantern"),
        ("harbour lanterns", "Harbour Lantern"),
        ("lantern", "Harbour Lantern"),
        ("harbor lantern", "Harbour Lantern"),
        ("mug enamel blue", "Blue Enamel Mug"),
        ("oak cake stand", "Oak Cakestand 3 Tier"),
        ("cakestand 3 teir", "Oak Cakestand 3 Tier"),
        ("blossom honey 250 g", "May Blossom Honey 250g"),
        ("mg blu", "MG-BLU"),
        ("uk", "United Kingdom"),
        ("Ireland", "EIRE"),
        ("new york", "New York City"),
        ("Tom Lindqvíst", "Tom Lindqvist"),
    ],
)
def test_a_name_is_found_however_it_is_typed(text, name):
    assert found(text) == [name]


def test_several_candidates_are_offered_and_none_is_chosen():
    assert found("enamel mug") == []
    assert found("enamel mug", sure=False) == ["Blue Enamel Mug", "Red Enamel Mug"]


def test_a_part_of_a_place_is_another_place():
    assert found("Mexico") == []
    assert found("Mexico", sure=False) == ["New Mexico"]


def test_another_size_or_year_is_another_product():
    assert found("May Blossom Honey 500g") == []
    assert found("Wall Planner 2025") == []


def test_order_ids_are_searched_only_when_asked_for():
    assert found("A-100234") == []
    assert found("A-100234", "order") == ["A-100234"]


@pytest.mark.parametrize("text", ["", "?", "\n", "trombone"])
def test_nothing_is_found_for_words_that_name_nothing(text):
    assert find_members(text, CATALOGUE, STORE) == []


def test_the_smallest_of_many_members_is_found():
    members = {"product": [f"Widget {n}" for n in range(5000)] + ["Quince\nPaste"]}
    matches = find_members("quince paste", catalogue_of(members, "many"), Members(members))
    assert [(match.name, match.sure) for match in matches] == [("Quince\nPaste", True)]


def test_a_load_brings_its_new_members():
    members = {"product": ["Old Lamp"]}
    store = Members(members)
    assert not find_members("quince paste", catalogue_of(members, "before"), store)
    members["product"] = ["Old Lamp", "Quince Paste"]
    assert find_members("quince paste", catalogue_of(members, "after"), store)[0].sure


def test_a_real_word_is_not_taken_for_a_slip():
    assert said(ask("sales in Austria")) == "no_data"
