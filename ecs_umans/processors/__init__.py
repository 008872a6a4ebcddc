"""Output processors: the systems of the last phase, which measure and change nothing.

Read `output_processor.py` first, then any file in `library/`, then `manager.py`.
"""

from ecs_umans.declarations.attributes import attribute
from ecs_umans.geometry.shapes import Area, Line
from ecs_umans.processors.library.areas import (
    AreaDensityCounting,
    AreaDensityCountingNormed,
    AreaDensityVoronoi,
    AreaSpeed,
)
from ecs_umans.processors.library.assertions import (
    Assertion,
    TestEvacuationTime,
    TestNumberOverlaps,
    TestPedestrianEvacuationTime,
    TestPedestrianWaitingTime,
)
from ecs_umans.processors.library.crossings import Flow, PedestrianLineCross
from ecs_umans.processors.library.fundamental_diagrams import (
    FundamentalDiagramA,
    FundamentalDiagramB,
    FundamentalDiagramC,
    FundamentalDiagramD,
    FundamentalDiagramE,
)
from ecs_umans.processors.library.local_density import (
    PedestrianDensityCounting,
    PedestrianDensityGaussian,
    PedestrianFlow,
)
from ecs_umans.processors.library.movement import (
    FootStep,
    PedestrianPosition,
    PedestrianTargetId,
    PedestrianVelocity,
)
from ecs_umans.processors.library.overlaps import MaxOverlap, NumberOverlaps, PedestrianOverlap
from ecs_umans.processors.library.times import (
    EvacuationTime,
    PedestrianEndTime,
    PedestrianEvacuationTime,
    PedestrianStartTime,
    PedestrianWaitingTime,
)
from ecs_umans.processors.library.trajectory import PedestrianTrajectory
from ecs_umans.processors.output_processor import OutputProcessor, dependency, output_processors
from ecs_umans.processors.state import State
from ecs_umans.results.rows import Key
from ecs_umans.specs.outputs import OutputFile, Outputs

__all__ = [
    "Area",
    "AreaDensityCounting",
    "AreaDensityCountingNormed",
    "AreaDensityVoronoi",
    "AreaSpeed",
    "Assertion",
    "EvacuationTime",
    "Flow",
    "FootStep",
    "FundamentalDiagramA",
    "FundamentalDiagramB",
    "FundamentalDiagramC",
    "FundamentalDiagramD",
    "FundamentalDiagramE",
    "Key",
    "Line",
    "MaxOverlap",
    "NumberOverlaps",
    "OutputFile",
    "OutputProcessor",
    "Outputs",
    "PedestrianDensityCounting",
    "PedestrianDensityGaussian",
    "PedestrianEndTime",
    "PedestrianEvacuationTime",
    "PedestrianFlow",
    "PedestrianLineCross",
    "PedestrianOverlap",
    "PedestrianPosition",
    "PedestrianStartTime",
    "PedestrianTargetId",
    "PedestrianTrajectory",
    "PedestrianVelocity",
    "PedestrianWaitingTime",
    "State",
    "TestEvacuationTime",
    "TestNumberOverlaps",
    "TestPedestrianEvacuationTime",
    "TestPedestrianWaitingTime",
    "attribute",
    "dependency",
    "output_processors",
]
