import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from insight_agents.insights.stats.decompose import lmdi, mix_and_rate, price_volume_mix

amounts = st.one_of(st.just(0.0), st.floats(0.01, 1e5))
members = st.lists(st.tuples(amounts, amounts, amounts, amounts), min_size=1, max_size=12)


@given(st.lists(st.tuples(amounts, amounts), min_size=1, max_size=4))
def test_drivers_add_up_to_the_change(factors):
    before, after = zip(*factors, strict=True)
    size = max(math.prod(before), math.prod(after))
    change = math.prod(after) - math.prod(before)
    assert sum(lmdi(before, after)) == pytest.approx(change, abs=size * 1e-12)


def test_a_driver_that_stood_still_gets_nothing():
    assert lmdi([1000, 0.05, 20], [500, 0.05, 20]) == pytest.approx([-500, 0, 0])


def test_drivers_that_cancel_are_still_shown():
    assert lmdi([100, 10], [200, 5]) == pytest.approx([1000 * math.log(2), -1000 * math.log(2)])


def test_zero_is_the_limit_of_ever_smaller_values():
    assert lmdi([100, 10], [0, 12]) == [-1000, 0]
    assert lmdi([100, 10], [1e-200, 12]) == pytest.approx([-1000, 0], abs=0.5)


@given(members)
def test_price_volume_mix_new_and_lost_add_up_to_the_change(rows):
    units0, sales0, units1, sales1 = np.array(rows).T
    parts = vars(price_volume_mix(units0, sales0, units1, sales1)).values()
    size = max(map(abs, parts)) + sales0.sum() + sales1.sum()
    assert sum(parts) == pytest.approx(sales1.sum() - sales0.sum(), abs=size * 1e-12)


def test_selling_more_of_the_dear_product_is_mix_and_not_price():
    # Cheap at 10 and dear at 30 swap volumes; a third product ends and a fourth begins.
    before = np.array([[30.0, 10, 5, 0], [300, 300, 50, 0]])
    after = np.array([[10.0, 30, 0, 2], [100, 900, 0, 70]])
    bridge = price_volume_mix(*before, *after)
    assert vars(bridge) == {"price": 0, "volume": 0, "mix": 400, "new": 70, "lost": -50}


@given(members.filter(lambda rows: any(r[1] for r in rows) and any(r[3] for r in rows)))
def test_mix_and_rate_add_up_to_the_change_in_a_ratio(rows):
    top0, bottom0, top1, bottom1 = np.array(rows).T
    mix, rate = mix_and_rate(top0, bottom0, top1, bottom1)
    change = top1.sum() / bottom1.sum() - top0.sum() / bottom0.sum()
    size = np.abs(mix).sum() + np.abs(rate).sum() + top0.sum() / bottom0.sum()
    assert mix.sum() + rate.sum() == pytest.approx(change, abs=size * 1e-9)


def test_a_rate_can_fall_though_no_members_own_did():
    mix, rate = mix_and_rate(*np.array([[10.0, 2], [100, 100], [10, 6], [100, 300]]))
    assert rate == pytest.approx([0, 0])
    assert mix.sum() == pytest.approx(0.04 - 0.06)
