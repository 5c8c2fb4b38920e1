"""Guesses at which columns of the stops a limit of the vehicles is for."""

from learnopt.io.tables.names import name_key, words_of
from learnopt.io.tables.vocabulary.cells import KINDS
from learnopt.problems.vrp.read.sheets.columns.goods import (
    MONEY,
    Goods,
    is_like_a_load,
    unknown_unit,
)
from learnopt.problems.vrp.read.sheets.guesses.guess import (
    Guess,
    Round,
    are_like_minutes,
    rough_numbers,
)
from learnopt.problems.vrp.read.sheets.sheet import Sheet

_NO_LIMITS = MONEY | {"total", "size", "hours", "minutes", "km", "id", "skill", "other_rule"}
_NO_LIMITS |= {"origin", "start", "end", "phone"}


def by_limit(round: Round, sheet: Sheet, column: int) -> list[Guess]:
    stops = round.stops
    if sheet is stops or not KINDS["amount"](sheet.sample(column)):
        return []
    tied = [found for limit, found in round.loads.unmatched if limit[:2] == (sheet, column)]
    found = tied[0] if tied and tied[0] else _limited_by(round, column, is_limit=bool(tied))
    found = [each for each in found if each in round.open_in(stops)]
    if not found or unknown_unit(sheet, column) or any(unknown_unit(stops, c) for c in found):
        return []
    delivered = [each for each in found if "delivery" in stops.concepts(each)]
    if len(found) == 2 and len(delivered) == 1:
        name = next(iter(Goods.of(stops, delivered[0]).kinds), "load")
        return [
            Guess(sheet, column, f"capacity_{name}"),
            *(Guess(stops, c, name if c in delivered else f"pickup_{name}") for c in found),
        ]
    # Of a net and a gross weight only the gross counts. Columns of the same goods add up.
    gross = [each for each in found if stops.concepts(each) & {"total", "net"} == {"total"}]
    goods, own = Goods.of(sheet, column), Goods.of(stops, found[0])
    if gross or any(Goods.of(stops, each).kinds != own.kinds for each in found):
        found = (gross or found)[:1]
    name = Goods.of(stops, found[0]).unit or goods.unit or ""
    if not name and len(found) == 1:
        name = "_".join(words_of(stops.name(found[0])))
    name = name or next(iter(goods.kinds or own.kinds), "load")
    renamed = [each for each in found if name_key(stops.name(each)) != name_key(name)]
    return [Guess(sheet, column, f"capacity_{name}"), *(Guess(stops, c, name) for c in renamed)]


def by_pickup(round: Round, sheet: Sheet, column: int) -> list[Guess]:
    """Such as `Empties`, beside several loads."""
    if sheet is not round.stops or not round.loads.found or not is_like_a_load(sheet, column):
        return []
    goods = Goods.of(sheet, column)
    if "pickup" not in goods.concepts or goods.kinds:
        return []
    return [Guess(sheet, column, round.loads.found[0].role("pickup"))]


def by_pieces(round: Round, sheet: Sheet, column: int) -> list[Guess]:
    """Beside a quantity, a weight that is always the same for a product is that of one piece."""
    products = [each for each in sheet.notes if "product" in sheet.concepts(each)]
    if sheet is not round.stops or not products or "quantity" not in Goods.of(sheet, column).kinds:
        return []
    for role in (role for load in round.loads.found if load.unit for role in load.deliveries):
        rows = set(
            zip(sheet.column(products[0]), sheet.cells(role), sheet.column(column), strict=True)
        )
        pairs = {row[:2] for row in rows}
        if len({product for product, _ in pairs}) == len(pairs) < len(rows):
            return [Guess(sheet, column, "quantity")]
    return []


def _limited_by(round: Round, column: int, is_limit: bool) -> list[int]:
    """The likeliest of the stops' columns: by a shared word, or else by amounts that fit."""
    stops, goods = round.stops, Goods.of(round.vehicles, column)
    if goods.concepts & _NO_LIMITS:
        return []
    room = max(rough_numbers(round.vehicles.sample(column)), default=0)
    scores = {}
    for each in round.open_in(stops):
        own, amounts = Goods.of(stops, each), rough_numbers(stops.sample(each))
        if not amounts or not KINDS["amount"](stops.sample(each)):
            continue
        is_alike = bool(goods.kinds & own.kinds or {*goods.words} & {*own.words})
        is_other = goods.kinds and own.kinds - {"quantity"}
        # A `Total` with cents is as likely a price, so there is no guess.
        has_cents = own.concepts & {"price", "sum"} and KINDS["money"](stops.sample(each))
        is_price = has_cents or "extra" in own.concepts
        is_needed = (is_limit or not round.loads.found) and not is_price
        if is_alike or (is_needed and not is_other and max(amounts) <= room):
            is_named = is_like_a_load(stops, each)
            scores[each] = is_alike, is_named, not are_like_minutes(amounts), max(amounts)
    return [max(scores, key=scores.__getitem__)] if scores else []
