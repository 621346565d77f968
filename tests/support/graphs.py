from alloyatlas.kg.tables import dump


def graph(workspace):
    """Every node and edge, in an order that does not depend on the store."""
    batch = workspace.store.read(dump)
    return batch.nodes, {link: sorted(rows, key=repr) for link, rows in batch.edges.items()}
