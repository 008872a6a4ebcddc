"""The checks of lesson 10's exercises."""

from ecs_umans import AgentSpec

from trials import PLAIN_THEN_COMPILED, simulation


def frozen(system, people, uncompiled):
    sim = simulation(*people, uncompiled=uncompiled)
    sim.pause_system("Movement")
    sim.add_system(system)
    return sim


def on_a_line(answers, places, guides):
    return [
        AgentSpec(position=(x, 0), components=[answers.Guide()] if x in guides else [])
        for x in places
    ]


def check_ahead(answers):
    walkers = {(0, 0): (1, 0), (1, 0): (-1, 0), (2, 1): (0, -1), (0.5, -1): (0, 0)}
    people = [AgentSpec(position=place, velocity=velocity) for place, velocity in walkers.items()]
    for uncompiled in PLAIN_THEN_COMPILED:
        with frozen(answers.CountAhead(), people, uncompiled) as sim:
            for step in 1, 2:
                sim.step()
                found = sim.agents.component(answers.Sight)["ahead"].tolist()
                assert found == [3, 2, 3, 0], (
                    f"People with the places and velocities {walkers} have [3, 2, 3, 0] ahead, but "
                    f"step {step} gives {found}. Start from 0 in each step, and use both x and y "
                    "in the product. A product of 0 is not positive."
                )
    return "Everyone counts those in front."


def check_guide(answers):
    places, guides = (0, 1, 2.5, 3.2, 4, 20), (0, 4)
    for uncompiled in PLAIN_THEN_COMPILED:
        with frozen(answers.FindGuide(), on_a_line(answers, places, guides), uncompiled) as sim:
            sim.step()
            found = sim.agents.component(answers.Follower)["guide"].tolist()
            assert found == [4, 0, 4, 4, 0, -1], (
                f"People 0 to 5 stand at x = {places}, and 0 and 4 are guides. Their nearest "
                f"guides are [4, 0, 4, 4, 0, -1], not {found}. Remember the least distance so far."
            )
            sim.agents.set_positions([(40, 0)], [1])
            sim.step()
            assert sim.agents.component(answers.Follower)["guide"][1] == -1, (
                "Someone who has lost sight of all guides should go back to -1."
            )
    return "Everyone finds the nearest guide."


def check_relay(answers):
    people = on_a_line(answers, (0, 1, 2, 3, 4, 5, 20), guides=(0, 5))
    steps = [[0, -1, -1, -1, -1, 0, -1], [0, 1, -1, -1, 1, 0, -1], *[[0, 1, 2, 2, 1, 0, -1]] * 2]
    for uncompiled in PLAIN_THEN_COMPILED:
        with frozen(answers.Relay(), people, uncompiled) as sim:
            for step, expected in enumerate(steps, 1):
                sim.step()
                found = sim.agents.component(answers.Follower)["hops"].tolist()
                assert found == expected, (
                    "Six people stand in a line with a guide at each end, and one is far off. "
                    f"After step {step} their hops should be {expected}, not {found}. A guide has "
                    "0, and the others take the least of the neighbours who know, plus 1."
                )
            sim.agents.set_positions([(40, 0), (60, 0)], [0, 4])
            sim.step()
            found = sim.agents.component(answers.Follower)["hops"].tolist()
            assert found == [0, 3, 2, 3, -1, 0, -1], (
                "The first guide and person 4 each go far away. A step later the hops should be "
                f"[0, 3, 2, 3, -1, 0, -1], not {found}. Forget your own old value in every step."
            )
    return "The word travels one hop in each step."
