"""The checks of lesson 9's exercises."""

import numpy as np

from ecs_umans import AgentSpec

from trials import forces_of, require_no_loop, shown, simulation


def person(answers, position, is_sick, **settings):
    return AgentSpec(position=position, components=[answers.Infection(is_sick=is_sick)], **settings)


def check_weakness(answers):
    people = [person(answers, (50 * i, 0), i == 0, goal=(50 * i + 30, 40)) for i in range(2)]
    with simulation(*people) as sim:
        sim.add_system(answers.Weakness())
        sim.step(20)
        sick, healthy = sim.agents.velocities
    assert np.allclose(sick, (0.42, 0.56), atol=0.01), (
        f"A sick walker should go at (0.42, 0.56) m/s, not {shown(sick)}. "
        "Halve both fields, and name the field before the mask."
    )
    assert np.allclose(healthy, (0.84, 1.12), atol=0.01), "A healthy walker was slowed too."
    require_no_loop(answers.Weakness)
    return "The sick walk at 0.7 m/s, and the healthy at 1.4."


def check_recovery(answers):
    people = person(answers, (0, 0), True), person(answers, (9, 0), False)
    with simulation(*people, delta_time=0.25) as sim:
        sim.add_system(answers.Recovery(duration=1))
        for step in range(1, 7):
            sim.step()
            infection = sim.agents.component(answers.Infection)
            sick, healthy = infection[["is_sick", "is_immune", "sick_for"]].tolist()
            allowed = (
                [(True, False, step / 4)] if step < 4 else [(False, True, 1), (False, True, 0)]
            )
            hint = " Immunity must last, and only the sick count seconds." if step > 4 else ""
            assert sick in allowed, (
                f"With a duration of 1 s, after step {step} of 0.25 s the patient's is_sick, "
                f"is_immune and sick_for should be {' or '.join(map(str, allowed))}, "
                f"not {sick}.{hint}"
            )
            assert healthy == (False, False, 0), (
                "For a person who was never sick, is_sick, is_immune and sick_for should stay "
                f"(False, False, 0), not become {healthy}."
            )
    require_no_loop(answers.Recovery)
    return "The patient recovers after exactly 1 s."


def check_shunning(answers):
    cases = [
        ((0, 0), False, (-3, -3), "a healthy person with one sick 1 m east, and one 1.2 m north"),
        ((1, 0), True, (0, 0), "a sick person"),
        ((0, 1.2), True, (0, 0), "a sick person"),
        ((-1, -0.9), False, (0, 0), "a person who is near only to a healthy one"),
        ((30, 0), False, (0, 0), "a person who is alone"),
    ]
    people = [person(answers, place, is_sick) for place, is_sick, *_ in cases]
    forces = forces_of(lambda: answers.Shunning(distance=1.8, strength=3), *people)
    for (*_, expected, who), force in zip(cases, forces, strict=True):
        assert np.allclose(force, expected, atol=1e-3), (
            f"With the strength 3, {who} should feel the force {expected}, not {shown(force)}."
        )
    require_no_loop(answers.Shunning)
    return "The healthy are pushed away from the sick."
