import re
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from alloyatlas.domain.errors import InputError
from alloyatlas.domain.processing import MAX_LENGTH, Step, format_route, read_route, step_settings, with_step_setting
from alloyatlas.domain.text import shipped
from alloyatlas.domain.vocabulary import Vocabulary

PROCESSES = Vocabulary.from_entries().processes


def read(written):
    route, notices = read_route(written, PROCESSES)
    return format_route(route), [notice.code for notice in notices]


@pytest.mark.parametrize(
    ("written", "steps"),
    [
        *((text, [("casting", None, None)]) for text in ("as cast", "As-cast", "CAST", "浇铸")),
        ("annealed at 1000 °C for 3 h, WQ", [("annealing", 1000, 3), ("water quenching", None, None)]),
        ("annealed, 1273.15 K, 90 min", [("annealing", 1000, 1.5)]),
        ("Annealed 1,000 °C/1,5 h", [("annealing", 1000, 1.5)]),
        ("annealed 1000C-3h", [("annealing", 1000, 3)]),
        ("aged 720 °C/8 h + 620 °C/8 h", [("ageing", 720, 8), ("ageing", 620, 8)]),
        (
            "as-cast + 1000 °C/3 h/WQ",
            [("casting", None, None), ("heat treatment", 1000, 3), ("water quenching", None, None)],
        ),
        (
            "cold rolled 80% and annealed at 800℃ for 1 h 30 min",
            [("cold rolling", None, None), ("annealing", 800, 1.5)],
        ),
        ("arc melting under argon", [("arc melting", None, None), ("argon atmosphere", None, None)]),
        ("rolled at -196 °C", [("rolling", -196, None)]),
        *(
            (f"annealed {text}", [("annealing", 900, 1.5)])
            for text in (
                "900 °C 1h30min",
                "at 900 °C for 1 h and 30 min",
                "900 °C, 1 h, 30 min",
                "for 1 h and 30 min at 900 °C",
            )
        ),
        ("aged 720 °C 1 h 30 min/620 °C 8 h", [("ageing", 720, 1.5), ("ageing", 620, 8)]),
        ("aged 720 °C for 8 h and 2 h at 620 °C", [("ageing", 720, 8), ("ageing", 620, 2)]),
        ("cold rolled/annealed at 800 °C", [("cold rolling", None, None), ("annealing", 800, None)]),
        ("homogenization annealing at 1200 °C for 24 h", [("homogenisation", 1200, 24)]),
        ("homogenised/annealed at 800 °C", [("homogenisation", None, None), ("annealing", 800, None)]),
        ("homogenised 1200 °C annealed 800 °C", [("homogenisation", 1200, None), ("annealing", 800, None)]),
        ("annealed at 900 °C held for 2 h", [("annealing", 900, 2)]),
        ("heated to 900 °C held for 2 h", [("heat treatment", 900, 2)]),
        ("annealed at 800 °C cold rolled", [("annealing", 800, None), ("cold rolling", None, None)]),
        ("annealed 1000 °C 1 h, 30 min ageing", [("annealing", 1000, 1), ("ageing", None, 0.5)]),
        (
            "hot rolled 900 °C annealed 1000 °C/1 h/WQ/aged 720 °C/8 h",
            [("hot rolling", 900, None), ("annealing", 1000, 1), ("water quenching", None, None), ("ageing", 720, 8)],
        ),
    ],
)
def test_routes(vocabulary, written, steps):
    route, remarks = read_route(written, vocabulary.processes)
    assert ([step[:3] for step in route], remarks) == (steps, [])


@pytest.mark.parametrize("written", ["annealed at 900-1000 °C", "annealed at 1000"])
def test_a_doubtful_temperature_is_not_used(vocabulary, written):
    (step,), (remark,) = read_route(written, vocabulary.processes)
    assert step == ("annealing", None, None, written, None)
    assert "not used" in remark.text


@pytest.mark.parametrize(
    ("written", "steps"),
    [
        *(
            (f"aged 700 °C {times}", [("ageing", 700, None)])
            for times in ("10 h/100 h", "1 h and 2 h", "1 h/30 min", "30 min, 1 h, 2 h")
        ),
        ("aged 720 °C/620 °C for 8 h", [("ageing", 720, None), ("ageing", 620, None)]),
        ("cold rolled 800 °C annealed", [("cold rolling", None, None), ("annealing", None, None)]),
    ],
)
def test_a_number_with_no_clear_step_is_not_used(vocabulary, written, steps):
    route, (remark,) = read_route(written, vocabulary.processes)
    assert [step[:3] for step in route] == steps
    assert "not used" in remark.text


def test_an_unknown_process_is_kept_with_a_suggestion(vocabulary):
    (step,), (remark,) = read_route("Anealing at 900 °C", vocabulary.processes)
    assert step[:2] == ("anealing", 900)
    assert "'annealing'" in remark.text
    assert read_route("not annealed", vocabulary.processes)[0][0].process == "not annealed"


