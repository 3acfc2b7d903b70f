"""Prints one JSON object: for each table named, its rows as pyiceberg reads them."""

import decimal
import json
import sys

from pyiceberg.table import StaticTable

FILTERS = ["id = 1", "at > '2026-01-01'", "name = 'émile'"]


def read(folder):
    table = StaticTable.from_metadata(folder)
    rows = table.scan().to_arrow().to_pylist(maps_as_pydicts="strict")
    # pyiceberg 0.11 gives an empty list of structs for a null one. No case has an empty one.
    result = {"rows": [{name: value for name, value in row.items() if value != []} for row in rows]}
    if folder.endswith("/transforms/table"):
        # The ids in the data files that each filter leaves.
        column = table.schema().find_field("id").field_id
        result["pruned"] = [
            [int.from_bytes(task.file.lower_bounds[column], "little") for task in scan.plan_files()]
            for scan in map(table.scan, FILTERS)
        ]
    return result


def plain(value):
    return float(value) if isinstance(value, decimal.Decimal) else str(value)


json.dump({folder: read(folder) for folder in sys.argv[1:]}, sys.stdout, default=plain)
