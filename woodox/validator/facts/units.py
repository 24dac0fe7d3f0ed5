"""Units of measure: what each one measures, and its size."""

import re

_TABLE: dict[str, dict[str, float]] = {
    "length": {
        "mm millimeter millimetre 毫米": 0.001,
        "cm centimeter centimetre 厘米": 0.01,
        "m meter metre 米": 1,
        "km kilometer kilometre 公里 千米": 1000,
        "inch inches 英寸": 0.0254,
        "ft foot feet 英尺": 0.3048,
        "yard": 0.9144,
        "mi mile 英里": 1609.344,
    },
    "mass": {
        "mg milligram 毫克": 0.001,
        "g gram 克": 1,
        "kg kilogram kilo 公斤 千克": 1000,
        "斤": 500,
        "tonne ton 吨": 1e6,
        "oz ounce": 28.349523125,
        "lb pound 磅": 453.59237,
    },
    "volume": {"ml milliliter millilitre 毫升": 0.001, "liter litre 升": 1, "gallon": 3.785411784},
    "duration": {
        "ms millisecond 毫秒": 0.001,
        "s sec second 秒": 1,
        "min minute 分钟": 60,
        "h hr hour 小时 个小时": 3600,
        "day 天": 86400,
        "week 周": 604800,
        "month 个月": 2629800,
        "yr year 年 岁": 31557600,
        "decade": 315576000,
    },
    "size": {"byte 字节": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12}
    | {"kib": 2**10, "mib": 2**20, "gib": 2**30},
    "percent": {"% ％ percent": 1},
    "dollars": {"$ dollar usd 美元": 1, "cent": 0.01},
    "euros": {"€ euro eur 欧元": 1},
    "sterling": {"£ gbp 英镑": 1},
    "yuan": {"¥ ￥ yuan rmb 元": 1},
    "celsius": {"°c ℃ 摄氏度": 1},
    "fahrenheit": {"°f ℉ 华氏度": 1},
}
_UNITS = {
    spelling: (kind, size)
    for kind, sizes in _TABLE.items()
    for spellings, size in sizes.items()
    for spelling in spellings.split()
}


def _pattern(unit: str) -> str:
    if not re.search("[a-z]$", unit):
        return re.escape(unit)
    return f"{unit}s?(?![a-z])" if len(unit) > 1 else f"{unit}(?![a-z])"


UNIT = "|".join(map(_pattern, sorted(_UNITS, key=len, reverse=True)))


def measure_of(unit: str) -> tuple[str, float]:
    """The kind and size of a text that `UNIT` matches."""
    unit = unit.casefold()
    return _UNITS.get(unit) or _UNITS.get(unit[:-1], ("number", 1))
