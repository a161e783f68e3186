import nbformat
import pytest
from jupyter_client import KernelManager
from nbclient import NotebookClient

from support import ROOT

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
# What each must have found, in its own names. Statistical limits are four standard errors.
FINDINGS = {
    "1-first-study": "without.subject.crashed and not warned.subject.crashed",
    "2-both-papers": "fit.converged and max(misses) < 0.7 and abs(both['mean'] - both.paper).off_path_sigma < 0.04",
    "3-log-to-risk": "1 < (risks := harder.metric('relative_risk').estimate).knobs < risks.touchscreen"
    " < result.metric('relative_risk').estimate.touchscreen",
    "4-tuning-a-warning": "1.5 < chosen < 3.5 and confirmed.metric('crash_reduction').mc_low.fcw > 0",
    "5-model-recovery": "(abs(found.estimate - pd.Series(truth)) < 4 * found.se).all()"
    " and abs(fit.summary.set_index('quantity')['mean'].off_path_sigma - SIGMA) < 4 * SIGMA / np.sqrt(len(rows))"
    " and 'do not reproduce' in fit.notes[0]",
}


@pytest.fixture(scope="module")
def kernel():
    """One for all, so that the mixed models are compiled once."""
    manager = KernelManager(kernel_name="python3")
    yield manager
    manager.shutdown_kernel(now=True)


@pytest.mark.xdist_group("notebooks")
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_and_shows_its_results(path, kernel, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    notebook = nbformat.read(path, 4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    notebook.cells.insert(0, nbformat.v4.new_code_cell(f"%reset -f\n%cd -q {tmp_path}"))
    notebook.cells.append(nbformat.v4.new_code_cell(f"assert {FINDINGS[path.stem]}"))
    client = NotebookClient(notebook, kernel, timeout=600)
    try:
        client.execute()
    finally:
        client.kc.stop_channels()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    shown = [output.get("data", {}) for output in outputs]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    assert any('class="glancesim' in data.get("text/html", "") for data in shown)
    assert any("image/png" in data for data in shown)
