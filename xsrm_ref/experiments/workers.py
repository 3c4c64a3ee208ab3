"""The seeds of an experiment, in this process or on an executor, with the same results."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from xsrm_ref import limits
from xsrm_ref.experiments.trials import Experiment, Trial
from xsrm_ref.inputs import brief

if TYPE_CHECKING:
    from concurrent.futures import Executor

Progress = Callable[[int, int], object]


def run_seeds(
    experiment: Experiment, seeds: range, executor: "Executor | None", progress: Progress | None
) -> list[dict[str, list[Trial]]]:
    """The trials of each seed, in the order of the seeds."""
    futures, results = [], []
    report = progress or (lambda done, count: None)
    try:
        if executor is not None:
            _check_executor(executor, experiment)
            in_force = {name: value for name, value in vars(limits).items() if name.isupper()}
            for seed in seeds:
                futures.append(executor.submit(_run_under, in_force, experiment, seed))
        report(0, len(seeds))
        for place, seed in enumerate(seeds):
            results.append(futures[place].result() if futures else experiment.run(seed))
            report(len(results), len(seeds))
    finally:
        for future in futures[len(results) :]:  # After an error, the executor is left free.
            future.cancel()
    return results


def _run_under(
    in_force: dict[str, int], experiment: Experiment, seed: int
) -> dict[str, list[Trial]]:
    """Another process would otherwise refuse what the caller has raised a limit to allow."""
    vars(limits).update(in_force)
    return experiment.run(seed)


def _check_executor(executor: "Executor", experiment: Experiment) -> None:
    """Names the part that a process pool cannot send. Other executors need no `pickle`."""
    import pickle
    from concurrent.futures import ProcessPoolExecutor

    if isinstance(executor, type) or not hasattr(executor, "submit"):
        raise TypeError(
            "executor must be a concurrent.futures executor, such as ProcessPoolExecutor(4), "
            f"not {brief(executor)}"
        )
    if not isinstance(executor, ProcessPoolExecutor):
        return
    parts = {f"policy {brief(name)}": policy for name, policy in experiment.policies.items()}
    for name, part in {**parts, "structure": experiment.structure}.items():
        try:
            pickle.dumps(part)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise TypeError(
                f"{name} cannot be pickled for another process ({error}): "
                "define each function and class at the top level of a module, not as a lambda"
            ) from None
