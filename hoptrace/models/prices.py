"""Token prices."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Price:
    """US dollars for a million tokens."""

    input: float
    output: float
    # For input that the provider's prompt cache reads or writes. None is the price of other input.
    cache_read: float | None = None
    cache_write: float | None = None

    def of(self, input_tokens: int, output_tokens: int, read: int = 0, written: int = 0) -> float:
        """`read` and `written` are the parts of `input_tokens` that came from the cache, and went into it."""
        return (
            (input_tokens - read - written) * self.input
            + read * (self.input if self.cache_read is None else self.cache_read)
            + written * (self.input if self.cache_write is None else self.cache_write)
            + output_tokens * self.output
        ) / 1e6

    def at_most(self, input_tokens: int, output_tokens: int) -> float:
        return max(
            self.of(input_tokens, output_tokens), self.of(input_tokens, output_tokens, 0, input_tokens)
        )


def listed_price(model: str, base_url: str | None) -> Price | None:
    """The provider's price in the table that `genai-prices` ships, if it has one. Opens no connection."""
    return _look_up(model, url=base_url or "https://api.openai.com/v1")


def provider_price(model: str, provider: str | None) -> Price | None:
    return _look_up(model, provider=provider) if provider else None


def _look_up(model: str, url: str | None = None, provider: str | None = None) -> Price | None:
    from genai_prices import Usage, calc_price

    def per_million(**tokens: int) -> float:
        quote = (
            calc_price(Usage(**tokens), model, provider_api_url=url)
            if url
            else calc_price(Usage(**tokens), model, provider_id=provider)
        )
        return float((quote.input_price + quote.output_price) * 1000)

    # A thousand tokens stay inside the first tier of a tiered price.
    try:
        return Price(
            per_million(input_tokens=1000),
            per_million(output_tokens=1000),
            per_million(input_tokens=1000, cache_read_tokens=1000),
            per_million(input_tokens=1000, cache_write_tokens=1000),
        )
    except LookupError:
        return None
