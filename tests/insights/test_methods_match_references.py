import numpy as np
import pytest
from scipy import stats
from statsmodels.tsa.seasonal import seasonal_decompose

from insight_agents.insights.stats import series
from insight_agents.insights.stats.arrays import normal_score, rarity, spread
from insight_agents.insights.stats.forecasting import forecast
from insight_agents.insights.stats.outliers import expectation, outliers

WEEK = np.array([1.3, 1.2, 1.1, 1.0, 1.0, 0.6, 0.8])


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def shop_days(rng, weeks, noise=0.08):
    return 500 * np.tile(WEEK, weeks) * rng.lognormal(0, noise, 7 * weeks)


@pytest.mark.parametrize("freedom", [3, 10, 200])
@pytest.mark.parametrize("t", [-6, 0.5, 2, 4])
def test_students_t_becomes_an_equally_rare_normal_deviate(t, freedom):
    exact = stats.norm.isf(stats.t.sf(t, freedom))
    assert normal_score(t, freedom) == pytest.approx(exact, abs=0.04)


@pytest.mark.parametrize("z", [0.3, 5, 29, 31, 80])
def test_rarity_is_the_log_p_value_even_far_out(z):
    assert rarity(z) == pytest.approx(-stats.norm.logsf(z) - np.log(2), rel=1e-4)


def test_spread_is_the_scaled_median_deviation(rng):
    values = rng.standard_t(3, 99)
    assert spread(values) == pytest.approx(stats.median_abs_deviation(values, scale="normal"), 1e-4)


def test_the_trend_is_theil_sen_and_mann_kendall(rng):
    values = np.round(np.arange(24) * 0.4 + rng.normal(0, 3, 24))
    found = series.trend(values)
    p = stats.kendalltau(np.arange(24), values, method="asymptotic").pvalue
    assert found.slope == pytest.approx(stats.theilslopes(values).slope)
    assert found.z == pytest.approx(stats.norm.isf(p / 2))


def test_a_difference_is_students_test(rng):
    before, after = rng.normal(0, 1, 30), rng.normal(0.7, 1, 25)
    p = stats.ttest_ind(before, after).pvalue
    assert series.difference(before, after) == pytest.approx(stats.norm.isf(p / 2), abs=0.01)


def test_a_group_effect_is_one_way_anova(rng):
    groups = np.arange(140) % 7
    values = rng.normal(groups * 0.15, 1)
    p = stats.f_oneway(*(values[groups == g] for g in range(7))).pvalue
    assert series.group_effect(values, groups) == pytest.approx(stats.norm.isf(p), abs=0.05)


def test_weekday_factors_agree_with_classical_decomposition(rng):
    days = shop_days(rng, 30)
    reference = seasonal_decompose(days, "multiplicative", period=7).seasonal[:7]
    assert series.weekday_factors(days) == pytest.approx(reference, abs=0.02)


def test_an_episode_runs_from_the_first_day_of_the_new_level_to_its_last(rng):
    steady, low = rng.normal(100, 5, 40), rng.normal(70, 5, 20)
    assert series.episode(np.r_[steady, low], np.ones(60), -1) == (40, 59)
    assert series.episode(np.r_[steady, low, steady[:10]], np.ones(70), -1) == (40, 59)
    assert series.episode(steady, np.ones(40), -1) is None


def test_turning_points_ignore_wobbles():
    values = np.array([10.0, 20, 31, 40, 39, 50, 60, 50, 41, 30, 31, 20, 30, 40, 50, 60, 70]) * 10
    assert series.turning_points(values) == [6, 11]


def test_a_quiet_saturday_is_expected_and_a_quiet_monday_is_not(rng):
    days = shop_days(rng, 20)
    days[126] = days[131] = 300
    found = outliers(days[None], expectation(days)[None], np.arange(140) >= 110)
    assert [outlier.place for outlier in found] == [126]


def test_a_forecast_keeps_the_week_and_a_closed_day_stays_closed(rng):
    days = shop_days(rng, 20) * np.tile([1, 1, 1, 1, 1, 1, 0], 20)
    days[50:60] = np.nan
    ahead = forecast(days, 7)
    assert ahead.daily[:6] == pytest.approx(500 * WEEK[:6], rel=0.08)
    assert ahead.daily[6] == ahead.high[6] == 0


def test_a_forecast_sees_a_yearly_peak_coming(rng):
    year = np.where((np.arange(364) >= 100) & (np.arange(364) < 160), 2.0, 1.0)
    days = shop_days(rng, 156) * np.tile(year, 3)
    point, low, high = forecast(days[:820], 50).total(20, 50)
    assert point == pytest.approx(days[840:870].sum(), rel=0.15)
    assert low < point < high


def test_intervals_hold_about_four_outcomes_in_five(rng):
    daily, totals = [], []
    for _ in range(60):
        days = shop_days(rng, 34, noise=0.3)
        ahead, actual = forecast(days[:-28], 28), days[-28:]
        daily.append(np.mean((ahead.low <= actual) & (actual <= ahead.high)))
        _, low, high = ahead.total(0, 28)
        totals.append(low <= actual.sum() <= high)
    assert 0.74 < np.mean(daily) < 0.86
    assert 0.65 < np.mean(totals) < 0.92
