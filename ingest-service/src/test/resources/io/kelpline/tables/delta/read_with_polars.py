"""Prints one JSON object: for each table named, its rows as polars reads them, or polars' error."""

import decimal
import json
import sys

import polars


def plain(value):
    if isinstance(value, decimal.Decimal):
        return float(value)
    if isinstance(value, dict):
        return {name: plain(field) for name, field in value.items()}
    if isinstance(value, list):
        # polars has no map type, and gives a list of entries.
        if value and all(isinstance(entry, dict) and list(entry) == ["key", "value"] for entry in value):
            return {entry["key"]: plain(entry["value"]) for entry in value}
        return [plain(element) for element in value]
    return value


def read(table):
    try:
        return {"rows": plain(polars.read_delta(table).to_dicts())}
    except Exception as error:
        return {"error": str(error)}


json.dump({table: read(table) for table in sys.argv[1:]}, sys.stdout, default=str)
