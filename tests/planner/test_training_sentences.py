from itertools import islice

from insight_agents.planner.local.roles import OPERATIONS, ROLES
from training.planner.sentences import sentences

ENGLISH = ["pond", "zebra", "velvet"]


def test_the_frames_teach_every_role_and_operation_and_no_other():
    made = list(islice(sentences(0, ENGLISH), 3000))
    assert {role for sentence in made for role in sentence.roles} == set(ROLES)
    assert {sentence.operation for sentence in made} == set(OPERATIONS)
    assert all(len(s.words) == len(s.roles) == len(s.hints) for s in made)


def test_a_seed_gives_the_same_sentences():
    assert list(islice(sentences(7, ENGLISH), 50)) == list(islice(sentences(7, ENGLISH), 50))
