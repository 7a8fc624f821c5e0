"""From the words that name a statistic to the current model's prediction."""

import math
from collections.abc import Collection, Sequence

from heckcli.commands.effects.options import MODIFIERS, STATISTICS
from heckcli.data.dataset import Dataset
from heckcli.data.design import Source
from heckcli.errors import DataError, UsageError, listing
from heckcli.language.numlist import parse_number
from heckcli.language.options import Option, Options, abbreviates, parse_options
from heckcli.language.scanning import excerpt, outline, split_outside
from heckcli.postestimation.points import Fitted
from heckcli.postestimation.prediction import Prediction
from heckcli.postestimation.predictions.families import FAMILIES, Family
from heckcli.postestimation.predictions.statistic import Bound, Statistics
from heckcli.session import Session


def fitted_model(session: Session, command: str) -> Fitted:
    result = session.current().result
    if result.model is None or result.model.family not in FAMILIES:
        message = f"{command} needs a fitted model, but the current estimates are those of {result.command}"
        raise DataError(message, "Fit the model again, or bring it back with estimates restore.", 322)
    return Fitted(result)


def family_of(fitted: Fitted) -> Family:
    return FAMILIES[fitted.model.family]


def parse_request(text: str, fitted: Fitted, further: Sequence[Option] = (), effects_only: bool = False) -> Options:
    """Like parse_options, but a word that the model does not know is answered with the statistics that it has."""
    available = _available(fitted, effects_only)
    own = [option for option in STATISTICS if option.name in available or f"{option.name}()" in available]
    declared = [*own, *MODIFIERS, *further]
    for word in outline(text).replace("(", " (").replace(")", ") ").replace(",", " ").split():
        if not word.startswith("(") and not any(abbreviates(word, option.spelling) for option in declared):
            raise _lacking(word, fitted, [*available, *(option.name for option in further if "(" not in option.usage)])
    return parse_options(text, declared, "predict")


def named_statistics(options: Options) -> list[str]:
    return [option.name for option in STATISTICS if option.name in options]


def predictions(name: str, options: Options, fitted: Fitted, data: Dataset) -> list[Prediction]:
    """The statistic of this name: once, or for every category when outcome() does not choose one."""
    available, argument = _available(fitted, False), options.text(name)
    statistic = available.get(f"{name}()" if argument else name)
    if statistic is None:
        raise _lacking(f"{name}({argument})" if argument else f"{name} without bounds", fitted, available)
    offset = statistic.offset and "nooffset" not in options

    def prediction(arguments: tuple[Bound | int, ...], described: str, request: str) -> Prediction:
        words = statistic.words.format(y=fitted.model.outcome.name, argument=described)
        request += " nooffset" * ("nooffset" in options)
        return Prediction(statistic, arguments, words, f"predict({request})", offset)

    if statistic.takes == "category":
        values = [float(value) for value in fitted.model.details["categories"]]
        places = [_category(options.text("outcome"), values)] if "outcome" in options else range(len(values))
        return [prediction((i,), f"{values[i]:g}", f"{name} outcome({values[i]:g})") for i in places]
    options.refuse(("outcome",), f"with {name}")
    if not statistic.takes:
        return [prediction((), "", name)]
    texts = split_outside(argument, ",")
    counts = statistic.takes == "counts"
    bounds = _bounds(texts * 2 if counts and len(texts) == 1 else texts, counts, f"{name}({argument})", data)
    described = " to ".join(texts).replace(" to .", " or more") if counts else ", ".join(texts)
    return [prediction(bounds, described, f"{name}({','.join(texts)})")]


def measured(text: str, fitted: Fitted, data: Dataset) -> list[Prediction]:
    """What predict(text) stands for in margins."""
    options, family = parse_request(text, fitted, effects_only=True), family_of(fitted)
    name = options.one_of(*named_statistics(options)) or family.margins_default or family.default
    return predictions(name, options, fitted, data)


def _available(fitted: Fitted, effects_only: bool) -> Statistics:
    statistics = family_of(fitted).statistics(fitted.result)
    return {name: statistic for name, statistic in statistics.items() if statistic.is_effect or not effects_only}


def _lacking(word: str, fitted: Fitted, available: Collection[str]) -> UsageError:
    names = listing((name.replace("()", "(a,b)") for name in available), len(available))
    return UsageError(
        f"{word} is not a statistic that can be used here after {fitted.result.command}", f"Choose from: {names}."
    )


def _category(text: str, values: list[float]) -> int:
    place = parse_number(text.removeprefix("#"), "outcome()")
    if text.startswith("#") and place in range(1, len(values) + 1):
        return int(place) - 1
    if not text.startswith("#") and place in values:
        return values.index(place)
    raise DataError(f"outcome {text} not found", f"The categories are {listing(f'{x:g}' for x in values)}.", 303)


def _bounds(texts: list[str], counts: bool, request: str, data: Dataset) -> tuple[Bound, ...]:
    if len(texts) != 2 or not all(texts):
        raise UsageError(
            f"{excerpt(request)} needs two bounds", "Write a number, a variable or . for each, as in (0,.)."
        )
    low, high = bounds = tuple(_bound(text, data) for text in texts)
    for text, bound in zip(texts, bounds, strict=True):
        if counts and isinstance(bound, float) and (bound < 0 or bound % 1 > 0):
            raise UsageError(f"{excerpt(request)} needs whole numbers from 0 up, not {text}")
    if counts and texts[0] == ".":
        raise UsageError(f"{excerpt(request)} needs a lower bound", "Counts start at 0.")
    if isinstance(low, float) and isinstance(high, float) and (low > high or (low == high and not counts)):
        raise UsageError(f"in {excerpt(request)}, the lower bound must be below the upper one")
    return bounds


def _bound(text: str, data: Dataset) -> Bound:
    if text[0].isalpha() or text[0] == "_":
        return Source(data.resolve(text))
    return math.nan if text == "." else parse_number(text, "a bound")
