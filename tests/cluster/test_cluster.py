"""A real two-node Ray cluster on this machine. Run it with `make test-cluster`."""

import csv
import json
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial

import psutil
import pytest
from helpers.commands import TINY, succeed

from cardnight.evaluation import Workers

OWN_AGENT = """
def make():
    return lambda observation: observation["action_mask"].argmax()
"""


@pytest.fixture
def cluster(tmp_path_factory, monkeypatch):
    if [name for _, name in socket.if_nameindex() if psutil.net_if_stats()[name].isup] != ["lo"]:
        pytest.fail("Ray is started only where loopback is the whole network: use .ci/offline")
    from ray.cluster_utils import Cluster

    # The nodes start in a folder of their own, so they cannot read the driver's files by name.
    monkeypatch.chdir(tmp_path_factory.mktemp("nodes"))
    node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 100 * 2**20}
    cluster = Cluster(initialize_head=True, head_node_args={**node, "include_dashboard": False})
    cluster.second = cluster.add_node(**node)
    yield cluster
    cluster.shutdown()


def start(folder, command, *words):
    line = [sys.executable, "-m", f"cardnight.{command}", *map(str, words)]
    return subprocess.Popen(line, cwd=folder, stdout=subprocess.PIPE, text=True)


def output_of(process):
    try:
        out, _ = process.communicate(timeout=900)
    finally:
        process.kill()
    assert process.returncode == 0
    return out


def stop_second_node_once_busy(cluster, driver):
    raylet = psutil.Process(cluster.second.all_processes["raylet"][0].process.pid)

    def is_busy():
        with suppress(psutil.Error):
            return any("run_pickled" in " ".join(each.cmdline()) for each in raylet.children())

    while not is_busy():
        assert driver.poll() is None, "the work ended before the second node took any"
        time.sleep(0.02)
    cluster.remove_node(cluster.second, allow_graceful=False)


def test_a_sweep_outlives_a_node_and_matches_a_local_one(cluster, tmp_path):
    words = *TINY, "--steps", 2048, "--seeds", 1, 2, 3
    succeed("train", *words, "--out", tmp_path / "local", "--workers", 1)
    driver = start(tmp_path, "train", *words, "--out", "ray", "--ray", cluster.address)
    stop_second_node_once_busy(cluster, driver)
    output_of(driver)
    assert [row["seed"] for row in csv.DictReader((tmp_path / "ray/runs.csv").open())] == [*"123"]
    for name in ("summary.csv", *(f"point-1-seed-{seed}/agent.safetensors" for seed in "123")):
        assert (tmp_path / "ray" / name).read_bytes() == (tmp_path / "local" / name).read_bytes()


def test_an_evaluation_outlives_a_node_and_needs_no_shared_disk(cluster, tmp_path):
    (tmp_path / "mine.py").write_text(OWN_AGENT)
    succeed("train", *TINY, "--steps", 512, "--out", tmp_path / "run")
    words = "--round-robin", "run", "mine:make", "heuristic", "--games", 40_000, "--json"
    local = json.loads(output_of(start(tmp_path, "evaluate", *words)))
    driver = start(tmp_path, "evaluate", *words, "--ray", cluster.address)
    stop_second_node_once_busy(cluster, driver)
    assert json.loads(output_of(driver)) == local
    words = "mine:make", "--review", "--games", 12, "--hand-size", 3, "--json"
    local = output_of(start(tmp_path, "evaluate", *words))
    assert output_of(start(tmp_path, "evaluate", *words, "--ray", cluster.address)) == local


def test_the_other_jobs_outlive_one_that_always_kills_its_worker(cluster):
    jobs = [partial(os._exit, 1), partial(str, "done")]
    results = Workers(ray=cluster.address).run(jobs, 2, if_lost=lambda job, error: "lost")
    assert sorted(results) == ["done", "lost"]


def test_jobs_run_on_both_nodes(cluster):
    def node_of_job(_number):
        time.sleep(0.3)
        return os.getppid()

    jobs = [partial(node_of_job, number) for number in range(30)]
    nodes = list(Workers(ray=cluster.address).run(jobs, len(jobs)))
    assert (len(nodes), len(set(nodes))) == (30, 2)
