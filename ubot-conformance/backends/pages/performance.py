#!/usr/bin/env python3
"""Writes the tables and the chart of docs/performance.md from the JSON of ubot-compare.

Run it on the machine that measured: it names this one's processor and compiler.
"""

import argparse
import json
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import chart
from markdown import DOCS, filled, table

NAMES = {"reference": "Reference", "rapier": "Rapier", "box3d": "Box3D", "mujoco": "MuJoCo"}
ROBOT_SCENES = ["arm", "quadruped", "humanoid", "herd", "grasp", "lidar"]
SCENES = [*ROBOT_SCENES, "pyramids", "pile", "rain", "drones", "tiny", "level"]
STEP, WALL, LOAD, MEMORY = "seconds_per_step", "wall_seconds_per_step", "load_seconds", "peak_memory_bytes"
# The title, scene and field of each row of the table and each panel of the chart.
ROWS = [(scene, scene, STEP) for scene in SCENES] + [
    ("level, loading", "level", LOAD),
    ("herd, peak memory", "herd", MEMORY),
    ("rain, peak memory", "rain", MEMORY),
]
NOT_RUN = "–"


class Runs(dict):
    """The results of one comparison by (scene, backend)."""

    def __init__(self, path):
        report = json.loads(Path(path).read_text(encoding="utf-8"))
        super().__init__({(run["scene"], run["backend"]): run for run in report["results"]})
        self.path, self.scale = path, report["scale"]
        if report["length"] != 1:
            sys.exit(f"{path} is from a run of another length than the usual one")

    def __missing__(self, key):
        sys.exit(f"{self.path} has no result for {key[1]} in {key[0]}")


def digits(value):
    """Three significant digits, with no exponent for everyday sizes."""
    if value == round(value) or value >= 100:
        return f"{value:,.0f}"
    return f"{value:#.3g}".rstrip(".") if value >= 1e-4 else f"{value:.0e}"


def shown(field, value):
    if field == MEMORY:
        return f"{digits(value / 1e6)} MB"
    unit, size = next((pair for pair in [("s", 1), ("ms", 1e-3), ("µs", 1e-6)] if value >= pair[1]), ("ns", 1e-9))
    return f"{digits(value / size)} {unit}"


def costs(runs):
    """The table of times and memory, and the chart's panels."""
    rows, panels = [], []
    for title, scene, field in ROWS:
        values = {name: runs[scene, name][field] for name in NAMES if (scene, name) in runs}
        lead = min(value for name, value in values.items() if name != "reference") / values["reference"]
        verdict = f"{lead:.2f}" if lead >= 1 else f"**{lead:.2f}, a loss**"
        rows.append([title, *(shown(field, values[name]) if name in values else NOT_RUN for name in NAMES), verdict])
        panels.append((title, [(NAMES[name], value, shown(field, value)) for name, value in values.items()]))
    return table(["", *NAMES.values(), "Reference's lead"], rows, "lr"), panels


def quality(runs):
    def cell(scene, backend, index):
        if (scene, backend) not in runs:
            return NOT_RUN
        figure = runs[scene, backend]["quality"][index]
        return digits(figure["value"]) if figure["value"] <= figure["bound"] else f"**{digits(figure['value'])}**"

    rows = []
    for scene in SCENES:
        for index, figure in enumerate(runs[scene, "reference"]["quality"]):
            name = ", ".join(filter(None, [figure["name"], figure["unit"]]))
            rows.append([scene, name, f"{figure['bound']:g}", *(cell(scene, backend, index) for backend in NAMES)])
    return table(["Scene", "Figure", "Bound", *NAMES.values()], rows, "llr")


def threads(runs):
    rows = []
    for (scene, backend), many in runs.items():
        if backend != "reference":
            one, count = runs[scene, "reference"], backend.rpartition("x")[2]
            same = "bit-identical" if one["state_digest"] == many["state_digest"] else "**differ**"
            times = [shown(WALL, run[WALL]) for run in (one, many)]
            rows.append([scene, count, *times, f"{one[WALL] / many[WALL]:.2f}", same])
    return table(["Scene", "Threads", "On one", "On all", "Speed-up", "Last states"], rows, "lrrrrl")


def growth(runs):
    rows = []
    for scene in dict.fromkeys(scene for scene, _ in runs):
        small, large = runs[scene, "reference"], runs[scene, "reference at 10"]
        ratios = [f"{large[field] / small[field]:.1f}" for field in (STEP, MEMORY)]
        verdict = "yes" if large["within_bounds"] else "**no**"
        rows.append([scene, f"{large['bodies']:,}", shown(STEP, large[STEP]), *ratios, verdict])
    return table(["Scene", "Bodies", "Step", "Step, times", "Memory, times", "Within bounds"], rows, "lrrrrl")


def hardware():
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text(encoding="utf-8"))
    compiler = subprocess.run(["rustc", "--version"], capture_output=True, text=True, check=True).stdout.split()[1]
    name = processor[1] if processor else platform.machine()
    return f"Machine: {name}, {os.cpu_count()} cores, Linux, Rust {compiler}."


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", help="from a run of all scenes and backends")
    parser.add_argument("--threads", metavar="FILE", help="from a run with --threads")
    parser.add_argument("--growth", metavar="FILE", help="from a run with --growth 10")
    arguments = parser.parse_args()

    runs = Runs(arguments.results)
    if runs.scale != 1:
        sys.exit(f"{runs.path} is from a scaled run")
    cost_table, panels = costs(runs)
    parts = {"costs": f"{cost_table}\n\n{hardware()}", "quality": quality(runs)}
    if arguments.threads:
        parts["threads"] = threads(Runs(arguments.threads))
    if arguments.growth:
        parts["growth"] = growth(Runs(arguments.growth))

    page = DOCS / "performance.md"
    page.write_text(filled(page, parts), encoding="utf-8")
    title = "CPU time and memory on one thread. Shorter is better; each panel has its own scale."
    (DOCS / "images/performance.svg").write_text(chart.svg(title, panels), encoding="utf-8")


if __name__ == "__main__":
    main()
