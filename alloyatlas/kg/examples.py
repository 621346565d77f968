"""Questions in Cypher that give the same answer on both stores."""

_VALUE = "(s)-[:HAS_MEASUREMENT]->(m:Measurement)-[:OF_QUANTITY]->(:Quantity {{name: '{}'}})"
_HARDNESS = f"MATCH {_VALUE.format('hardness')}"
_ALLOY = "MATCH (s:Sample)-[:OF_ALLOY]->(a:Alloy)"

EXAMPLES = {
    "What does each collection hold?": """MATCH (s:Sample)-[:IN_COLLECTION]->(c:Collection)
RETURN c.name AS collection, count(s) AS samples
ORDER BY samples DESC, collection""",
    "Which alloys are hardest?": f"""{_ALLOY}
{_HARDNESS}
RETURN a.formula AS alloy, max(m.value) AS hardness_HV
ORDER BY hardness_HV DESC, alloy LIMIT 20""",
    "Which cobalt-free alloys are above 600 HV?": f"""{_ALLOY}
{_HARDNESS}
WHERE m.value > 600 AND NOT a.system CONTAINS 'Co'
RETURN a.formula AS alloy, max(m.value) AS hardness_HV
ORDER BY hardness_HV DESC, alloy""",
    "How hard is each phase?": f"""MATCH (s:Sample)-[:HAS_PHASE]->(p:Phase)
{_HARDNESS}
RETURN p.name AS phase, round(avg(m.value), 1) AS mean_HV, count(m) AS measurements
ORDER BY measurements DESC, phase LIMIT 12""",
    "What does aluminium do to the hardness of CoCrFeNi?": f"""{_ALLOY}
MATCH (a)-[r:HAS_ELEMENT]->(:Element {{symbol: 'Al'}})
{_HARDNESS}
WHERE a.system = 'Al-Co-Cr-Fe-Ni'
RETURN 5 * floor(r.at_percent / 5 + 0.001) AS Al_from_at_percent, round(avg(m.value), 1) AS mean_HV
ORDER BY Al_from_at_percent""",
    "Which alloys stay strong at 1000 °C or above?": f"""{_ALLOY}
MATCH {_VALUE.format("yield_strength")}
MATCH (m)-[t:UNDER]->(:Quantity {{name: 'test_temperature'}})
WHERE t.value >= 1000
RETURN a.formula AS alloy, t.value AS celsius, max(m.value) AS yield_MPa
ORDER BY yield_MPa DESC, alloy, celsius LIMIT 20""",
    "Which alloys are both strong and ductile in tension?": f"""{_ALLOY}
MATCH {_VALUE.format("yield_strength")}
MATCH (m)-[:UNDER {{text: 'tension'}}]->(:Quantity {{name: 'test_type'}})
MATCH (s)-[:HAS_MEASUREMENT]->(e:Measurement)-[:OF_QUANTITY]->(:Quantity {{name: 'elongation'}})
WHERE m.value > 600 AND e.value > 20
RETURN DISTINCT a.formula AS alloy, m.value AS yield_MPa, e.value AS elongation_percent
ORDER BY yield_MPa DESC, alloy, elongation_percent""",
    "Where do reports of one alloy's hardness differ most?": f"""{_ALLOY}
{_HARDNESS}
WITH a.formula AS alloy, min(m.value) AS lowest_HV, max(m.value) AS highest_HV
RETURN alloy, lowest_HV, highest_HV
ORDER BY highest_HV - lowest_HV DESC, alloy LIMIT 15""",
    "Which alloys corrode most slowly?": f"""{_ALLOY}
MATCH {_VALUE.format("icorr")}
RETURN a.formula AS alloy, min(m.value) AS icorr_uA_per_cm2
ORDER BY icorr_uA_per_cm2, alloy LIMIT 20""",
    "Which laser settings print the densest parts?": f"""{_ALLOY}
MATCH {_VALUE.format("relative_density")}
MATCH (s)-[p:HAS_SETTING]->(:Quantity {{name: 'laser_power'}})
MATCH (s)-[v:HAS_SETTING]->(:Quantity {{name: 'scan_speed'}})
RETURN DISTINCT s.name AS alloy, p.value AS power_W, v.value AS speed_mm_per_s, m.value AS density_percent
ORDER BY density_percent DESC, alloy, power_W, speed_mm_per_s LIMIT 20""",
    "Which papers report the most samples?": """MATCH (s:Sample)-[:REPORTED_IN]->(d:Source)
RETURN d.doi AS doi, count(s) AS samples
ORDER BY samples DESC, doi LIMIT 20""",
    "Graph: the Cantor alloy": """MATCH (a:Alloy {formula: 'Co20Cr20Fe20Mn20Ni20'})<-[o:OF_ALLOY]-(s:Sample)
MATCH (s)-[r:PROCESSED_BY]->(p:Process)
MATCH (a)-[h:HAS_ELEMENT]->(e:Element)
RETURN e, h, a, o, s, r, p
ORDER BY s.id, r.step, e.symbol LIMIT 60""",
    "Graph: causes of defects": """MATCH (a:Quantity)-[r:INFLUENCES]->(b:Quantity {name: 'defect_area_fraction'})
RETURN a, r, b
ORDER BY a.name, r.alloy_family""",
}
