from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from prometheus_client.parser import text_string_to_metric_families

from kinact.daemon.outputs.metrics import MetricsConfig, MetricsOutput
from kinact.drivers.errors import KinactError
from tests.daemon.harness import ANY_PORT, wait_for_log
from tests.daemon.outputs.samples import action, posture, presence, progress, status
from tests.daemon.waiting import wait_until
from tests.support import running


def scrape(url, **headers):
    with build_opener(ProxyHandler({})).open(Request(url, headers=headers)) as response:
        families = text_string_to_metric_families(response.read().decode())
    samples = [sample for family in families for sample in family.samples]
    return {
        (s.name, *(value for key, value in s.labels.items() if key != "sensor")): s.value for s in samples
    }


def test_counts_leave_out_a_fallback_replay():
    with MetricsOutput(MetricsConfig(0), "hall") as output:
        for message in (
            status(dropped=2),
            presence("enter"),
            action("wave"),
            action("手"),
            progress("begin"),
            progress("cancel"),
            posture("lying"),
            presence("leave"),
            presence("enter", person=4),
            posture("sitting", 4),
        ):
            output.send(message)
        for message in (status("fallback", 5), presence("enter", "fallback"), action("wave", "fallback")):
            output.send(message)
        expected = {
            ("kinact_actions_total", "wave"): 1,
            ("kinact_actions_total", "手"): 1,
            ("kinact_actions_total", "kick"): 0,
            ("kinact_cancelled_actions_total", "wave"): 1,
            ("kinact_postures", "lying"): 0,
            ("kinact_postures", "sitting"): 1,
            ("kinact_visits_total",): 2,
            ("kinact_people",): 1,
            ("kinact_dropped_frames_total",): 5,
            ("kinact_latency_seconds",): 0.002,
            ("kinact_state", "fallback"): 1,
            ("kinact_state", "streaming"): 0,
        }
        assert expected.items() <= scrape(output.url).items()


def test_other_hosts_and_a_busy_port_are_refused():
    with MetricsOutput(MetricsConfig(0), "hall") as output:
        with pytest.raises(HTTPError, match="403") as refusal:
            scrape(output.url, Host="other.example")
        refusal.value.close()
        with pytest.raises(KinactError, match="--metrics"):
            MetricsOutput(MetricsConfig(urlsplit(output.url).port), "stage")


def test_run_serves_them():
    with running("run", "demo", "--loop", "--metrics", 0, "--bind", ANY_PORT) as daemon:
        url = wait_for_log(daemon, "Metrics: ").split()[-1]
        wait_until(lambda: scrape(url)["kinact_people",] == 1)