def test_repeated_steps_have_their_own_settings(vocabulary):
    route, _ = read_route("aged 720 °C/8 h; aged at 620 °C", vocabulary.processes)
    assert step_settings(route) == {"ageing_temperature": 720, "ageing_time": 8, "ageing_2_temperature": 620}


SOLVED = "solution treatment; quenching"
FULL_T6 = "solution treatment at 530 °C for 1 h; water quenching; ageing at 175 °C for 8 h"


@pytest.mark.parametrize(
    ("written", "route"),
    [
        ("cold rolled 70% + annealed 800 degree C 1.8 ks", "cold rolling by 70 %; annealing at 800 °C for 0.5 h"),
        (
            "90% cold rolled, annealed 1073.15 K (800 °C) ½ h in Ar",
            "cold rolling by 90 %; annealing at 800 °C for 0.5 h; argon atmosphere",
        ),
        ("cold rolled, 70 pct reduction", "cold rolling by 70 %"),
        ("cold rolled from 10 mm to 2 mm", "cold rolling by 80 %"),
        ("extruded at 350 °C, extrusion ratio 16:1", "extrusion by 93.75 % at 350 °C"),
        ("CR + A", "cold rolling; annealing"),
        ("ST + A", "solution treatment; ageing"),
        (
            "1832°F/1hr/AC + 1328°F/8hr/FC",
            "heat treatment at 1000 °C for 1 h; air cooling; heat treatment at 720 °C for 8 h; furnace cooling",
        ),
        (
            "aged 720°C 8h, FC to 620°C, hold 8h, AC",
            "ageing at 720 °C for 8 h; furnace cooling at 620 °C; ageing at 620 °C for 8 h; air cooling",
        ),
        (
            "solution treated 980 °C 1 h + 720 °C 8 h",
            "solution treatment at 980 °C for 1 h; heat treatment at 720 °C for 8 h",
        ),
        ("quenched from 850 °C in oil", "heat treatment at 850 °C; oil quenching"),
        (
            "850 °C OQ, tempered 2 x 2 h at 560 °C",
            "heat treatment at 850 °C; oil quenching; tempering at 560 °C for 2 h; tempering at 560 °C for 2 h",
        ),
        ("1050 °C/1 h/air", "heat treatment at 1050 °C for 1 h; air cooling"),
        ("1000 °C annealing 720 °C ageing", "annealing at 1000 °C; ageing at 720 °C"),
        ("850℃淬火600℃回火", "heat treatment at 850 °C; quenching; tempering at 600 °C"),
        ("aged at 720 °C after solution treatment at 980 °C", "solution treatment at 980 °C; ageing at 720 °C"),
        ("after homogenisation, cold rolled", "homogenisation; cold rolling"),
        ("before ageing, quenched", "quenching; ageing"),
        ("1) 980 °C 1 h 2) 720 °C 8 h", "heat treatment at 980 °C for 1 h; heat treatment at 720 °C for 8 h"),
        ("annealed at 1100 ± 10 °C for two hours", "annealing at 1100 °C for 2 h"),
        ("aged 10 000 h at 600 °C", "ageing at 600 °C for 10000 h"),
        ("SPS time 6 min, SPS temperature 1100 ◦C", "spark plasma sintering at 1100 °C for 0.1 h"),
        ("spark plasma sintering (SPS)", "spark plasma sintering"),
        ("N 1050C + T 760C", "normalising at 1050 °C; tempering at 760 °C"),
        ("T 760C", "heat treatment at 760 °C"),
        ("hot extruded 25:1 at 400C", "extrusion by 96 % at 400 °C"),
        ("cold rolled, 1/2 hard", "cold rolling; half hard"),
        ("T6, T651", f"{SOLVED}; ageing"),
        ("aged 120C/24h (T6)", f"{SOLVED}; ageing at 120 °C for 24 h"),
        ("3D printed", "additive manufacturing"),
        ("extruded (450 °C); T6", f"extrusion at 450 °C; {SOLVED}; ageing"),
        ("T3", f"{SOLVED}; cold working; natural ageing"),
        ("T351", f"{SOLVED}; stretching; natural ageing"),
        ("t4 temper", f"{SOLVED}; natural ageing"),
        ("T651", f"{SOLVED}; stretching; ageing"),
        ("T73", f"{SOLVED}; overageing"),
        ("T7451", f"{SOLVED}; stretching; overageing"),
        ("O", "annealing"),
        ("F", "as fabricated"),
        ("H900", "ageing at 482 °C for 1 h"),
        ("Condition H 1025", "ageing at 552 °C for 4 h"),
        ("H1150-M", "ageing at 760 °C for 2 h; ageing at 621 °C for 4 h"),
        ("H900 (900 °F, 1 h)", "ageing at 482.222 °C for 1 h"),
        ("Q&T at 600 °C", "quenching; tempering at 600 °C"),
        ("+QT", "quenching; tempering"),
        ("+N", "normalising"),
        ("T6 (530 °C/1 h, WQ, 175 °C/8 h)", FULL_T6),
        ("solution treated at 530 °C for 1 h, water quenched, aged at 175 °C for 8 h (T6)", FULL_T6),
        ("T6 + aged at 200 °C for 100 h", f"{SOLVED}; ageing; ageing at 200 °C for 100 h"),
        ("annealed, WQ; T6", f"annealing; water quenching; {SOLVED}; ageing"),
        ("cold rolled 40 %; H14", "cold rolling by 40 %"),
    ],
)
def test_routes_as_certificates_and_papers_write_them(written, route):
    assert read(written) == (route, [])


