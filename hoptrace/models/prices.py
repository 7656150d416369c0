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
    return _look_up(model, url=base_url or "https://api.openai.com/v1")


def provider_price(model: str, provider: str | None) -> Price | None:
    return _look_up(model, provider=provider) if provider else None


def _look_up(model: str, url: str | None = None, provider: str | None = None) -> Price | None:
    from genai_prices import Usage, calc_price

    # A thousand tokens stay inside the first tier of a tiered price.
    usage = Usage(input_tokens=1000, output_tokens=1000)
    try:
        quote = (
            calc_price(usage, model, provider_api_url=url)
            if url
            else calc_price(usage, model, provider_id=provider)
        )
    except LookupError:
        return None
    return Price(float(quote.input_price * 1000), float(quote.output_price * 1000))
