"""The words that reading a value depends on."""

from functools import lru_cache


def _numbered(*lists: str) -> dict[str, int]:
    return {name: number for names in lists for number, name in enumerate(names.split(), 1)}


ENGLISH_MONTHS = _numbered(
    "january february march april may june july august september october november december",
    "jan feb mar apr may jun jul aug sep oct nov dec",
) | {"sept": 9}
MONTHS = ENGLISH_MONTHS | _numbered(
    "januar februar märz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
)

_ONES = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = _numbered("ten twenty thirty forty fifty sixty seventy eighty ninety")
NUMBER_WORDS = {
    **dict.fromkeys(["zero", "none", "nothing", "no"], 0),
    **_numbered(f"{_ONES} {_TEENS}"),
    **{name: 10 * tens for name, tens in _TENS.items()},
    **{f"{name}-{one}": 10 * tens + ones for name, tens in _TENS.items() for one, ones in _numbered(_ONES).items()},
}
MULTIPLES = {"k": 10**3, "thousand": 10**3, "million": 10**6, "billion": 10**9}


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


UNITS = words(
    "g m l h s x p t L V W kg mg μg lb lbs oz ml μl km cm mm nm mi ft ha m2 m3 mph ms sec min mins hr hrs kw mw kwh "
    "mwh kv hz kb mb gb tb lx lux pt pts st nd rd th usd eur gbp chf kr zł"
)
"""Those that are written against their number. One of a single letter counts only in this case, unlike seat 12A."""
SPANS = words("second minute hour day night week month year business working time % percent")
"""An unseen number of these, as in "within 5 days", is no candidate for a value of another kind."""
FUNCTION_WORDS = words(
    "a an the this that these those it its is are was were be been being am has have had do does did will would "
    "shall should can could may might of to in on at by for from with as into per and or but so if then than also "
    "i me my we us our you your he him his she her they them their there here what which who how please just very "
    "s t d ll re ve m"
)
CURRENCIES = words("$ € £ ¥ ₹")
NEGATIONS = words("not no never cannot without nicht kein keine pas non não не 不 没")
ENGLISH = words("the is are of to you your my what which how please and has have does for")
"""A text with one of these writes decimals with a point."""


@lru_cache(1 << 14)
def stem(word: str) -> str:
    """Enough to tell that "owes" and "owed", or "cancel" and "cancelled", are one word."""
    for ending in ("ing", "ied", "ies", "ed", "es", "e", "s", "y"):
        if word.endswith(ending) and len(word) - len(ending) >= 2:
            word = word.removesuffix(ending)
            break
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word
