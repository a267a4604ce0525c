"""The report's plots, as SVG in data URLs."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from io import BytesIO

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from .statistics import Confidences

BLUE, ORANGE, GREY = "#2563a8", "#c2620a", "#888888"


def plot_training(history: Sequence[Mapping[str, float]]) -> str:
    axes, steps = _axes("Update", "Dev F1"), [row["step"] for row in history]
    axes.plot(steps, [row["f1"] for row in history], ".-", color=BLUE)
    axes.yaxis.label.set_color(BLUE)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    loss_axes = axes.twinx()
    loss_axes.plot(steps, [row["loss"] for row in history], ".--", color=ORANGE)
    loss_axes.set_ylabel("Training loss", color=ORANGE)
    loss_axes.set_ylim(bottom=0)
    return _data_url(axes)


def plot_reliability(confidences: Confidences) -> str:
    axes = _axes("Confidence", "Entities that are right")
    said, seen, sizes = np.array(confidences.bins()).T
    axes.plot([0, 1], [0, 1], ":", color=GREY)
    axes.plot(said, seen, color=BLUE, linewidth=1)
    axes.scatter(said, seen, 10 + 200 * sizes / sizes.max(), color=BLUE, clip_on=False)
    axes.set_xlim(0, 1)
    return _data_url(axes)


def plot_thresholds(confidences: Confidences) -> str:
    # Below the pipeline's own threshold, nothing is known.
    axes, thresholds = _axes("Threshold", ""), np.linspace(confidences.values.min(), 1, 51)
    precision, recall = np.array([confidences.at_threshold(t) for t in thresholds]).T
    axes.plot(thresholds, precision, color=BLUE, label="Precision")
    axes.plot(thresholds, recall, "--", color=ORANGE, label="Recall")
    axes.set_xlim(0, 1)
    axes.legend(frameon=False, loc="lower left")
    return _data_url(axes)


def _axes(x_label: str, y_label: str) -> Axes:
    axes = Figure((4.2, 3), layout="constrained").subplots()
    axes.set(xlabel=x_label, ylabel=y_label, ylim=(0, 1.02))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(color="#eeeeee")
    axes.set_axisbelow(True)
    return axes


def _data_url(axes: Axes) -> str:
    stream, figure = BytesIO(), axes.get_figure(root=True)
    assert figure
    with rc_context({"svg.hashsalt": "same every time"}):
        figure.savefig(stream, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{b64encode(stream.getvalue()).decode()}"
