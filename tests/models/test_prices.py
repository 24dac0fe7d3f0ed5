import pytest

from woodox.errors import UsageError
from woodox.models.prices import Prices
from woodox.settings.schema import Settings


def prices(**settings):
    return Prices(Settings.model_validate({"max_cost": 1, **settings}))


@pytest.mark.parametrize("name", ["gpt-4o", "openai/gpt-4o"])
def test_the_table_prices_a_model_behind_any_gateway(name):
    assert prices(base_url="http://localhost:1/v1").cost(name, 10**6, 10**5) == pytest.approx(3.5)


@pytest.mark.parametrize("price", ["1,4", "GPT-4o=1,4", {"gpt-4o": [1, 4]}])
def test_the_users_price_comes_first(price):
    assert prices(price=price).cost("gpt-4o", 10**6, 10**6) == 5


def test_a_budget_of_money_needs_a_price():
    prices().demand_known(["hf:any"])
    with pytest.raises(UsageError, match="--price"):
        prices().demand_known(["home-made"])
