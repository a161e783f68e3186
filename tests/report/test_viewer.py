import re
import signal
import socket
import subprocess
import sys
from http.client import HTTPConnection

import pytest
import tomli_w
from playwright.sync_api import expect

import glancesim as gs
from support import cli

pytestmark = pytest.mark.xdist_group("viewer")
HOSTILE = "<img src=x onerror=alert(1)>$x^$"
FAR_OR_NEAR = {"lognormal": {"median": 150, "sigma": 20}, "clip": [12, 3000]}
STUDY = {
    "question": "<script>alert(2)</script>",
    "driver": {"glances": "task"},
    "conflict": {"speed_kmh": {"uniform": [60, 100]}, "gap_m": FAR_OR_NEAR, "lead_decel_mps2": 9},
    "treatments": {"baseline": {}, HOSTILE: {"fcw": {}}},
}


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    study = tmp_path_factory.mktemp("viewer") / "study.toml"
    study.write_text(tomli_w.dumps(STUDY), "utf-8")
    line = [
        sys.executable,
        "-m",
        "glancesim",
        "view",
        study,
        "--run",
        "2",
        "--seed",
        str(seed_with(3000)),
        "--no-browser",
    ]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield int(re.search(r"http://localhost:(\d+)", server.stdout.readline())[1])
        finally:
            server.send_signal(signal.SIGTERM)
            printed = server.communicate(timeout=60)[1]
    assert (server.returncode, "Traceback" in printed) == (0, False), printed


def seed_with(gap_m):
    return next(seed for seed in range(50) if model_at(0, seed).gap_m == pytest.approx(gap_m))


def model_at(time_s, seed, treatment=None):
    model = gs.TrafficModel(STUDY | {"seed": seed}, treatment, 2)
    model.run(time_s)
    return model.subject


@pytest.mark.smoke
def test_the_controls_drive_the_model(port, page):
    expect.set_options(timeout=60_000)
    status, picture = page.locator(".status"), page.locator("img.stage, .stage img")

    def press(name):
        page.get_by_role("button", name=name).click()

    def state(time_s, seed):
        subject = model_at(time_s, seed)
        return f"{time_s:.2f} s · {3.6 * subject.speed_mps:.0f} km/h · gap {subject.gap_m:.1f} m"

    far, near = seed_with(3000), seed_with(12)  # one run lasts minutes, and the other seconds
    page.goto(f"http://localhost:{port}")
    expect(status).to_contain_text(f"baseline: {state(0, far)}")
    expect(page.get_by_text(STUDY["question"])).to_be_visible()
    first = picture.get_attribute("src")
    press("Step")
    expect(status).to_contain_text(state(0.05, far))
    expect(picture).not_to_have_attribute("src", first)
    for _ in range(3):  # a click must get through while the model plays
        paused = status.inner_text()
        press("▶")
        expect(status).not_to_have_text(paused)
        press("❚❚")
        expect(page.get_by_role("button", name="Step")).to_be_enabled()

    page.locator(".v-select__selections").click()
    page.get_by_role("option").filter(has_text=HOSTILE).click()
    press("Reset")
    expect(status).to_contain_text(f"{HOSTILE}: {state(0, far)}")  # text typed while a render is pending can be lost
    page.get_by_label("Seed").fill(str(near))
    page.get_by_label("Seed").press("Enter")
    press("Reset")
    expect(status).to_contain_text(f"{HOSTILE}: {state(0, near)}")
    press("▶")
    impact_mps = model_at(99, near, HOSTILE).outcome["impact_speed_mps"]
    expect(status).to_contain_text(f"over: a crash at {impact_mps:.1f} m/s")

    page.get_by_label("Run").fill("-1")
    page.get_by_label("Run").press("Enter")
    press("Reset")
    expect(page.get_by_text("run: '-1' is out of range")).to_be_visible()
    page.set_viewport_size({"width": 400, "height": 800})
    page.wait_for_function("document.querySelector('img.stage, .stage img').getBoundingClientRect().right <= 400")


@pytest.mark.parametrize(
    ("headers", "status"), [({}, 200), ({"Host": "other.example"}, 403), ({"Origin": "http://other.example"}, 403)]
)
def test_only_its_own_page_is_answered(port, headers, status):
    connection = HTTPConnection("127.0.0.1", port)
    connection.request("GET", "/readyz", headers=headers)
    assert connection.getresponse().status == status
    connection.close()


@pytest.mark.skipif(sys.platform != "linux", reason="needs a second loopback address")
def test_it_listens_on_one_loopback_address(port):
    with socket.socket() as other:
        other.bind(("127.0.0.2", port))  # this would fail beside a listener on all addresses
    assert "cannot be used" in cli("view", "rear-end", "--port", port, "--no-browser").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"treatment": "fwc"}, "no treatment 'fwc'"), ({"run": -1}, "run: -1"), ({"port": 70_000}, "port")],
)
def test_bad_choices_are_refused_before_serving(arguments, message):
    with pytest.raises(gs.InputError, match=message):
        gs.view("rear-end", **arguments)
