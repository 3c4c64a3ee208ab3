"""`compare` on a Dask cluster. It needs `pip install "dask[distributed]"`."""

from dask.distributed import Client, LocalCluster

import xsrm_ref as xr

if __name__ == "__main__":
    job = xr.example_problem(), xr.Thresholds(), [100, 300]
    # Dask can send a lambda, which a process pool cannot.
    policies = {"xsrm": {}, "in turn": {"rule": lambda chosen: sum(chosen.m) % 3}}
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client:
        result = xr.compare(*job, seeds=8, policies=policies, executor=client.get_executor())
    print(result)
    print("\nThe same as a serial run:", result == xr.compare(*job, seeds=8, policies=policies))
