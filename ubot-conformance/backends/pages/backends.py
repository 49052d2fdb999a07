#!/usr/bin/env python3
"""Runs the suite on the four backends, and writes the tables of docs/backends.md from the reports."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from markdown import DOCS, filled, table, text

WORKSPACE = Path(__file__).resolve().parents[1]
ROOT = DOCS.parent
# In the order of the contract. Any other family comes last.
FAMILIES = ["FACTORY", "CALL", "UNIT", "SHAPE", "SCENE", "DET", "PHYS"]
FAMILIES += ["EXT", "INPUT", "RAY", "CONTACT", "FILTER", "SNAPSHOT", "MODEL", "JOINT", "DRIVE", "CONSTRAINT"]
ABSENT = ("not-declared", "not-offered")
HARMLESS = ("passed", *ABSENT)


def output_of(*command):
    return subprocess.run(command, cwd=WORKSPACE, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()


def adapter_suites():
    """The test programs by adapter. One build for all, since `-p` would compile the kit anew for each."""
    build = ["cargo", "test", "--workspace", "--test", "conformance", "--no-run", "--message-format=json-render-diagnostics"]
    tests = [line for line in map(json.loads, output_of(*build)) if line.get("target", {}).get("kind") == ["test"]]
    return {Path(test["manifest_path"]).parent.name: test["executable"] for test in tests}


def run_suites(folder):
    """Gives the paths of the four reports."""
    program, adapters = ["cargo", "run", "--quiet", "--", "run"], adapter_suites()
    reports = {name: folder / f"{name}.json" for name in ("reference", "rapier", "box3d", "mujoco")}
    commands = {
        "reference": [*program, "--json", reports["reference"]],
        "rapier": [adapters["rapier"], "--quiet"],
        "box3d": [adapters["box3d"], "--quiet"],
        "mujoco": [*program, output_of(WORKSPACE / "mujoco/build")[-1], "--json", reports["mujoco"]],
    }
    for name, report in reports.items():
        # A suite that fails still writes its report, and the page should show it.
        environment = {**os.environ, "UBOT_CONFORMANCE_JSON": str(report)}
        subprocess.run(commands[name], cwd=ROOT, env=environment, check=False)
        if not report.exists():
            sys.exit(f"the suite of {name} wrote no report")
        yield report


def rule_order(rule):
    family, number = rule.rsplit("-", 1)
    return (FAMILIES + [family]).index(family), family, int(number)


def applied(report):
    return [check for check in report["checks"] if check["outcome"] not in ABSENT]


def tally(checks):
    passed = sum(check["outcome"] == "passed" for check in checks)
    if not checks:
        return "not declared"
    return f"{passed}/{len(checks)}" if passed == len(checks) else f"**{passed}/{len(checks)}**"


def verdicts(reports):
    rows = []
    for report in reports:
        checks = applied(report)
        levels = [tally([check for check in checks if check["level"] == level]) for level in ("must", "should")]
        waived = sum(check["outcome"] == "waived" for check in checks)
        rows.append([text(report["backend"]), f"`{report['verdict']}`", *levels, str(waived)])
    return table(["Backend", "Verdict", "Must checks passed", "Should checks passed", "Waived"], rows, "llr")


def flags(reports):
    """The capabilities and extensions that at least one backend has, with what the suite made of each."""
    rows = []
    for key, kind in (("capabilities", "capability"), ("extensions", "extension")):
        for name in reports[0][key]:
            statuses = [report[key][name] for report in reports]
            cells = ["no" if status in ABSENT else status for status in statuses]
            if set(cells) != {"no"}:
                rows.append([f"`{name}`", kind, *cells])
    return table(["Flag", "Kind", *(text(report["backend"]) for report in reports)], rows)


def rules(reports):
    """A check counts under its first rule, which is the one that gives its level."""
    levels = {check["rules"][0]: check["level"] for report in reports for check in report["checks"]}
    rows = [
        [rule, levels[rule], *(tally([c for c in applied(report) if c["rules"][0] == rule]) for report in reports)]
        for rule in sorted(levels, key=rule_order)
    ]
    return table(["Rule", "Level", *(text(report["backend"]) for report in reports)], rows, "llr")


def miss(check):
    observed = check.get("observed") or check.get("message", "")
    if check["outcome"] != "failed":
        observed = f"{check['outcome']}: {observed} {check.get('waiver', '')}"
    name = f"{check['rules'][0]} `{check['name']}`"
    return [name, text(check.get("scene", check["description"])), text(check.get("expected", "")), text(observed)]


def misses(reports):
    sections = []
    for report in reports:
        missed = [check for check in report["checks"] if check["outcome"] not in HARMLESS]
        missed.sort(key=lambda check: rule_order(check["rules"][0]))
        body = table(["Check", "Scene", "Expected", "Observed"], map(miss, missed)) if missed else "None."
        sections.append(f"### {text(report['backend'])}\n\n{body}")
    return "\n\n".join(sections)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="*", type=Path, help="use these JSON reports, and run nothing")
    given = parser.parse_args().reports
    with tempfile.TemporaryDirectory() as folder:
        reports = [json.loads(path.read_text(encoding="utf-8")) for path in given or run_suites(Path(folder))]
    page = DOCS / "backends.md"
    parts = {"verdicts": verdicts(reports), "flags": flags(reports), "rules": rules(reports), "misses": misses(reports)}
    page.write_text(filled(page, parts), encoding="utf-8")


if __name__ == "__main__":
    main()
