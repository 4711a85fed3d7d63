import io

import matplotlib
import numpy as np
import pytest
from cohorts import cohort
from matplotlib.figure import Figure
from report_cases import SCRIPT, hostile_cohort

import panelist


def axis():
    return Figure().add_subplot()


@pytest.mark.filterwarnings("ignore:Glyph")  # the user's own figure has the user's own fonts
@pytest.mark.parametrize("kind", ["default", "hostile"])
def test_every_figure_draws_on_a_given_axis(result_of, kind):
    result = result_of(kind)
    for name in result.figures:
        ax = axis()
        assert result.plot(name, ax) is ax
        assert ax.has_data()
        ax.figure.savefig(io.BytesIO(), format="svg")


def test_a_figure_of_another_pipeline_shows_that_pipelines_curve(result_of):
    result = result_of("default")
    for entry in result.pipelines:
        line = result.plot("size", axis(), pipeline=entry["name"]).lines[1]
        expected = [(point["size"], point["auc"]["estimate"]) for point in entry["size_curve"]]
        np.testing.assert_allclose(line.get_xydata(), expected)


def test_without_an_axis_pyplot_gives_one(result_of):
    from matplotlib import pyplot

    assert result_of("default").plot("roc").figure is pyplot.gcf()
    pyplot.close()


def test_the_users_style_neither_changes_nor_reaches_the_report(result_of, folder_of, tmp_path):
    with matplotlib.rc_context({"text.usetex": True, "axes.facecolor": "black"}):
        before = dict(dict.items(matplotlib.rcParams))
        result_of("noise").write_report(tmp_path / "report.html")
        assert dict(dict.items(matplotlib.rcParams)) == before
    assert (tmp_path / "report.html").read_bytes() == (
        folder_of("noise") / "report.html"
    ).read_bytes()


def test_a_wrong_name_gets_a_suggestion(result_of):
    result = result_of("default")
    with pytest.raises(panelist.InputError, match="Did you mean 'calibration'"):
        result.plot("calibraton", axis())
    with pytest.raises(panelist.InputError, match=r"no table 'grid'.*It has .*pipelines"):
        result.table("grid")
    with pytest.raises(panelist.InputError, match=r"'rf\+rf' has no figure 'tree'"):
        result.plot("tree", axis(), pipeline="rf+rf")


def test_the_table_of_pipelines_holds_the_results_figures(result_of):
    result = result_of("default")
    table = result.table("pipelines").set_index("pipeline")
    assert table.index[0] == result.verdict["pipeline"]
    for entry in result.pipelines:
        figures = table.loc[entry["name"], ["auc", "auc_low", "auc_high"]].tolist()
        assert figures == [entry["held_out"]["auc"][part] for part in ("estimate", "low", "high")]


def test_results_and_predictions_display_themselves_safely(result_of):
    result = result_of("hostile")
    for shown in (result, result.predict(hostile_cohort(seed=1), pipeline="auc+logistic")):
        assert len(repr(shown)) < 100
        assert SCRIPT.replace("<", "&lt;").replace(">", "&gt;") in shown._repr_html_()
        assert "<script" not in shown._repr_html_()
    assert repr(result_of("noise")).startswith("<Result: inconclusive")


def test_a_prediction_draws_its_validation(result_of):
    prediction = result_of("default").predict(cohort(features=25, seed=1), outcome="status")
    curve = prediction.plot("calibration", axis()).lines[-1].get_ydata()
    assert list(curve) == prediction.validation["curves"]["calibration"]["observed"]
    with pytest.raises(panelist.InputError, match="no figure 'map'"):
        prediction.plot("map", axis())
