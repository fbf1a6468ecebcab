"""Coverage, false discoveries and archived safety lessons: `python -m benchmarks.lesson_calibration`."""

import argparse

from benchmarks.lesson_worlds import Scenario, calibrate

# Each with its number of seeded worlds.
SCENARIOS = (
    (Scenario("1,000 sessions", sessions=1_000), 10),
    (Scenario("3,000 sessions"), 50),
    (Scenario("30,000 sessions", sessions=30_000), 10),
    (Scenario("10,000 sessions, no lesson has an effect", sessions=10_000, planted=False), 50),
    (Scenario("10,000 sessions, grades drift", sessions=10_000, drift=0.3), 6),
    (Scenario("the same, and showings drift", sessions=10_000, drift=0.3, uneven=True), 6),
    (Scenario("the same, randomised", sessions=10_000, drift=0.3, uneven=True, epsilon=0.2), 6),
    (Scenario("3,000 sessions, productivity is 0 or 1", binary=True), 6),
    (
        Scenario(
            "3,000 sessions, 50 lessons shown in 20%, harm in 5%", lessons=50, shown=0.2, harm_rate=0.05
        ),
        100,
    ),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, help="how many worlds to simulate for every scenario")
    asked = parser.parse_args().worlds
    print("| scenario | worlds | coverage | of planted effects | false (harm) | found | archived | blended |")
    print("|---|---|---|---|---|---|---|---|")
    for scenario, usual in SCENARIOS:
        worlds = asked or usual
        result = calibrate(scenario, range(worlds))
        coverage, rates = result.coverage.values(), result.false_discovery_rate.values()
        cells = (
            scenario.name,
            str(worlds),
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
