"""Token prices."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Price:
    """US dollars for a million tokens."""

    input: float
    output: float

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


def listed_price(model: str, base_url: str | None) -> Price | None:
    """The provider's price in the table that `genai-prices` ships, if it has one. Opens no connection."""
    from genai_prices import Usage, calc_price

    url = base_url or "https://api.openai.com/v1"
    try:
        # A thousand tokens stay inside the first tier of a tiered price.
        quote = calc_price(Usage(input_tokens=1000, output_tokens=1000), model, provider_api_url=url)
    except LookupError:
        return None
    return Price(float(quote.input_price * 1000), float(quote.output_price * 1000))
