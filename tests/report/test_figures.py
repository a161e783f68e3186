import inspect

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image
from scipy import special, stats

import glancesim as gs
from glancesim.inference.reference import pooled_cdf
from glancesim.report.style import VERMILION
from support import CHECK_A, changed

pytestmark = pytest.mark.xdist_group("figures")


@pytest.fixture(scope="module")
def result():
    return gs.run("rear-end", runs=500, overrides={"uneventful.hours": 2})


def finished(study=CHECK_A, treatment=None):
    model = gs.TrafficModel(study, treatment)
    model.run()
    return model


@pytest.mark.parametrize("name", [name for name in gs.__all__ if name.startswith("plot_")])
def test_every_figure_takes_an_ax(name):
    assert inspect.signature(getattr(gs, name)).parameters["ax"].default is None


def test_a_figure_goes_where_it_is_told_and_a_report_leaves_none_open(result):
    figure = Figure()
    left, right = figure.subplots(1, 2)
    assert gs.plot_crash_rates(result, ax=left) is left
    panels = gs.plot_run(finished(), ax=right)
    assert figure.axes == [left, *panels]
    assert all(panel.get_position().x0 > 0.5 for panel in panels)
    gs.run(CHECK_A, out="out", overrides={"uneventful.hours": 0})
    assert plt.get_fignums() == []
    assert gs.plot_crash_rates(result).figure is plt.gcf()


def test_figures_show_the_estimates(result):
    def points(ax):
        return np.concatenate([container.lines[0].get_xydata() for container in ax.containers]).astype(float)

    rates, reductions, alerts = (
        result.metric(m).estimate for m in ("crash_rate", "crash_reduction", "alerts_per_hour")
    )
    assert [bar.get_width() for bar in gs.plot_crash_rates(result).patches] == list(rates)
    assert points(gs.plot_benefit_against_alerts(result)) == pytest.approx(np.column_stack([alerts, reductions]))
    others = result.sensitivity.query("metric == 'crash_reduction' and treatment != 'baseline'")
    assert list(points(gs.plot_driver_models(result))[:, 0]) == list(others.estimate)
    curve = gs.plot_simulated_glances(result).lines[0]
    assert 1 - np.interp(2, *curve.get_data()) == pytest.approx(result.metric("pgd_off_2").estimate.baseline, abs=0.002)


def test_the_reference_band_is_the_papers_distributions():
    paper, grid = gs.load_posterior(), np.linspace(0, 3, 7)
    draws = paper.draws.head(1).assign(on_path_sigma_z=0, off_path_sigma_z=0, prc_sigma_z=0)
    one, d = type(paper)(draws, "manual", "", 0.85), draws.iloc[0]
    on = stats.invgauss(3 * special.expit(d.on_path_beta) / d.on_path_lambda, scale=d.on_path_lambda)
    prc = stats.beta(d.prc_phi * special.expit(d.prc_beta), d.prc_phi * special.expit(-d.prc_beta))
    off = stats.lognorm(d.off_path_sigma, scale=np.exp(d.off_path_beta))
    for model, expected in {
        "on_path": on.cdf(grid) / on.cdf(3),
        "prc": prc.cdf(grid),
        "off_path": off.cdf(grid),
    }.items():
        assert pooled_cdf(one, model, grid)[0] == pytest.approx(expected, abs=1e-9)


def test_the_road_shows_the_gap_the_belief_and_the_focal_point():
    """At 50 km/h, looking inside the car, 30 m behind a lead that brakes at 4 m/s²."""
    study = changed(CHECK_A, conflict={"gap_m": 30, "lead_speed_kmh": 50, "lead_decel_mps2": 4})
    ax = gs.plot_road(finished(study), time_s=2)
    _, domains, bodies, believed = ([path.get_extents() for path in shapes.get_paths()] for shapes in ax.collections)
    assert bodies[1].x0 == pytest.approx(30 - 4 * 2**2 / 2)
    assert believed[0].x0 == pytest.approx(30)
    assert [box.x1 for box in domains[:3]] == pytest.approx(50 / 3.6 * np.array([1, 2.5, 8]))
    assert list(np.flatnonzero(ax.collections[1].get_facecolor()[:, 3])) == [len(domains) - 1]
    assert "2.00 s · 50 km/h · gap 22.0 m · eyes: in vehicle" in [text.get_text() for text in ax.texts]


def test_on_a_ring_the_road_wraps_round():
    road = gs.Freeway(lanes=1, ring_m=500)
    road.add_vehicle("driver", speed_kmh=50, position_m=490)
    road.add_vehicle("lead", speed_kmh=50, position_m=20)
    assert [path.get_extents().x1 for path in gs.plot_road(road).collections[2].get_paths()] == [0, 30]


def test_an_animation_plays_both_treatments_in_real_time():
    study = CHECK_A | {"treatments": {"baseline": {}, "aeb": {"aeb": {}}}}
    crash, stop = finished(study), finished(study, "aeb")
    with Image.open(gs.save_run("run.gif", crash, stop)) as animation:
        assert animation.n_frames - 1 == pytest.approx(10 * max(crash.time_s, stop.time_s), abs=1)
        assert animation.info["duration"] == 100
        animation.seek(animation.n_frames - 1)
        pixels = np.asarray(animation.convert("RGB"), int)[:150]
    is_crash = np.abs(pixels - list(bytes.fromhex(VERMILION[1:]))).max(axis=-1) < 20
    left, right = np.split(is_crash, [int(0.55 * pixels.shape[1])], axis=1)
    assert (left.sum() > 500, right.sum()) == (True, 0)
    gs.save_run("run.gif", crash)  # its own file may be replaced


def test_a_long_run_is_shown_around_its_crash():
    road = gs.Freeway(lanes=1, driver={"glances": "attentive", "non_response": 1})
    road.add_vehicle("driver", speed_kmh=100)
    road.add_vehicle("lead", control="scripted", ahead_of="driver", headway_s=1).brake(9, at_s=100)
    road.run(200)
    start_s, end_s = gs.plot_run(road)[0].get_xlim()
    assert 40 < start_s < 100 < road.subject.outcome["impact_s"] < end_s < 110


def test_runs_of_one_treatment_are_told_apart():
    assert [label.get_text() for label in gs.plot_run(finished(), finished())[0].get_yticklabels()] == [
        "1: baseline",
        "2: baseline",
    ]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: gs.plot_run([model]), "an argument of its own"),
        (lambda model: gs.save_run(model, "run.png"), "file first"),
        (lambda model: gs.save_run("run.mp4", model), "name a .png"),
        (lambda model: gs.plot_road(model, time_s=99), "outside this run"),
        (lambda model: gs.plot_run(model, vehicle="laed"), "did you mean 'lead'"),
    ],
)
def test_wrong_arguments_are_named(call, message):
    with pytest.raises(gs.InputError, match=message):
        call(finished())
