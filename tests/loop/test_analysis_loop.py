"""Each test runs twice: in process, and on moto's Step Functions. Replies pass through botocore."""

import statistics

import plotly.graph_objects as go
import pytest

from insight_agents.conversations.store import Conversations
from insight_agents.loop import limits
from insight_agents.loop.finish import AD_HOC
from insight_agents.ports.llm import Reply, ToolCall
from insight_agents.shops.warehouse import open_warehouse
from tests.llm.shop import LINES, ORDER, PRICES, sales
from tests.scripted import TOKENS, BedrockError, call

pytestmark = pytest.mark.analysis_loop

TOTAL = call("plan", plan={"metrics": ["sales"]})
GIVE_UP = call("decline", reason="The data does not say.")
SAID = f"Total sales were ${sales():,}."


@pytest.fixture
def view(service):
    return service.deps.shops.catalogue("shop").sources[0].view


def sql(query, **more):
    return call("sql", query=query, **{"title": "Sales", **more})


def python(code, **more):
    return call("python", code=code, **{"title": "Sales", **more})


def finish(answer, *results):
    return call("finish", answer=answer, results=list(results or ["r1"]))


def test_three_steps_find_the_worst_month_and_what_sold_little_in_it(analyse, view):
    worst = {"metrics": ["sales"], "grain": "month", "limit": 1}
    worst["order"] = {"by": "sales", "descending": False}
    query = f"""SELECT product, sum(sales) / 12 AS usual,
        sum(sales) FILTER (date_trunc('month', date) = period) AS that_month
        FROM (SELECT period FROM r1), {view} GROUP BY 1 ORDER BY 1"""
    code = """gaps = [{"product": r["product"], "sales_change": (r["that_month"] or 0) - r["usual"]}
        for r in r2]
sorted(gaps, key=lambda r: r["sales_change"])"""
    gap = sales(product="Brass Lamp") / 12
    answer, prompts = analyse(
        call("plan", plan=worst),
        sql(query, money=["that_month", "usual"]),
        python(code, title="Sales in August 2024 against the usual", money=["sales_change"]),
        call("chart", result="r3", kind="bar", x="product", y=["sales_change"]),
        finish(
            f"Sales were lowest in August 2024, at ${sales('2024-08'):,}. "
            f"[[1]] was down ${gap:,.0f}.",
            "r3",
            "r1",
        ),
        question="Find my worst month, then what sold unusually little in it",
    )

    assert f"Brass Lamp was down ${gap:,.0f}. {AD_HOC}" in answer.text
    assert answer.tables[0].rows[0] == ["Brass Lamp", pytest.approx(-gap)]
    assert '["2024-08-01",' in prompts[1]
    trace = answer.trace
    assert (answer.ad_hoc, trace.planner, trace.writer) == (True, "loop", "llm")
    assert (trace.sql[-1], trace.code) == (query, [code])
    assert (trace.llm_calls, trace.input_tokens) == (6, 6 * TOKENS.input)
    assert trace.cost_usd == pytest.approx(6 * 0.00015)
    (bars,) = go.Figure(answer.charts[0]).data
    assert list(bars.x if bars.orientation == "h" else bars.y) == [
        row[1] for row in answer.tables[0].rows
    ]


def test_a_large_result_travels_by_reference_and_is_computed_on_whole(analyse, view, service):
    r = statistics.correlation([x.discount for x in LINES], [x.quantity for x in LINES])
    answer, prompts = analyse(
        sql(f"SELECT discount, units FROM {view}"),
        python('correlation([r["discount"] for r in r1], [r["units"] for r in r1])'),
        finish(f"The correlation is {r:.3f} over {len(LINES):,} rows.", "r2", "r1"),
    )

    assert answer.tables[0].rows == [[pytest.approx(r), len(LINES)]]
    assert answer.trace.writer == "llm"
    assert len(prompts[1]) < 1000
    assert len(answer.tables[1].rows) == limits.INLINE_ROWS
    assert len(Conversations(service.deps, "shop").table(answer.id, 1).rows) == len(LINES)


