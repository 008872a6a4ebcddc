"""An `Explanation` as a picture: the agent's surroundings, and the cost of every velocity."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.patches import Circle

from ecs_umans.inspection import Explanation
from ecs_umans.views.cost_map import MARKS, cost_scale, most_influential
from ecs_umans.views.figures import WALL_COLOUR, draw_discs, new_figure, png_bytes, printable

_SELF, _MATTERS, _OTHER = "#0072b2", "#d55e00", "#bbbbbb"
_MARKERS = {"current": "s", "preferred": "*", "chosen": "o", "taken": "X"}


def figure_of(explanation: Explanation) -> Any:
    figure = new_figure(5.4, 11)
    scene, velocities = figure.subplots(1, 2)
    _draw_surroundings(scene, explanation)
    _draw_costs(velocities, explanation)
    return figure


def png_of(explanation: Explanation) -> bytes:
    return png_bytes(figure_of(explanation))


def _draw_surroundings(axes: Any, explanation: Explanation) -> None:
    def draw_agent(centre: Any, radius: float, velocity: Any, colour: str) -> None:
        draw_discs(axes, np.array([centre]), np.array([radius]), colour)
        axes.quiver(
            *centre, *velocity, angles="xy", scale_units="xy", scale=1, width=0.004, color=colour
        )

    important = most_influential(explanation)
    for thing in explanation.influences:
        matters = thing in important
        if thing.agent_id is None:
            axes.plot(
                *zip(*thing.points, strict=True), color=_MATTERS if matters else WALL_COLOUR, lw=2
            )
        else:
            draw_agent(
                thing.points[0], thing.radius, thing.velocity, _MATTERS if matters else _OTHER
            )
            if matters:
                axes.annotate(
                    thing.agent_id, thing.points[0], ha="center", va="center", size=8, zorder=5
                )
    (x, y), reach = explanation.position, max(2.0, explanation.policy.range) + 0.5
    draw_agent((x, y), explanation.radius, explanation.taken, _SELF)
    axes.set(xlim=(x - reach, x + reach), ylim=(y - reach, y + reach), aspect="equal")
    axes.set(xlabel="x (m)", ylabel="y (m)")
    who = f"Agent {explanation.agent_id} (blue) at {explanation.time:g} s"
    who += f" on {printable(explanation.floor)}" if explanation.floor else ""
    axes.set_title(f"{who}; what mattered most is orange", fontsize=10, parse_math=False)


def _draw_costs(axes: Any, explanation: Explanation) -> None:
    speed, (low, high) = explanation.max_speed, cost_scale(explanation)
    image = axes.imshow(
        np.ma.masked_invalid(explanation.cost_field),
        colormaps["viridis_r"].with_extremes(bad="#dddddd"),
        origin="lower", extent=(-speed, speed, -speed, speed), vmin=low, vmax=high,
    )  # fmt: skip
    axes.figure.colorbar(image, label="cost", extend="max")
    axes.add_patch(Circle((0, 0), speed, fill=False, ls="--", color="white"))
    for name, (_, colour) in MARKS.items():
        size = 15 if name == "preferred" else 8
        axes.plot(
            *getattr(explanation, name),
            _MARKERS[name],
            ms=size,
            color=colour,
            mec="black",
            label=name,
        )
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.12), ncols=4, frameon=False)
    axes.set(xlabel="vx (m/s)", ylabel="vy (m/s)")
    axes.set_title("The cost of each velocity; grey is forbidden", fontsize=10)
