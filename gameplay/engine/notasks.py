import numpy as np


class N:
    def __getattr__(self, n):
        return lambda *a: False

    def needs_server(self, t):
        return np.zeros(t.count, bool)


def make_tasks(*a):
    return N()