def test_a_strain_hardened_temper_says_that_its_reduction_is_nominal():
    assert read("H18") == ("cold working by 75 %", ["nominal_temper"])
    assert read("H32") == ("cold working by 18 %; stabilising", ["nominal_temper"])


def test_every_temper_is_made_of_known_processes():
    steps = [step for steps in shipped("tempers.toml").values() for step in steps]
    assert [step for step in steps if not PROCESSES.find(step["process"])] == []


@pytest.mark.parametrize(
    ("written", "route", "number"),
    [
        ("furnace cooled at 5 °C/min", "furnace cooling", "5 °C/min"),
        ("HIP 1200 °C/150 MPa/4 h", "hot isostatic pressing at 1200 °C for 4 h", "150 MPa"),
        ("annealed at 800, 900 and 1000 °C for 1 h", "annealing for 1 h", "800, 900 and 1000 °C"),
        ("annealed 800/1h", "annealing for 1 h", "800"),
        ("annealed at 900 °C 50 %", "annealing at 900 °C", "50 %"),
        ("annealed at -500 °C", "annealing", "-500 °C"),
        ("cold rolled 150 %", "cold rolling", "150 %"),
        ("cold rolled 60-80 %", "cold rolling", "60-80 %"),
        ("hot rolled 20 % per pass", "hot rolling", "20 % per pass"),
        ("drawn from 10 mm to 5 mm", "drawing", "10 mm to 5 mm"),
        ("CR70", "cold rolling", "70"),
        ("QT800", "quenching; tempering", "800"),
    ],
)
def test_a_number_that_is_not_used_is_reported(written, route, number):
    steps, (notice,) = read_route(written, PROCESSES)
    assert (format_route(steps), notice.code) == (route, "unused_number")
    assert repr(number) in notice.text


def test_words_on_where_a_step_was_done_make_no_new_process():
    assert read("annealed at 900 °C in a muffle furnace") == ("annealing at 900 °C", ["unused_words"])


@pytest.mark.parametrize(
    ("written", "route"),
    [
        (
            "The billets were hot-rolled, after homogenization at 1473 K (1200 °C).",
            "homogenisation at 1200 °C; hot rolling",
        ),
        ("It was forged (900 °C). Cold rolling was done after pickling.", "forging at 900 °C; cold rolling"),
        ("Ageing was done to ±5°C, then quenching in water maintained at 27°C.", "ageing; water quenching"),
        ("They were cold-rolled. The 13% nickel steels were annealed at 1120C.", "cold rolling; annealing at 1120 °C"),
        ("The forged bars were soaked at 1200°C.", "forging; heat treatment at 1200 °C"),
        ("Mo, W, V or Si were added, and it was pickled in a solution at 65 C.", ""),
        ("Billets were heated to 1200 °C for solution treatment (3 h).", "solution treatment at 1200 °C for 3 h"),
        ("It was not annealed. It has 0.03 C and 0.001 S.", ""),
    ],
)
def test_numbers_and_words_of_a_sentence_that_are_about_something_else(written, route):
    assert read(written)[0] == route


def test_sentences():
    route, (told, unused) = read_route(
        "The steel was melted in a vacuum induction furnace. After homogenisation at 1473.15 K (1200 °C) for 2 h, the "
        "slabs were hot rolled with a finish rolling temperature of 870 °C. The hot-rolled plates were cold rolled to "
        "a reduction of 60%, heated to 780 °C and held for 3 min, and then cooled to room temperature in water. "
        "Tensile tests along the rolling direction were done at 300 °C.",
        PROCESSES,
    )
    assert format_route(route) == (
        "vacuum induction melting; homogenisation at 1200 °C for 2 h; hot rolling; cold rolling by 60 %; "
        "heat treatment at 780 °C for 0.05 h; water quenching"
    )
    assert told.code == "prose_route"
    assert "'870 °C', '300 °C'" in unused.text