def test_the_executor_has_a_failed_query_repaired(analyse, view, service):
    invoked = getattr(service, "invoked", [])
    invoked.clear()
    repaired = f"SELECT sum(sales) AS sales FROM {view}"
    answer, prompts = analyse(
        sql(f"SELECT sum(revenue) FROM {view}"), sql(repaired, money=["sales"]), finish(SAID)
    )

    assert '"revenue" not found' in prompts[1]
    assert (answer.tables[0].rows, answer.trace.sql) == ([[sales()]], [repaired])
    assert invoked.count("executor") <= 1


def test_sql_that_keeps_failing_falls_back_to_python(analyse, view):
    code = f'{{"sales": sum(r["sales"] for r in rows("{view}", ["sales"]))}}'
    broken = [sql("SELEC")] * (1 + limits.SQL_REPAIRS)
    answer, prompts = analyse(*broken, python(code, money=["sales"]), finish(SAID))

    assert "Call python for the same result" in prompts[-2]
    assert (answer.tables[0].rows, answer.trace.code) == ([[sales()]], [code])


def test_a_python_error_goes_back_to_the_model(analyse):
    answer, prompts = analyse(
        call("plan", plan={"metrics": ["sales"], "dimensions": ["product"]}),
        python('{"sales": max(r["revenue"] for r in r1)}'),
        python('{"sales": max(r["sales"] for r in r1)}', money=["sales"]),
        finish(f"Sales were ${sales(product='Brass Lamp'):,}.", "r2"),
    )

    assert "KeyError" in prompts[2]
    assert answer.tables[0].rows == [[max(sales(product=name) for name in PRICES)]]


def test_a_name_is_looked_up_and_used_by_its_alias(analyse, view):
    amount = sales(product="Potter's Bowl")
    answer, prompts = analyse(
        call("inspect", search="bowl"),
        sql(f"SELECT sum(sales) AS sales FROM {view} WHERE product = '[[1]]'", money=["sales"]),
        finish(f"[[1]] had sales of ${amount:,}."),
    )

    assert "[[1]] Potter's Bowl" in prompts[1]
    assert answer.text.startswith(f"Potter's Bowl had sales of ${amount:,}.")


def test_titles_and_customers_in_a_result_do_not_reach_the_model(analyse, view):
    answer, prompts = analyse(
        call("plan", plan={"metrics": ["sales"], "dimensions": ["product"]}),
        sql(f"SELECT DISTINCT customer AS who, product AS what FROM {view}"),
        GIVE_UP,
    )

    assert not [text for text in (ORDER[:20], "Ada ", "Brass Lamp") if text in prompts[-1]]
    assert (answer.status, answer.tables) == ("unsupported", [])


def test_a_named_analysis_is_a_tool(analyse):
    why = {"analysis": "why", "metrics": ["sales"], "period": "August 2024"}
    answer, _ = analyse(call("plan", plan=why), finish(f"Sales were ${sales('2024-08'):,}."))

    assert answer.causes[0].member == "Brass Lamp"


def test_a_figure_that_no_tool_computed_does_not_reach_the_seller(analyse):
    answer, _ = analyse(TOTAL, finish("Sales were $77,777."), "Sales were $77,777.")

    assert "77,777" not in answer.text
    assert f"{sales():,}" in answer.text
    assert answer.trace.writer == "template"


@pytest.mark.parametrize(
    ("limit", "value", "reason"),
    [("STEPS", 1, "limit on steps"), ("TOKENS", 1000, "limit on tokens")],
)
def test_at_a_limit_it_returns_what_it_has_and_says_so(analyse, monkeypatch, limit, value, reason):
    monkeypatch.setattr(limits, limit, value)
    answer, _ = analyse(TOTAL)

    assert answer.text.startswith(f"I could not finish this analysis: it reached its {reason}.")
    assert answer.tables[0].rows == [[sales()]]


def test_at_the_time_limit_it_returns_what_it_has_and_says_so(analyse, monkeypatch):
    def slowly(_):
        monkeypatch.setattr(limits, "SECONDS", 0)
        return TOTAL

    answer, _ = analyse(slowly)

    assert "it reached its time limit" in answer.text
    assert answer.tables[0].rows == [[sales()]]


