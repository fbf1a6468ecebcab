"""Coverage, false discoveries and archived safety lessons: `python -m benchmarks.lesson_calibration`."""

import argparse

from benchmarks.lesson_worlds import Scenario, calibrate

SCENARIOS = (
    Scenario("1,000 sessions", sessions=1_000),
    Scenario("3,000 sessions"),
    Scenario("30,000 sessions", sessions=30_000),
    Scenario("no lesson has an effect", sessions=10_000, planted=False),
    Scenario("grades drift", sessions=10_000, drift=0.3),
    Scenario("grades and showings drift", sessions=10_000, drift=0.3, uneven=True),
    Scenario("productivity is 0 or 1", binary=True),
    Scenario("randomised, with drift", sessions=10_000, drift=0.3, uneven=True, epsilon=0.2),
    Scenario("shown in 20%, harm in 5%", lessons=50, shown=0.2, harm_rate=0.05),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=20, help="seeds for each scenario")
    worlds = parser.parse_args().worlds
    print("| scenario | coverage | of planted effects | false (on harm) | found | archived | if blended |")
    print("|---|---|---|---|---|---|---|")
    for scenario in SCENARIOS:
        result = calibrate(scenario, range(worlds))
        coverage, rates = result.coverage.values(), result.false_discovery_rate.values()
        cells = (
            scenario.name,
            f"{min(coverage):.1%} to {max(coverage):.1%}",
            f"{result.planted_coverage:.1%}",
            f"{sum(rates) / len(rates):.1%} ({result.false_discovery_rate['harm']:.1%})",
            f"{result.power:.0%}",
            f"{result.archived} of {result.helpful_safety_lessons}",
            str(result.archived_if_blended),
        )
        print("|", " | ".join(cells).replace("nan%", "—"), "|", flush=True)


if __name__ == "__main__":
    main()
