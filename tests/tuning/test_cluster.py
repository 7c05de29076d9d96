import logging
import os
import signal
from functools import partial

import polars as pl
import pytest

import formbook as fb
from formbook.cli import main

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.CRITICAL,
        local_directory=tmp_path_factory.mktemp("dask"),
    )
    with cluster, distributed.Client(cluster, set_as_default=False) as client:
        yield client


def held_jobs(client):
    return client.run(lambda dask_worker: [p for p in dask_worker.plugins if "formbook" in p])


def test_a_sweep_has_the_local_bits_and_leaves_nothing_behind(client, folds, grid):
    sweep = partial(fb.sweep, fb.BradleyTerry(), grid | {"decay": ["power", "linear"]}, folds)
    assert sweep(client=client).equals(sweep())
    assert list(held_jobs(client).values()) == [[], []]


def test_a_tune_has_the_local_bits(client, folds):
    tune = partial(fb.tune, fb.Ferreira(), folds * 3, "period_rmse", budget=50)
    remote, local = tune(client=client), tune()
    assert (remote.params, remote.score) == (local.params, local.score)
    assert remote.trials.equals(local.trials)


def test_own_metrics_and_failures_are_as_they_are_locally(client, folds):
    def picky(games, chances):
        return fb.score(games, chances) if chances.max() < 0.8 else {}["too sure"]

    with pytest.warns(fb.FormbookWarning, match="too sure"):
        remote, local = (
            fb.sweep(fb.Elo(), {"k": [1, 2, 3, 90]}, folds, picky, client=c) for c in (client, None)
        )
    assert remote.equals(local)


def test_a_job_goes_to_each_worker_once_and_runs_there(client, tmp_path):
    log = tmp_path / "arrivals"

    class Cargo:
        def __init__(self):
            self.log = log

        def __setstate__(self, state):
            with state["log"].open("a") as file:
                print(os.getpid(), file=file)

    cargo = Cargo()
    table = fb.sweep(lambda x: cargo and os.getpid(), {"x": range(40)}, client=client)
    workers = sorted(client.run(os.getpid).values())
    assert sorted(map(int, log.read_text().split())) == workers
    assert set(table["score"]) <= set(workers)


def test_a_journal_passes_between_here_and_a_cluster(client, folds, grid, tmp_path, ctrl_c_after):
    sweep = partial(fb.sweep, fb.BradleyTerry(), grid, folds)
    journal = tmp_path / "journal"
    with pytest.raises(fb.Interrupted) as caught:
        sweep(client=client, journal=journal, progress=ctrl_c_after(1))
    assert 0 < len(caught.value.trials) < 1000
    assert list(held_jobs(client).values()) == [[], []]
    assert sweep(journal=journal).equals(sweep())


@pytest.mark.parametrize("model", [fb.BradleyTerry(), fb.Elo()])
def test_a_bootstrap_has_the_local_bits(client, folds, model):
    bootstrap = partial(fb.bootstrap, model, folds[0].train, n=100, seed=4)
    assert bootstrap(client=client).equals(bootstrap())


@pytest.mark.parametrize(
    "command",
    ["sweep --samples 40", "tune --budget 40", "rate --bootstrap 40", "rate --bootstrap 9 -m elo"],
)
def test_a_command_finds_the_scheduler_by_its_address(client, tmp_path, capsys, command):
    games, file = fb.simulate_league(10, 300), tmp_path / "games.csv"
    pl.DataFrame({"a": games.a, "b": games.b, "result": games.result}).write_csv(file)

    def run(*options):
        with pytest.raises(SystemExit, match="0"):
            main([*command.split(), str(file), "-f", "csv", *options])
        return capsys.readouterr().out

    with distributed.get_task_stream(client) as tasks:
        assert run("--scheduler", client.scheduler.address) == run()
    assert tasks.data


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_killed_workers_change_nothing(client, folds, grid):
    """One after the other, so that only their replacements can finish."""
    victims = list(client.run(os.getpid).values())

    def kill_next(done, most):
        if victims and done < most:
            os.kill(victims.pop(), signal.SIGKILL)

    sweep = partial(fb.sweep, fb.BradleyTerry(), grid, folds)
    assert sweep(client=client, progress=kill_next).equals(sweep())
    assert not victims