def test_a_model_that_never_finishes_is_stopped(analyse):
    answer, prompts = analyse(*[call("inspect", dimension="country")] * limits.STEPS)

    assert "last reply" in prompts[-1]
    assert (answer.status, answer.tables) == ("unsupported", [])


def test_malformed_and_truncated_replies_are_shown_back(analyse):
    truncated = Reply(calls=(ToolCall("decline", {}),), cut_off=True)
    answer, prompts = analyse(
        '{"name": "plan", "argum', truncated, TOTAL, call("sql"), finish(SAID, "r9"), finish(SAID)
    )

    errors = "one tool call", "cut off", "query: Field required", "The results so far are: r1"
    assert all(error in prompts[-1] for error in errors)
    assert answer.text.startswith(SAID)


def test_nothing_but_nonsense_ends_in_a_refusal(analyse):
    answer, _ = analyse("Sales were $5.", call("shell", command="ls"), "")

    assert (answer.status, answer.tables) == ("unsupported", [])
    assert "replies could not be used" in answer.text


def test_a_provider_that_goes_down_leaves_what_was_found(analyse):
    down = BedrockError("ServiceUnavailableException", 503)
    nothing, _ = analyse(down)
    partial, _ = analyse(TOTAL, down)

    assert (nothing.status, nothing.tables) == ("error", [])
    assert "unavailable" in nothing.text
    assert "became unavailable" in partial.text
    assert partial.tables[0].rows == [[sales()]]


def refusals(analyse, *calls):
    """What the model is told after these calls, none of which may give a result."""
    answer, prompts = analyse(*calls, GIVE_UP)
    assert (answer.status, answer.tables) == ("unsupported", [])
    errors = prompts[-1].split("\nError: ")[1:]
    assert len(errors) == len(calls)
    return errors


def test_a_write_is_refused(analyse, view, tmp_path):
    target = tmp_path / "copy.csv"
    copied, dropped, opened = refusals(
        analyse,
        sql(f"COPY {view} TO '{target}'"),
        sql(f"SELECT count(*) FROM {view}; DROP VIEW {view}"),
        python(f"open('{target}', 'w').write('x')"),
    )

    assert "Only one SELECT" in copied
    assert "Only one SELECT" in dropped
    assert "PermissionError" in opened
    assert not target.exists()


def test_a_file_read_is_refused(analyse, tmp_path):
    (private := tmp_path / "private.csv").write_text("word\nmarmalade\n")
    errors = refusals(
        analyse,
        sql(f"SELECT * FROM read_csv('{private}')"),
        python(f"{{'word': open('{private}').read()}}"),
    )

    assert "not allowed" in errors[0]
    assert "PermissionError" in errors[1]
    assert "marmalade" not in str(errors)


def test_another_shops_data_is_out_of_reach(analyse, service):
    (theirs, *_) = open_warehouse(service.deps.shops, "rival").files
    errors = refusals(analyse, sql(f"SELECT * FROM '{theirs}'"), python(f"rows('{theirs}')"))

    assert all("There is no table" in error for error in errors)


def test_an_endless_loop_is_stopped(analyse, view, monkeypatch):
    monkeypatch.setattr(limits, "TOOL_SECONDS", 1)
    forever = f"""WITH RECURSIVE t(n) AS (SELECT count(*) FROM {view} UNION ALL SELECT n FROM t)
        SELECT count(*) FROM t"""
    query, code = refusals(analyse, sql(forever), python("while True:\n    pass"))

    assert "stopped after 1 seconds" in query
    assert "time limit" in code


def test_a_memory_hog_is_stopped(analyse, view, monkeypatch):
    monkeypatch.setattr(limits, "SQL_MEMORY_MB", 64)
    monkeypatch.setattr(limits, "PYTHON_MEMORY_MB", 32)
    errors = refusals(
        analyse,
        sql(f"SELECT length(repeat(max(product), 50000000)) FROM {view}"),
        python("kept = []\nwhile True:\n    kept.append('x' * 1000000)"),
    )

    assert all("memory" in error for error in errors)
