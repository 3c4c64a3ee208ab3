"""Redraws the manual's figures, and prints the tables of experiments.md."""

import argparse
from pathlib import Path

from matplotlib.figure import Figure

from xsrm_ref import cli, plot

HERE = Path(__file__).parent


def command(*words):
    if status := cli.main([str(word) for word in words]):
        raise SystemExit(status)


def draw(folder, seeds):
    command("run", "--plot", folder / "run.png")

    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    plot.distance((2, 1), ("1/2", "1/2"), ax=figure.add_subplot())
    figure.savefig(folder / "distance.png", dpi=110)

    for priors in ("equal", "skewed"):
        problem = HERE.parent / "examples" / f"nine_cells_{priors}.json"
        options = ["--steps", 1491, 1741, 1991, "--seeds", seeds]
        command("compare", problem, *options, "--plot", folder / f"compare_{priors}.png")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=HERE, help="where the pictures go")
    parser.add_argument("--seeds", type=int, default=200, help="seeds in each comparison")
    draw(**vars(parser.parse_args()))
