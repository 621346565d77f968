"""Messages name options and files of the command line. On a page, they name the field that does the same."""

import re

_FIELDS = {
    "area": "Area",
    "reference": "Measured against",
    "to": "Report against",
    "potential-unit": "Unit of potential",
    "current-unit": "Unit of current",
    "basis": "Amounts in",
    "sheet": "Sheet",
    "region": "Fit from",
}
_PHRASES = {
    r"Give --basis at or --basis wt, or add .*": "Set “Amounts in”.",
    r"add to a mapping file(?: \(--mapping\))?: .*": "pick it under “Say how to read”.",
    r"in a mapping file \(--mapping\): .*": "under “Say how to read”.",
    r"(?:map |: )columns\.\".*": " pick it under “Say how to read”.",
    r"add ratios = true to a mapping file": "tick “Amounts are ratios”",
    r"add decimal = .* to a mapping file": "set “Decimal mark”",
    r"set domain = \"explore\" under \[search\] to get": "allow",
    r": leave_out = .* or --leave-out": " them, by leaving them out",
    r"`alloyatlas (audit|history)`": r"the \1 page",
}


def for_page(message: str) -> str:
    for pattern, phrase in _PHRASES.items():
        message = re.sub(pattern, phrase, message)
    return re.sub(rf"--({'|'.join(_FIELDS)})\b", lambda option: f"“{_FIELDS[option[1]]}”", message)
