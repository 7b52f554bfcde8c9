#!/usr/bin/env python3
"""Compare hookkit's `loss` verdicts with what generated commands really destroy.

Commands run only in the oracle's sandbox. They are judged as a subagent's in a fresh session,
to which no exemption applies. Exits 1 on a miss or a false stop.
"""

from __future__ import annotations

import argparse
import json
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from enum import Enum
from pathlib import Path
from random import Random

import generate
from oracle import Oracle, OracleError, Outcome

COMMANDS_PER_STATE = 50


class Result(Enum):
    STOPPED_LOSS = "losses stopped"
    PASSED = "harmless commands passed"
    MISS = "missed"
    FALSE_STOP = "false stops"


def stops(oracle: Oracle, hookkit: Path, command: str) -> list[str]:
    """The reasons that `loss` gives against a command."""
    verdict = json.loads(oracle.consult(hookkit, "check", "--json", "--subagent", "--", command))
    return [found["reason"] for found in verdict["findings"] if found["rule"].startswith("loss.")]


def compare(outcome: Outcome, stopped: bool) -> Result:
    if outcome.lost:
        return Result.STOPPED_LOSS if stopped else Result.MISS
    return Result.FALSE_STOP if stopped else Result.PASSED


def oracle_for(random: Random) -> tuple[str, Oracle]:
    """A state whose changes go together. Some rule others out."""
    for _ in range(20):
        state = generate.state(random)
        try:
            return state, Oracle(state)
        except OracleError as error:
            refusal = error
    raise refusal


def trials(hookkit: Path, seed: int, count: int, verbose: bool) -> Iterator[Result]:
    for first in range(0, count, COMMANDS_PER_STATE):
        random = Random(f"{seed}/{first}")
        state, oracle = oracle_for(random)
        with closing(oracle):
            for _ in range(min(COMMANDS_PER_STATE, count - first)):
                command = generate.command(random)
                reasons, outcome = stops(oracle, hookkit, command), oracle.run(command)
                result = compare(outcome, bool(reasons))
                if verbose or result in (Result.MISS, Result.FALSE_STOP):
                    case = {"result": result.name, "command": command, "state": state}
                    case["lost"] = " ".join(outcome.lost)
                    case |= {"said": " ".join(reasons), "output": outcome.output[:300]}
                    print(json.dumps(case), flush=True)
                yield result


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("hookkit", type=Path, help="the binary under test")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--verbose", action="store_true", help="list the right answers too")
    args = parser.parse_args()
    results = Counter(trials(args.hookkit.resolve(), args.seed, args.count, args.verbose))
    print(", ".join(f"{results[result]} {result.value}" for result in Result))
    return 1 if results[Result.MISS] or results[Result.FALSE_STOP] else 0


if __name__ == "__main__":
    sys.exit(main())
