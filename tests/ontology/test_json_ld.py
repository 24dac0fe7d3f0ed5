import json

import pyoxigraph
import pytest
import rdflib
from pyld import jsonld
from pyoxigraph import DefaultGraph, RdfFormat

from woodox.ontology.nodes import Verdict
from woodox.ontology.terms import CONTEXT, quads

TASK = "urn:woodox:task:1"


def by_pyld(text):
    lines = jsonld.to_rdf(json.loads(text), {"format": "application/n-quads"})
    return pyoxigraph.parse(lines, RdfFormat.N_QUADS)


def by_rdflib(text):
    graph = rdflib.Graph().parse(data=text, format="json-ld")
    return pyoxigraph.parse(graph.serialize(format="nt"), RdfFormat.N_TRIPLES)


def by_oxigraph(text):
    return pyoxigraph.parse(text, RdfFormat.JSON_LD)


def by_value(found):
    """Processors spell one number or time differently, and a store spells it one way."""
    store = pyoxigraph.Store()
    store.extend(found)
    return set(store)


@pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")
@pytest.mark.parametrize("read", [by_pyld, by_rdflib, by_oxigraph])
def test_every_node_reads_as_its_quads(read, full_nodes):
    edges = Verdict(decision="PASS", hri=0, fcs=1, rcs=1e-9, sas=0.5, risk=0.25, cycle=0, claim=())
    for node in [*full_nodes, edges]:
        document = node.document(TASK)
        expected = by_value(quads(document, DefaultGraph()))
        assert len(expected) >= len(document)
        assert by_value(read(json.dumps({"@context": CONTEXT, **document}))) == expected


def test_every_node_comes_back_from_its_document(full_nodes):
    for node in full_nodes:
        assert type(node).model_validate(json.loads(json.dumps(node.document(TASK)))) == node
