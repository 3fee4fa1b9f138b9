"""A stand-in for the catalog's maker, which its worker process can import quickly."""

import os
import time

from viewer.catalog.cards import Card, Result


def by_name(order, cache):
    """Crashes, hangs or waits for a gate, as the file's name says. A card holds its turn, process and niceness."""
    if order.path.name == "crash":
        os._exit(3)
    if order.path.name == "hang":
        time.sleep(600)
    if order.path.name == "gate":
        order.path.with_name("waiting").touch()
        while not order.path.exists():
            time.sleep(0.01)
    niceness = os.nice(0) if hasattr(os, "nice") else 0
    return Result(Card(triangles=time.monotonic_ns(), bones=os.getpid(), findings=niceness))
