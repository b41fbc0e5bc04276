from benchmarks.prompts import load, prompts, tokens


def test_a_planning_prompt_is_within_budget_and_does_not_grow_with_the_products(deps, tmp_path):
    def planning(products, extra):
        first, retried, *_ = prompts(deps, load(deps, tmp_path, products, extra))
        return first, retried

    (few, _), (many, _), (wide, retried) = planning(20, 0), planning(3000, 0), planning(30, 100)

    assert (few.tools, few.system[0]) == (wide.tools, wide.system[0])
    assert many.system == few.system
    assert "Error:" in retried.user
    assert tokens(retried)[0] <= 4000
