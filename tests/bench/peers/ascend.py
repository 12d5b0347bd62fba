"""Sums an Ascend kernel_details.csv by task name, as qprof does, with Python's csv module."""
import csv
import sys


def main(path: str) -> None:
    with open(path, newline="", encoding="utf-8") as file:
        rows = csv.reader(file)
        header = next(rows)
        name, duration = header.index("Name"), header.index("Duration(us)")
        sides = [
            (header.index(side + "total_cycles"),
             [i for i, title in enumerate(header)
              if title.startswith(side) and title.endswith(("_ratio", "_rate"))])
            for side in ("aic_", "aiv_")
        ]
        tasks: dict[str, list[float]] = {}
        for row in rows:
            sums = tasks.get(row[name])
            if sums is None:
                sums = tasks[row[name]] = [0.0] * len(header)
            sums[duration] += float(row[duration])
            for cycles, ratios in sides:
                if row[cycles] not in ("N/A", "0"):
                    weight = int(row[cycles])
                    sums[cycles] += weight
                    for ratio in ratios:
                        sums[ratio] += weight * float(row[ratio])
    inbound = [header.index(side + "mte2_ratio") for side in ("aic_", "aiv_")]
    print(round(sum(sums[i] for sums in tasks.values() for i in inbound)))


main(sys.argv[1])
