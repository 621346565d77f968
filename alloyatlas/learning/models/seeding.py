"""Repeatable work in torch, whose random state is shared by all threads and whose sums depend on how many it uses."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import torch

_RANDOM = threading.RLock()


@contextmanager
def one_thread() -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    with _RANDOM, one_thread(), torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        yield