@pytest.mark.parametrize(
    ("written", "settings", "route"),
    [
        (
            "T6",
            {
                "solution_treatment_temperature": 530,
                "ageing_temperature": 175,
                "solution_treatment_time": 1,
                "ageing_time": 8,
            },
            FULL_T6.replace("water ", ""),
        ),
        ("T73", {"ageing_temperature": 163, "ageing_time": 24}, f"{SOLVED}; overageing at 163 °C for 24 h"),
        ("H900", {"ageing_temperature": 482.2}, "ageing at 482 °C for 1 h"),
        ("cold rolled; annealed", {"cold_rolling_reduction": 70}, "cold rolling by 70 %; annealing"),
        (
            "",
            {"quenching_temperature": 850, "quenching_time": 1, "tempering_temperature": 600},
            "heat treatment at 850 °C for 1 h; quenching; tempering at 600 °C",
        ),
    ],
)
def test_a_setting_goes_into_its_step_and_keeps_the_text(written, settings, route):
    text = written
    for name, value in settings.items():
        text = with_step_setting(text, name, value, PROCESSES)
    assert read(text) == (route, [])
    assert text.split()[0].strip(",") == (written.split() or ["quenching"])[0]


def test_a_setting_may_not_contradict_the_route():
    with pytest.raises(InputError, match="does not fit"):
        with_step_setting("H900", "ageing_temperature", 550, PROCESSES)


def test_a_route_past_the_limit_is_refused():
    with pytest.raises(InputError, match="4000 characters"):
        read("x" * (MAX_LENGTH + 1))


@st.composite
def steps(draw):
    name = draw(st.sampled_from([*(term.name for term in PROCESSES), "zapping", "flash zapping"]))
    lineage = PROCESSES.lineage(name)

    def maybe(low, high, possible=True):
        return draw(st.none() | st.floats(low, high).map(lambda x: float(f"{x:.4g}"))) if possible else None

    temperature = maybe(20, 2500, "atmosphere" not in lineage)
    duration = maybe(0.001, 50_000, "atmosphere" not in lineage and not ("cooling" in lineage and temperature))
    return Step(name, temperature, duration, reduction=maybe(1, 99.5, "working" in lineage or "zapping" in name))


@given(st.lists(steps(), max_size=6).map(tuple))
def test_a_formatted_route_reads_back(route):
    again, notices = read_route(format_route(route), PROCESSES)
    assert tuple(step._replace(as_written="") for step in again) == route
    assert {notice.code for notice in notices} <= {"unknown_process"}


WORDS = st.sampled_from(
    [
        "annealed",
        "cold rolled",
        "WQ",
        "cooled",
        "held",
        "aged",
        "T6",
        "Q&T",
        "zapped",
        "in argon",
        "at",
        "for",
        "to",
        "from",
        "by",
        "and",
        "after",
        "was",
        ",",
        ";",
        "+",
        "/",
        "(",
    ]
)
UNITS = st.sampled_from([" °C", " h", " %", " MPa", " °C/s", " mm", ""]).map(lambda unit: "#" + unit)


@given(st.lists(WORDS | UNITS, max_size=9))
@example(["# %", "after", "T6", "# %"])
def test_every_number_is_in_a_step_or_a_notice(pieces):
    numbers = iter(range(41, 99, 7))
    written = re.sub("#", lambda _: str(next(numbers)), " ".join(pieces))
    route, notices = read_route(written, PROCESSES)
    kept = {number for step in route for number in (step.temperature, step.duration, step.reduction)}
    reported = " ".join(n.text.partition("', ")[2] if n.about else n.text for n in notices if n.code == "unused_number")
    assert [n for n in re.findall(r"\d\d", written) if int(n) not in kept and n not in reported] == []


@given(st.text(max_size=40))
def test_any_text_gives_a_route(text):
    assert all(step.process for step in read_route(text, PROCESSES)[0])


def test_the_manuals_routes_read_as_it_says():
    manual = (Path(__file__).parents[2] / "docs/alloys.md").read_text("utf-8").partition("## Routes")[2]
    rows = re.findall(r"(?m)^\| `([^`]+)` \| ([a-z].*) \|$", manual)
    assert len(rows) > 20
    assert [(written, read(written)[0]) for written, _ in rows] == rows


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("20 min", "20 min"),
        ("0.333333 h", "20 min"),
        ("100 min", "100 min"),
        ("90 min", "1.5 h"),
        ("10 s", "10 s"),
        ("0.1234 h", "0.1234 h"),
        ("2 days", "48 h"),
    ],
)
def test_a_time_is_shown_as_a_round_number(typed, shown):
    route, _ = read_route(f"annealed at 900 °C for {typed}", PROCESSES)
    assert format_route(route) == f"annealing at 900 °C for {shown}"
